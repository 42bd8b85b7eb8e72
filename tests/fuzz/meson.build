vulkan_loader_dep = dependency('vulkan')

random_shaders = executable('random_shaders',
  files(
    'random/arithmetic.c', 'random/encode_expression.c', 'random/encode_module.c',
    'random/encode_statement.c', 'random/encoder.c', 'random/evaluate.c', 'random/generate.c',
    'random/generate_expression.c', 'random/generate_loose.c', 'random/main.c',
    'random/operations.c', 'random/reduce.c',
    'random/run_simulator.c', 'random/run_vulkan.c', '../../src/tools/run/launch.c',
  ),
  dependencies: [api_dep, sim_dep, m_dep, vulkan_loader_dep])

test('random shaders', random_shaders, args: ['--count', '200'], suite: 'fuzz', timeout: 120)
foreach fault, seed : {
  'a vote inside divergent code': '8595',
  'an address in a former lane mask': '45092',
  'a conversion of a late constant': '52297',
  'parts of more tuples than fit': '57543',
}
  test(fault, random_shaders, args: ['--first', seed, '--count', '1'], suite: 'fuzz')
endforeach
test('random shader tool', python, args: [files('test_random.py'), random_shaders], suite: 'fuzz',
  timeout: 120)

# Every build compiles the fuzz targets; only the one that tests/fuzz/run sets up can link them.
foreach name, sources : {'compile': ['fuzz_compile.c', 'mutate_spirv.c'], 'elf': ['fuzz_elf.c']}
  needs = name == 'elf' ? elf_dep : api_dep
  target = static_library('fuzz_' + name, sources, dependencies: needs)
  if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
    executable('fuzz_' + name, link_whole: target, dependencies: needs,
      link_args: '-fsanitize=fuzzer')
  endif
endforeach

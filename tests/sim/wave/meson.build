wave_rig = static_library('wave_rig', 'rig.c', dependencies: sim_wave_dep)
test('wave engine', executable('engine_test', 'engine_test.c', link_with: wave_rig,
  dependencies: [sim_wave_dep, cmocka_dep]), suite: 'wave', timeout: 120)

wave_runner = executable('run_shader', 'run_shader.c', link_with: wave_rig,
  dependencies: sim_wave_dep)
wave_environment = {
  'RUN_SHADER': wave_runner.full_path(),
  'LLVM_MC': find_program('llvm-mc-19').full_path(),
  'LLVM_OBJCOPY': find_program('llvm-objcopy-19').full_path(),
}
foreach name : ['arithmetic', 'lanes', 'memory', 'rounding', 'statistics', 'strict']
  test('wave ' + name, python, args: ['-B', files('test_@0@.py'.format(name))], env: wave_environment,
    depends: wave_runner, suite: 'wave', timeout: 120)
endforeach

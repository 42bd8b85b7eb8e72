run_mir = executable('run_mir', 'run_mir.c', dependencies: amd_compiler_dep)
test('mir', python, args: [files('test_cases.py'), run_mir], suite: 'backend')

test('moves', executable('test_moves', 'test_moves.c', dependencies: [amd_compiler_dep, cmocka_dep]),
  suite: 'backend')

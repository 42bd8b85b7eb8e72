nir_test_deps = [nir_dep, cmocka_dep]

test('nir rules', executable('test_rules', 'test_rules.c', nir_rules[1],
  dependencies: nir_test_deps), suite: 'nir')

run_nir = executable('run_nir', 'run_nir.c', dependencies: nir_dep)
test('nir cases', python, args: [files('test_cases.py'), run_nir], suite: 'nir')

api_module = custom_target(input: 'scale.comp', output: 'scale.inc',
  command: [find_program('glslangValidator'), '--quiet', '-V', '-x', '-o', '@OUTPUT@', '@INPUT@'])
test('api', executable('test_api', 'test_api.c', api_module, link_with: libtepui,
  include_directories: inc, dependencies: [cmocka_dep, threads_dep]), suite: 'api')

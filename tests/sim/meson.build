subdir('texture')
subdir('wave')
subdir('device')
subdir('mutation')

test('tessellator',
  executable('tessellator_test', 'tessellator_test.c', dependencies: [sim_graphics_dep, cmocka_dep]),
  suite: 'sim')

test('util', executable('test_util', 'test_util.c', dependencies: [util_dep, cmocka_dep]),
  suite: 'util')

foreach name : ['compressed', 'format', 'layout', 'image', 'sample']
  test('texture ' + name,
    executable('texture_' + name + '_test', name + '_test.c', 'rig.c',
      dependencies: [sim_texture_dep, cmocka_dep]),
    suite: 'sim')
endforeach

# Linking the preload library first has the effect of LD_PRELOAD, and suits the sanitizers.
card_deps = [amd_common_dep, cmocka_dep, threads_dep, dependency('libdrm_amdgpu'), dependency('libdrm')]
card_lib = static_library('card', 'card.c', dependencies: card_deps)
foreach name : ['kernel', 'sync', 'packets', 'strict', 'draws']
  test('device-' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: [sim_preload, card_lib],
      dependencies: card_deps),
    suite: 'sim')
endforeach

rig_shaders = []
foreach shader : ['gather', 'grid', 'scale', 'scratch']
  rig_shaders += custom_target(
    input: 'shaders' / shader + '.comp',
    output: shader + '.spv.inc',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '-x', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

vulkan_rig_deps = [
  vulkan_loader_dep, cmocka_dep, threads_dep,
  dependency('libdrm_amdgpu').partial_dependency(compile_args: true, includes: true),
]
vulkan_rig = static_library('vulkan_rig', 'rig.c', rig_shaders,
  include_directories: inc, dependencies: vulkan_rig_deps)

foreach name : ['allocator', 'cache', 'commands', 'descriptors', 'instance', 'pipelines', 'sync']
  program = executable('test_' + name, 'test_' + name + '.c',
    include_directories: inc, link_with: vulkan_rig, dependencies: vulkan_rig_deps,
    # The driver's calls to libdrm must find the stand-ins of test_instance.c.
    export_dynamic: name == 'instance')
  foreach gpu : ['gfx1100', 'gfx1030']
    test('@0@ on @1@'.format(name, gpu), tepui_tool,
      args: ['sim', '--strict', '--gpu', gpu, '--', program],
      depends: [sim_preload, vulkan_icd], suite: 'vulkan', timeout: 120)
  endforeach
endforeach

test('images', tepui_tool,
  args: ['sim', '--strict', '--', executable('test_images', 'test_images.c',
    include_directories: inc, link_with: vulkan_rig, dependencies: vulkan_rig_deps)],
  depends: [sim_preload, vulkan_icd], suite: 'vulkan', timeout: 120)

draw_shaders = []
foreach shader : ['plain.vert', 'paint.frag']
  draw_shaders += custom_target(
    input: 'shaders' / shader,
    output: shader + '.inc',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '-x', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

test('draws', tepui_tool,
  args: ['sim', '--strict', '--', executable('test_draws', 'test_draws.c', draw_shaders,
    include_directories: inc, link_with: vulkan_rig, dependencies: vulkan_rig_deps)],
  depends: [sim_preload, vulkan_icd], suite: 'vulkan', timeout: 120)

test('presentation', find_program('xvfb-run'),
  args: ['--auto-servernum', '--server-args=-screen 0 640x480x24 -noreset',
    tepui_tool, 'sim', '--strict', '--',
    executable('test_present', 'test_present.c', include_directories: inc, link_with: vulkan_rig,
      dependencies: [vulkan_rig_deps, dependency('xcb')])],
  depends: [sim_preload, vulkan_icd], suite: 'vulkan', timeout: 120)

vulkan_loader_dep = dependency('vulkan', version: '>= 1.3.239')
vulkan_headers_dep = vulkan_loader_dep.partial_dependency(compile_args: true, includes: true)
vulkan_registry = vulkan_loader_dep.get_variable('prefix') / 'share/vulkan/registry/vk.xml'
glslang = find_program('glslangValidator')

vulkan_generated = [custom_target(
  input: ['generate.py', vulkan_registry, 'extensions.txt'],
  output: ['tvk_generated.h', 'tvk_generated.c'],
  depend_files: 'registry.py',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
)]
foreach shader : [
  'blit.comp', 'clear_fragment.frag', 'clear_vertex.vert', 'copy_box.comp', 'copy_queries.comp',
  'copy_texels.comp', 'resolve.comp',
]
  vulkan_generated += custom_target(
    input: 'shaders' / shader,
    output: '@BASENAME@.spv.inc',
    depend_files: 'shaders/images.glsl',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.2', '-x', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

vulkan_sources = files(
  'barrier.c',
  'buffer.c',
  'command_bind.c',
  'command_buffer.c',
  'command_dispatch.c',
  'condition.c',
  'debug.c',
  'descriptor_layout.c',
  'descriptor_pool.c',
  'descriptor_update.c',
  'device.c',
  'features.c',
  'format.c',
  'graphics/clear.c',
  'graphics/draw.c',
  'graphics/dynamic_state.c',
  'graphics/feedback.c',
  'graphics/limits.c',
  'graphics/output.c',
  'graphics/pipeline.c',
  'graphics/raster.c',
  'graphics/render_pass.c',
  'graphics/rendering.c',
  'graphics/resources.c',
  'graphics/stages.c',
  'heap.c',
  'image.c',
  'instance.c',
  'internal_shaders.c',
  'loader.c',
  'memory.c',
  'object.c',
  'pipeline.c',
  'pipeline_cache.c',
  'pipeline_executable.c',
  'preamble.c',
  'private_data.c',
  'properties.c',
  'query.c',
  'queue.c',
  'queue_submit.c',
  'sampler.c',
  'shader.c',
  'stream.c',
  'sync.c',
  'transfer_blit.c',
  'transfer_buffer.c',
  'transfer_image.c',
  'unsupported.c',
  'winsys/bo.c',
  'winsys/node.c',
  'winsys/submit.c',
  'wsi_surface.c',
  'wsi_swapchain.c',
)

vulkan_icd = shared_library('vulkan_tepui', vulkan_sources, vulkan_generated,
  c_args: [
    '-DTVK_DRIVER_VERSION=VK_MAKE_API_VERSION(0,@0@)'.format(
      meson.project_version().replace('.', ',')),
    '-DVK_USE_PLATFORM_XCB_KHR', '-DVK_USE_PLATFORM_XLIB_KHR',
    # Vulkan's structures are read through each other's types.
    '-fno-strict-aliasing',
  ],
  # The build ID identifies pipeline caches. The compiler's own interface stays inside.
  link_args: ['-Wl,--build-id=sha1',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  dependencies: [
    api_dep, amd_common_dep, vulkan_headers_dep, threads_dep,
    dependency('libdrm'), dependency('libdrm_amdgpu'), dependency('libxxhash'),
    dependency('xcb'), dependency('x11-xcb'),
  ],
  install: true,
)

# Both manifests name the driver relative to themselves, so either tree can move.
vulkan_manifest = configure_file(input: 'manifest.json.in', output: 'tepui_icd.json',
  configuration: {'LIBRARY': './libvulkan_tepui.so'})

manifest_folder = get_option('datadir') / 'vulkan/icd.d'
library_from_manifest = run_command(python, '-c',
  'import os.path, sys; print(os.path.relpath(*sys.argv[1:]), end="")',
  get_option('prefix') / get_option('libdir') / 'libvulkan_tepui.so',
  get_option('prefix') / manifest_folder,
  check: true).stdout()
install_data(
  configure_file(input: 'manifest.json.in', output: 'installed_manifest',
    configuration: {'LIBRARY': library_from_manifest}),
  install_dir: manifest_folder, rename: 'tepui_icd.json')

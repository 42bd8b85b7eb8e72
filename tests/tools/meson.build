tool_environment = {
  'TEPUI': tepui_tool.full_path(),
  'BUILD': meson.project_build_root(),
  'PREFIX': get_option('prefix'),
}
foreach name : [
  'calls', 'check', 'compile', 'install', 'kernels', 'listing', 'opencl', 'outputs', 'profile',
  'run', 'sim',
]
  test(name, python, args: ['-B', files('test_@0@.py'.format(name))], env: tool_environment,
    depends: [tepui_tool, sim_preload, vulkan_icd], suite: 'tools', timeout: 120)
endforeach

case_host = executable('case_host',
  files('host.c', 'host_device.c', 'host_dispatch.c', 'host_resources.c'),
  include_directories: inc, dependencies: vulkan_loader_dep)

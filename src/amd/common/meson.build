amd_common_lib = static_library(
  'amd_common',
  files('descriptor.c', 'format.c', 'gpu.c', 'image_layout.c', 'trace.c'),
  dependencies: [util_dep, m_dep],
)
amd_common_dep = declare_dependency(link_with: amd_common_lib, dependencies: [util_dep, m_dep])

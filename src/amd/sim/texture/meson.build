sim_texture_lib = static_library('sim_texture',
  files('buffer.c', 'compressed.c', 'descriptor.c', 'format.c', 'image.c', 'layout.c', 'opcode.c',
    'partitions.c', 'sample.c'),
  dependencies: [amd_common_dep, m_dep],
  pic: true,
)
sim_texture_dep = declare_dependency(
  link_with: sim_texture_lib,
  dependencies: [amd_common_dep, m_dep],
)

amd_compiler_sources += files(
  'abi.c', 'atomics.c', 'conversions.c', 'descriptors.c', 'division.c', 'floats.c', 'image_queries.c',
  'fragment.c', 'images.c', 'interface.c', 'vertex.c', 'lower.c', 'memory.c', 'narrow.c', 'subgroups.c', 'system_values.c', 'wide.c',
)

amd_compiler_sources += files(
  'addresses.c', 'booleans.c', 'control.c', 'floats.c', 'graphics.c', 'integers.c', 'launch.c', 'marks.c', 'memory.c', 'operands.c', 'ordering.c',
  'packing.c', 'select.c', 'subgroups.c', 'textures.c',
)

amd_compiler_sources += files(
  'affinity.c', 'assign.c', 'check.c', 'edges.c', 'file.c', 'spill.c', 'spill_code.c', 'webs.c',
)

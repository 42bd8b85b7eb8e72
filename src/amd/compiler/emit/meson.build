amd_compiler_sources += files(
  'branches.c', 'copies.c', 'encode.c', 'exec.c', 'exports.c', 'far_spills.c', 'flow.c',
  'hazards.c', 'hints.c', 'operands.c', 'shorten.c', 'waits.c',
)

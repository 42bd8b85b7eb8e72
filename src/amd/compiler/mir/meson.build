amd_compiler_sources += files(
  'live.c', 'names.c', 'parse.c', 'pipeline.c', 'print.c', 'prune.c', 'query.c', 'validate.c',
)

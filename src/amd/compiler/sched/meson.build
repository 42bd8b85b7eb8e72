amd_compiler_sources += files('dual.c', 'graph.c', 'lighten.c', 'schedule.c')

amd_compiler_sources = []
subdir('lower')
subdir('select')
subdir('mir')
subdir('sched')
subdir('regalloc')
subdir('emit')

amd_compiler_lib = static_library('amd_compiler', amd_compiler_sources,
  dependencies: [nir_dep, isa_dep])
amd_compiler_dep = declare_dependency(link_with: amd_compiler_lib,
  dependencies: [nir_dep, isa_dep])

util_lib = static_library('util', files('arena.c', 'failure.c', 'half.c', 'text.c'),
  include_directories: inc, dependencies: m_dep)
util_dep = declare_dependency(link_with: util_lib, include_directories: inc, dependencies: m_dep)

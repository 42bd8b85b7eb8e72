elf_libraries = [dependency('libelf'), dependency('mpack')]
elf_sources = files('dwarf.c', 'kernel_read.c', 'kernel_write.c', 'metadata.c', 'read.c',
  'relocate.c', 'shader_note.c', 'write.c')
elf_lib = static_library('amd_elf', elf_sources, dependencies: [amd_common_dep, elf_libraries])
elf_dep = declare_dependency(link_with: elf_lib, dependencies: [amd_common_dep, elf_libraries])

isa_tables = custom_target('isa_tables',
  input: ['isa_generate.py', 'instructions.txt'],
  output: ['isa_ops.h', 'isa_tables.c'],
  depend_files: ['isa_spelling.py', 'isa_table.py'],
  command: [python, '-B', '@INPUT@', '@OUTPUT@'])

isa_lib = static_library('isa', files('decode.c', 'encode.c', 'formats.c', 'operands.c', 'print.c'),
  isa_tables, dependencies: amd_common_dep)
isa_dep = declare_dependency(link_with: isa_lib, sources: isa_tables[0],
  dependencies: amd_common_dep)

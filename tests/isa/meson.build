test('isa', executable('test_isa', 'test_isa.c', dependencies: [isa_dep, cmocka_dep]), suite: 'isa')

list_instructions = executable('list_instructions', 'list_instructions.c', dependencies: isa_dep)
test('assembler', python, args: [files('test_assembler.py'), list_instructions], suite: 'isa')

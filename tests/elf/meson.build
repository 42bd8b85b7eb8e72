test('elf', executable('test_elf', 'test_elf.c', dependencies: [elf_dep, cmocka_dep]), suite: 'elf')

foreach name : ['arithmetic', 'chips', 'selection', 'subgroups']
  test(name, python, args: [files('test_' + name + '.py'), tepui_tool], suite: 'compiler',
    timeout: 120)
endforeach

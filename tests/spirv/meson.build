spirv_translate = executable('translate', 'translate.c', dependencies: spirv_dep)

foreach name : ['cases', 'refusals', 'formulae', 'kernels']
  test('spirv ' + name, python,
    args: files('test_' + name + '.py'),
    env: {'TRANSLATE': spirv_translate.full_path(), 'TEPUI': tepui_tool.full_path()},
    depends: [spirv_translate, tepui_tool],
    suite: 'spirv',
    timeout: 240,
  )
endforeach

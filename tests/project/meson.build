test('layering', python, args: files('test_layering.py'), suite: 'project')

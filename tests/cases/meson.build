case_folders = [
  'access', 'amd', 'arith', 'atomics', 'control', 'images', 'memory', 'pointers', 'scale', 'subgroup',
]
foreach gpu : ['gfx1100', 'gfx1030']
  foreach folder : case_folders
    test('@0@ on @1@'.format(folder, gpu), tepui_tool,
      args: [
        'sim', '--strict', '--gpu', gpu, '--', python.full_path(), '-B', files('runner/run.py'),
        case_host, meson.current_source_dir() / folder, '--no-skip', '--sizes', '32,64', '--validate',
      ],
      depends: [sim_preload, vulkan_icd], suite: 'cases', timeout: 120)
  endforeach
endforeach

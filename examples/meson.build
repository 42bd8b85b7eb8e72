# These are built so that they are linted; the tests build them again, as users would.
executable('compile_example', 'compile.c', dependencies: api_dep)
if get_option('tests').enabled()
  executable('mountain', 'mountain.c',
    dependencies: [dependency('egl'), dependency('opengl'), dependency('libpng')])
endif

install_subdir('.', install_dir: get_option('datadir') / 'doc/tepui/examples',
  exclude_files: 'meson.build', strip_directory: true)

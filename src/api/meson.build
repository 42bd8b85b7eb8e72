api_lib = static_library('api', files('compile.c', 'result.c'),
  c_args: '-DTEPUI_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [spirv_dep, amd_compiler_dep])
api_dep = declare_dependency(link_with: api_lib, include_directories: inc)

libtepui = shared_library('tepui', link_whole: api_lib, version: meson.project_version(),
  install: true)
install_headers('../../include/tepui/tepui.h', '../../include/tepui/graphics.h', subdir: 'tepui')
import('pkgconfig').generate(libtepui, name: 'tepui',
  description: 'Compiles SPIR-V to machine code for AMD GPUs')

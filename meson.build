project('tepui', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.1',
  default_options: [
    'c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=release', 'b_ndebug=if-release',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-fvisibility=hidden',
  # The constant folder and the simulator both spell out every rounding step.
  '-ffp-contract=off',
  '-Wshadow', '-Wmissing-prototypes', '-Wvla',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)

# Includes are written from these roots: "amd/isa/isa.h", "tepui/tepui.h".
inc = include_directories('include', 'src')

m_dep = cc.find_library('m')
threads_dep = dependency('threads')

subdir('src/util')
subdir('src/compiler/nir')
subdir('src/compiler/spirv')
subdir('src/amd/common')
subdir('src/amd/isa')
subdir('src/amd/compiler')
subdir('src/api')
subdir('src/amd/elf')
subdir('src/amd/sim')
subdir('src/vulkan')
subdir('src/tools')
subdir('examples')
# Even with the tests off: the benchmarks run the cases on a release build.
subdir('tests/cases/runner')

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
  subdir('tests')
endif

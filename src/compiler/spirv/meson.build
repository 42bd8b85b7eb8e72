spirv_headers_dep = dependency('SPIRV-Headers')
spirv_core_grammar = files(
  spirv_headers_dep.get_variable(pkgconfig: 'includedir') / 'spirv/unified1/spirv.core.grammar.json')

spirv_grammar = custom_target(
  input: ['generate_grammar.py', spirv_core_grammar],
  output: 'grammar.c',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

spirv_lib = static_library('spirv',
  spirv_grammar,
  files(
    'amd.c',
    'arithmetic.c',
    'built_ins.c',
    'cfg.c',
    'componentwise.c',
    'composite.c',
    'constants.c',
    'conversion.c',
    'debug.c',
    'extended.c',
    'features.c',
    'formulae.c',
    'glsl.c',
    'image.c',
    'index.c',
    'inputs.c',
    'interface.c',
    'kernel.c',
    'library.c',
    'loops.c',
    'memory.c',
    'module.c',
    'opencl.c',
    'opencl_vectors.c',
    'outputs.c',
    'pointers.c',
    'products.c',
    'reader.c',
    'stage.c',
    'subgroup.c',
    'synchronization.c',
    'types.c',
    'values.c',
    'variables.c',
    'walk.c',
  ),
  dependencies: [nir_dep, spirv_headers_dep],
)
spirv_dep = declare_dependency(link_with: spirv_lib, dependencies: nir_dep)

sim_graphics_lib = static_library('sim_graphics',
  files('clip.c', 'color.c', 'depth.c', 'graphics.c', 'parameters.c', 'pixel.c', 'raster.c',
    'setup.c', 'target.c', 'tessellator.c'),
  dependencies: [amd_common_dep, sim_texture_dep],
  pic: true,
)
sim_graphics_dep = declare_dependency(link_with: sim_graphics_lib,
  dependencies: [amd_common_dep, sim_texture_dep])

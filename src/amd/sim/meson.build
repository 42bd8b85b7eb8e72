subdir('texture')
subdir('wave')
subdir('graphics')

# The card: memory, the command processor, the shader array and the rasteriser.
sim_deps = [amd_common_dep, sim_wave_dep, sim_graphics_dep]
sim_lib = static_library('sim',
  files(
    'chip.c', 'machine.c', 'memory.c', 'output.c', 'settings.c',
    'pm4/assembly.c', 'pm4/barrier.c', 'pm4/counters.c', 'pm4/draw.c', 'pm4/geometry.c',
    'pm4/hull.c', 'pm4/launch.c', 'pm4/processor.c', 'pm4/registers.c', 'pm4/shaders.c',
    'pm4/stages.c', 'pm4/targets.c', 'pm4/transfer.c',
    'strict/page_map.c', 'strict/tracker.c',
  ),
  dependencies: sim_deps)
sim_dep = declare_dependency(link_with: sim_lib, dependencies: sim_deps)

# The kernel's interface to it, and the calls of the C library that lead there. It needs the
# kernel's headers from libdrm, and none of libdrm's code.
sim_preload_deps = [
  sim_dep, m_dep, threads_dep, dependency('dl'),
  dependency('libdrm').partial_dependency(compile_args: true),
]
sim_preload_lib = static_library('sim_preload',
  files(
    'kernel/binding.c', 'kernel/fence.c', 'kernel/gem.c', 'kernel/info.c', 'kernel/ioctl.c',
    'kernel/kernel.c', 'kernel/object.c', 'kernel/ring.c', 'kernel/submit.c', 'kernel/syncobj.c',
    'preload/descriptors.c', 'preload/paths.c', 'preload/tree.c',
  ),
  dependencies: sim_preload_deps)
sim_preload = shared_library('tepui-sim', link_whole: sim_preload_lib,
  dependencies: sim_preload_deps, install: true)

# The lane loops are built for each host instruction set, and always optimised: test suites run on
# them. Without traps or errno, float code has no side effect that stops the vectoriser.
sim_kernel_builds = {'portable': ['-frounding-math']} # or GCC expands floor with an addition
if host_machine.cpu_family() == 'x86_64'
  sim_avx2_args = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2']
  sim_kernel_builds += {
    'avx2': sim_avx2_args,
    'avx512': sim_avx2_args + [
      '-mavx512vl', '-mavx512bw', '-mavx512dq', '-mavx512cd', '-mprefer-vector-width=512',
    ],
  }
endif

sim_kernel_libs = []
foreach name, target_args : sim_kernel_builds
  sim_kernel_libs += static_library('sim_kernels_' + name, files('kernels.c', 'transfers.c'),
    c_args: target_args + [
      '-fno-math-errno', '-fno-trapping-math',
      '-DSIM_KERNELS=sim_kernels_' + name, '-DSIM_TRANSFERS=sim_transfers_' + name,
    ],
    override_options: ['optimization=' + (name == 'portable' ? '2' : '3')],
    dependencies: isa_dep)
endforeach

sim_wave_deps = [amd_common_dep, isa_dep, sim_texture_dep, m_dep, threads_dep]
sim_wave_lib = static_library('sim_wave',
  files(
    'atomics.c', 'buffer.c', 'checks.c', 'control.c', 'coverage.c', 'cross_lane.c', 'engine.c',
    'footprint.c', 'graphics.c', 'hazards.c', 'image.c', 'launch.c', 'lds_order.c', 'legality.c',
    'local_memory.c', 'memory.c', 'operands.c', 'profile.c', 'program.c', 'rare_math.c', 'recipes.c',
    'report.c', 'scalar.c', 'scheduler.c', 'sdwa.c', 'timing.c', 'translate.c',
    'translate_memory.c', 'vector.c', 'visibility.c', 'waits.c',
    '../watch/findings.c', '../watch/order.c', '../watch/records.c', '../watch/shadow.c',
    '../watch/watch.c',
  ),
  link_whole: sim_kernel_libs,
  dependencies: sim_wave_deps)
sim_wave_dep = declare_dependency(link_with: sim_wave_lib, dependencies: sim_wave_deps)

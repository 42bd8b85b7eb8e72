# The tools of the mutation test (docs/simulator-validation.md).
# The linker gives them their way in, so the shipped library has no hooks.
shared_library('tepui-sim-record', 'record.c', link_whole: sim_preload_lib,
  dependencies: sim_preload_deps, link_args: '-Wl,--wrap=sim_processor_run')
executable('replay', 'replay.c', dependencies: [sim_dep, dependency('libxxhash')],
  link_args: '-Wl,--wrap=sim_engine_dispatch')

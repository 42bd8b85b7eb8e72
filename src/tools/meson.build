# Only LLVM's header is needed to build: `tepui disasm` loads the library itself.
llvm_headers = run_command(find_program('llvm-config-19'), '--includedir', check: true)

# Where `tepui sim` finds its companions once installed, seen from the folder of the executable.
tool_arguments = ['-isystem', llvm_headers.stdout().strip()]
foreach macro, folder : {
  'INSTALLED_LIBRARIES': get_option('libdir'),
  'INSTALLED_MANIFESTS': get_option('datadir') / 'vulkan/icd.d',
}
  relative = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / folder, get_option('prefix') / get_option('bindir'), check: true)
  tool_arguments += '-D@0@="@1@"'.format(macro, relative.stdout().strip())
endforeach

profile_page = custom_target('profile_page',
  input: 'trace/profile.html', output: 'profile_page.inc', capture: true,
  command: [python, '-c', 'import sys; print(*open(sys.argv[1], "rb").read(), 0, sep=",")', '@INPUT@'])

tepui_tool = executable('tepui',
  files(
    'data.c', 'disasm.c', 'files.c', 'gpus.c', 'main.c', 'options.c', 'sim.c', 'text.c',
    'compile/compile.c', 'compile/listing.c', 'compile/module.c', 'compile/source.c',
    'compile/statistics.c', 'compile/translate.c',
    'run/image.c', 'run/kernel.c', 'run/launch.c', 'run/outputs.c', 'run/prints.c', 'run/run.c',
    'run/shader.c',
    'trace/findings.c', 'trace/pressure.c', 'trace/profile.c', 'trace/trace.c',
  ),
  profile_page,
  c_args: tool_arguments,
  dependencies: [api_dep, elf_dep, isa_dep, sim_dep, threads_dep, dependency('libpng')],
  install: true)

custom_target('manual_page', input: 'manual_page.py', output: 'tepui.1', capture: true,
  command: [python, '@INPUT@', tepui_tool], install: true, install_dir: get_option('mandir') / 'man1')
install_data('completion.bash', rename: 'tepui',
  install_dir: get_option('datadir') / 'bash-completion/completions')

# Namespace: [variant name, flags], narrowest first, as in dispatch.hpp.
if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {
    'scalar': ['scalar', ['-fno-tree-vectorize']],
    'sse2': ['sse2', ['-msse2']],
    'sse4_2': ['sse4.2', ['-msse4.2']],
    'avx': ['avx', ['-mavx']],
    'avx2': ['avx2', ['-mavx2', '-mfma', '-mf16c']],
    'avx512': [
      'avx512',
      ['-mavx512f', '-mavx512cd', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mf16c', '-mprefer-vector-width=512'],
    ],
  }
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'scalar': ['scalar', ['-fno-tree-vectorize']], 'neon': ['neon', []]}
else
  error('lanewarp runs on x86-64 and AArch64')
endif

# Otherwise a short loop's speed depends on where the linker happens to put it.
kernel_flags = cpp.get_supported_arguments('-falign-loops=64')

# The plain loops are built again in these ways, and the fastest build is timed as `auto`. Clang compiles no OpenMP
# but `omp simd`, and takes the main compiler's standard library.
peer_sets = ['avx2', 'avx512', 'neon']
peer_flags = {}
if cpp.get_id() == 'gcc' and get_option('optimization') != '0'
  expansion = ['-fvariable-expansion-in-unroller', '--param=max-variable-expansions-in-unroller=7']
  peer_flags += {'unrolled': ['-funroll-loops', '-DLANEWARP_EXPAND_SUMS'] + expansion}
endif
clang_version = ''
if get_option('clang') != ''
  clang = find_program(get_option('clang'), native: true)
  clang_version = run_command(clang, '-dumpversion', check: true).stdout().strip()
  gcc_folder = fs.parent(run_command(cpp.cmd_array(), '-print-libgcc-file-name', check: true).stdout().strip())
  sysroot = run_command(cpp.cmd_array(), '-print-sysroot', check: true).stdout().strip()
  clang_command = [clang, '--no-default-config', '--gcc-install-dir=' + gcc_folder, '--sysroot=' + sysroot]
  clang_command += ['-xc++', '-std=c++20', '-O3', '-DNDEBUG', '-fPIC', '-w', exact_math]
  clang_command += ['-I' + meson.project_source_root(), '-I' + meson.project_build_root()]
  foreach library : [xsimd, fmt]
    clang_command += ['-idirafter', library.get_variable('includedir')]
  endforeach
  clang_command += ['-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '-c']
  peer_flags += {'clang': ['-fopenmp-simd']}
endif

# The linker keeps the first copy of an inline function that it meets. The builds are linked last and in this
# order, so that copy never needs more of the CPU than one of its callers does.
kernel_arguments = {}
cpu_builds = {}
foreach namespace, set : instruction_sets
  common = ['-DLANEWARP_ISA_SPELLING=' + set[0]] + set[1] + kernel_flags
  kernel_arguments += {namespace: ['-DLANEWARP_ISA=' + namespace] + common}
  cpu_builds += {namespace: kernel_arguments[namespace]}
  foreach peer, flags : namespace in peer_sets ? peer_flags : {}
    name = namespace + '_' + peer
    cpu_builds += {name: ['-DLANEWARP_ISA=' + name, '-DLANEWARP_PLAIN_LOOPS_ONLY'] + common + flags}
  endforeach
endforeach

plain_unit = ''
foreach path : workloads_on_cpu
  plain_unit += '#include "@0@"\n'.format(path)
endforeach
plain_unit = configure_file(input: '../loops/text.in', output: 'plain_loops.cpp', configuration: {'TEXT': plain_unit})

kernel_libraries = []
foreach name, arguments : cpu_builds
  sources = name in instruction_sets ? module_sources['cpu'] : plain_unit
  if name.endswith('_clang')
    sources = custom_target(
      input: sources,
      output: name + '.o',
      depfile: name + '.d',
      command: [clang_command, '@INPUT@', arguments],
    )
  endif
  kernel_libraries += static_library(
    'cpu_' + name,
    sources,
    cpp_args: arguments,
    override_options: name in instruction_sets ? unity : {},
    include_directories: root,
    dependencies: [openmp, xsimd],
  )
endforeach

cpu_sources = files('dispatch.cpp', 'flush.cpp')

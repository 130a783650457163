# Namespace: [variant name, flags], narrowest first, as in dispatch.hpp.
if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {
    'scalar': ['scalar', ['-fno-tree-vectorize']],
    'sse2': ['sse2', ['-msse2']],
    'sse4_2': ['sse4.2', ['-msse4.2']],
    'avx': ['avx', ['-mavx']],
    'avx2': ['avx2', ['-mavx2', '-mfma']],
    'avx512': [
      'avx512',
      ['-mavx512f', '-mavx512cd', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
    ],
  }
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'scalar': ['scalar', ['-fno-tree-vectorize']], 'neon': ['neon', []]}
else
  error('lanewarp runs on x86-64 and AArch64')
endif

# Otherwise a short loop's speed depends on where the linker happens to put it.
kernel_flags = cpp.get_supported_arguments('-falign-loops=64')

# The linker keeps the first copy of an inline function that it meets. These libraries are linked last and in
# this order, so that copy never needs more of the CPU than one of its callers does.
kernel_arguments = {}
kernel_libraries = []
foreach namespace, set : instruction_sets
  names = ['-DLANEWARP_ISA=' + namespace, '-DLANEWARP_ISA_SPELLING=' + set[0]]
  kernel_arguments += {namespace: names + set[1] + kernel_flags}
  kernel_libraries += static_library(
    'cpu_' + namespace,
    module_sources['cpu'],
    cpp_args: kernel_arguments[namespace],
    override_options: unity,
    include_directories: root,
    dependencies: [openmp, xsimd],
  )
endforeach

cpu_sources = files('dispatch.cpp', 'flush.cpp')

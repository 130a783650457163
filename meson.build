project(
  'lanewarp',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.3',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'b_ndebug=if-release', 'warning_level=2'],
)

# The one list. A workload NAME has a file of that name in the workloads folder of common, cpu and gpu.
modules = ['reduce', 'cond_add', 'gather', 'add', 'scan', 'probes']
cpu_experiments = ['accumulators', 'loads']
gpu_experiments = ['accesses', 'divergence', 'reductions', 'scheduling']

fs = import('fs')
module_sources = {}
foreach side, suffix : {'common': '.cpp', 'cpu': '.cpp', 'gpu': '.cu'}
  found = []
  foreach name : modules + cpu_experiments + gpu_experiments + ['experiments']
    foreach folder : ['workloads', 'workloads' / name, 'probes', 'experiments', '.']
      if fs.is_file(side / folder / name + suffix)
        found += files(side / folder / name + suffix)
      endif
    endforeach
  endforeach
  module_sources += {side: found}
endforeach

cpp = meson.get_compiler('cpp')
with_cuda = add_languages('cuda', native: false, required: get_option('cuda'))
root = include_directories('.')

# a * b + c is fused only where the source says fma, so that both sides round alike. Without trapping math the
# compiler may vectorise a floating-point operation under a condition; no value changes.
exact_math = ['-ffp-contract=off', '-fno-trapping-math']
add_project_arguments(exact_math, '-Wno-missing-field-initializers', language: 'cpp')

openmp = dependency('openmp')
fmt = dependency('fmt', version: '>=9', include_type: 'system')
json = dependency('nlohmann_json', version: '>=3.11', include_type: 'system')
hwloc = cpp.find_library('hwloc', has_headers: 'hwloc.h') # its pkg-config file asks for libxml2's headers too
zlib = dependency('zlib', include_type: 'system')
icu = [dependency('icu-i18n', include_type: 'system'), dependency('icu-uc', include_type: 'system')]
xsimd = dependency('xsimd', version: '>=14.2', include_type: 'system')
benchmark = dependency('benchmark', version: '>=1.9.0', include_type: 'system')
cli11 = dependency('CLI11', version: '>=2.3', include_type: 'system')
python = find_program('python3', native: true, required: false)

subdir('common')
subdir('cpu')
subdir('gpu')

lists = configuration_data()
foreach macro, entries : {
  'LANEWARP_MODULES': modules + ['experiments'],
  'LANEWARP_CPU_MODULES': modules + cpu_experiments,
  'LANEWARP_GPU_MODULES': modules + gpu_experiments,
  'LANEWARP_INSTRUCTION_SETS': isa_namespaces,
}
  lists.set(macro + '(X)', 'X(' + ') X('.join(entries) + ')')
endforeach
configure_file(output: 'modules.hpp', configuration: lists)

subdir('benchmarks')
program = executable('lanewarp', 'benchmarks/main.cpp', dependencies: harness, link_language: 'cpp')
subdir('loops')
executable(
  'lanewarp-try',
  'benchmarks/loop_main.cpp',
  dependencies: harness_with['try'],
  link_language: 'cpp',
  build_by_default: false,
)
examples_program = executable(
  'lanewarp-examples',
  'benchmarks/loop_main.cpp',
  dependencies: harness_with['examples'],
  link_language: 'cpp',
)
subdir('tests')

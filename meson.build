project(
  'lanewarp',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  license_files: 'LICENSE',
  meson_version: '>=1.3',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'b_ndebug=if-release',
    'warning_level=2',
    'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

# The one list. A workload NAME has a file of that name in the workloads folder of common, cpu and gpu.
modules = ['reduce', 'cond_add', 'gather', 'add', 'scan']
modules += ['histogram', 'compact', 'scatter_add', 'spmv', 'stencil', 'probes', 'experiments']
experiments = ['accumulators', 'loads', 'accesses', 'divergence', 'reductions', 'scheduling']

fs = import('fs')
suffixes = {'common': '.cpp', 'cpu': '.cpp', 'gpu': '.cu'}
module_sources = {'common': [], 'cpu': [], 'gpu': []}
workloads_on_cpu = []
foreach name : modules + experiments
  parts = 0
  foreach side, suffix : suffixes
    foreach folder : ['workloads', 'workloads' / name, 'probes', 'experiments', '.']
      if fs.is_file(side / folder / name + suffix)
        module_sources += {side: module_sources[side] + files(side / folder / name + suffix)}
        workloads_on_cpu += side == 'cpu' and folder.startswith('workloads') ? [side / folder / name + suffix] : []
        parts += 1
      endif
    endforeach
  endforeach
  assert(parts > 0, 'the module @0@ has no file such as common/workloads/@0@.cpp'.format(name))
endforeach
lists = configuration_data()
lists.set('LANEWARP_MODULES(X)', 'X(' + ') X('.join(modules) + ')')
lists.set('LANEWARP_EXPERIMENTS(X)', 'X(' + ') X('.join(experiments) + ')')
configure_file(output: 'modules.hpp', configuration: lists)

cpp = meson.get_compiler('cpp')
with_cuda = add_languages('cuda', native: false, required: get_option('cuda'))
root = include_directories('.')

# a * b + c is fused only where the source says fma, so that both sides round alike. Without trapping math the
# compiler may vectorise a floating-point operation under a condition; no value changes.
exact_math = ['-ffp-contract=off', '-fno-trapping-math']
add_project_arguments(exact_math, '-Wno-missing-field-initializers', language: 'cpp')

# A project's arguments come before those of dependencies. CUDA 12 has a CUB of its own in the folder that Meson adds.
if with_cuda and get_option('cccl') != ''
  add_project_arguments('-I' + get_option('cccl'), language: 'cuda')
endif

# Most of a file's compile time is its headers', so each library is compiled as one unit. Names that
# are local to a file must then differ within its library.
unity = {'unity': 'on', 'unity_size': 100}

openmp = dependency('openmp')
fmt = dependency('fmt', version: '>=9', include_type: 'system')
json = dependency('nlohmann_json', version: '>=3.11', include_type: 'system')
hwloc = cpp.find_library('hwloc', has_headers: 'hwloc.h') # its pkg-config file asks for libxml2's headers too
zlib = dependency('zlib', include_type: 'system')
libarchive = dependency('libarchive', version: '>=3.4', include_type: 'system')
icu = [dependency('icu-i18n', include_type: 'system'), dependency('icu-uc', include_type: 'system')]
xsimd = dependency('xsimd', version: '>=14.2', include_type: 'system')
benchmark = dependency('benchmark', version: '>=1.9.0', include_type: 'system')
cli11 = dependency('CLI11', version: '>=2.3', include_type: 'system')
python = find_program('python3', native: true, required: false)

subdir('common')
subdir('cpu')
subdir('gpu')
subdir('benchmarks')
subdir('loops')

# Each program is the harness with some modules of its own.
programs = {}
foreach name : ['lanewarp', 'lanewarp-examples']
  programs += {
    name: executable(
      name,
      'benchmarks/main.cpp',
      dependencies: harness_with[name],
      link_language: 'cpp',
      install: true,
      install_rpath: '$ORIGIN/../lib',
    ),
  }
endforeach

subdir('tests')
subdir('tools')

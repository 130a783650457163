gpu_planning = files('runtime/cards.cpp', 'runtime/geometry.cpp', 'runtime/steps.cpp', 'primitives/slicing/plan.cpp')
gpu_dependencies = [openmp, fmt]
gpu_archs = []
cuda_flags = []

if with_cuda
  nvcc = meson.get_compiler('cuda')
  gpu_archs = get_option('gpu_archs')
  if gpu_archs in [['native'], ['major']]
    chooser = meson.project_source_root() / 'tools/gpu_archs.sh'
    chosen = run_command('bash', chooser, nvcc.cmd_array()[-1], gpu_archs[0], check: true)
    gpu_archs = chosen.stdout().split()
    if chosen.stderr() != ''
      warning(chosen.stderr().strip())
    endif
  endif

  cuda_flags = ['--fmad=false']
  foreach arch : gpu_archs
    cuda_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  cuda_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])
  cuda_flags += '-Wno-deprecated-gpu-targets'

  # Only NVML's header is needed. conda has it in a folder of its own, and a toolkit may lack it.
  nvml = dependency('nvidia-ml-12.9', required: false, include_type: 'system').partial_dependency(compile_args: true)
  gpu_dependencies += [dependency('cuda', version: '>=12.8', modules: ['cudart_static']), dependency('dl')]
  cuda_arguments = cuda_flags + ['-std=c++20', '-Xcompiler=-Wno-missing-field-initializers']
  gpu_settings = {'cuda_args': cuda_arguments, 'include_directories': root}
  gpu_libraries = [
    static_library('gpu', module_sources['gpu'], dependencies: gpu_dependencies, kwargs: gpu_settings),
    static_library(
      'gpu_runtime',
      'runtime/device_hash.cu',
      'runtime/flush.cu',
      'runtime/graphs.cpp',
      'runtime/handles.cpp',
      'runtime/nvml.cpp',
      'runtime/open.cu',
      'runtime/pipeline.cpp',
      'runtime/scopes.cpp',
      'runtime/stopwatch.cu',
      'workloads/spmv/cusparse.cpp',
      dependencies: gpu_dependencies + nvml,
      override_options: unity,
      kwargs: gpu_settings,
    ),
  ]
else
  gpu_libraries = [static_library('gpu_absent', 'runtime/absent.cpp', include_directories: root)]
endif

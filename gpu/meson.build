gpu_planning = files('runtime/geometry.cpp', 'runtime/steps.cpp', 'workloads/gather/plan.cpp')
gpu_dependencies = [openmp, fmt]
gpu_archs = []
cuda_flags = []

if with_cuda
  nvcc = meson.get_compiler('cuda')
  gpu_archs = get_option('gpu_archs')
  if gpu_archs == ['major']
    gpu_archs = nvcc.version().version_compare('<13') ? ['60', '70'] : []
    gpu_archs += ['75', '80', '90']
    gpu_archs += nvcc.version().version_compare('>=12.8') ? ['100', '120'] : []
  elif gpu_archs == ['native']
    gpu_archs = []
    smi = find_program('nvidia-smi', required: false)
    if smi.found()
      cards = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
      foreach card : cards.returncode() == 0 ? cards.stdout().replace('.', '').split() : []
        if card not in gpu_archs
          gpu_archs += card
        endif
      endforeach
    endif
    if gpu_archs == []
      gpu_archs = ['75'] # the oldest that every toolkit knows; its PTX runs on all later cards
    endif
  endif

  cuda_flags = ['--fmad=false']
  foreach arch : gpu_archs
    cuda_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  cuda_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])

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
      dependencies: gpu_dependencies + nvml,
      override_options: unity,
      kwargs: gpu_settings,
    ),
  ]
else
  gpu_libraries = [static_library('gpu_absent', 'runtime/absent.cpp', include_directories: root)]
endif

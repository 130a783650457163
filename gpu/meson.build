gpu_sources = files('runtime/geometry.cpp', 'runtime/steps.cpp', 'workloads/gather/plan.cpp')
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

  gpu_dependencies += [dependency('cuda', version: '>=12.8', modules: ['cudart_static']), dependency('dl')]
  gpu_sources += module_sources['gpu'] + files(
    'runtime/catalog.cu',
    'runtime/flush.cu',
    'runtime/handles.cpp',
    'runtime/nvml.cpp',
    'runtime/open.cpp',
    'runtime/pipeline.cpp',
    'runtime/scopes.cpp',
    'runtime/stopwatch.cu',
  )
else
  gpu_sources += files('runtime/absent.cpp')
endif

cuda_arguments = cuda_flags + ['-std=c++20', '-Xcompiler=-Wno-missing-field-initializers']
gpu_library = static_library(
  'gpu',
  gpu_sources,
  cuda_args: cuda_arguments,
  include_directories: root,
  dependencies: gpu_dependencies,
)

# Users' loops. Each is compiled as the built-in workloads are: once for its check, once for each instruction set, and
# once for the GPU. `own` is the one of ./run try, which writes own.staged here.
examples = ['plus_four', 'dot', 'polynomial']
loops = {'own': ''}
foreach name : ['vocabulary', 'power_sum']
  loops += {name: 'tests/loops' / name + '.hpp'}
endforeach
foreach name : examples
  loops += {name: 'examples' / name + '.hpp'}
endforeach

loop_libraries = {}
foreach name, path : loops
  defines = ['-DLANEWARP_LOOP=' + name, '-DLANEWARP_LOOP_HEADER="loops/@0@.staged"'.format(name)]
  # A user's file may include its neighbours, and a warning in it stops nothing.
  beside = name == 'own' ? ['-idirafter', 'loops/own'] : []
  settings = {
    'include_directories': root,
    'build_by_default': false,
    'override_options': name == 'own' ? {'werror': false} : {},
  }
  if path != ''
    fs.read('..' / path) # so that a change to it renews the hash
    configure_file(
      input: 'loop.hpp.in',
      output: name + '.staged',
      configuration: {'NAME': name, 'PATH': path, 'SHA256': fs.hash('..' / path, 'sha256')},
    )
  endif

  libraries = {
    'check': static_library(
      name,
      '../benchmarks/loop.cpp',
      cpp_args: defines + beside + ['-DLANEWARP_WITH_CUDA=' + with_cuda.to_int().to_string()],
      kwargs: settings,
    ),
  }
  foreach namespace, set : instruction_sets
    libraries += {
      namespace: static_library(
        name + '_' + namespace,
        '../cpu/loop.cpp',
        cpp_args: defines + beside + kernel_arguments[namespace],
        dependencies: [openmp, xsimd],
        kwargs: settings,
      ),
    }
  endforeach
  if with_cuda
    # Unless it is an error, a host function that device code calls is silently left out.
    strict = ['-Werror=cross-execution-space-call', '--diag-error=20011,20014']
    libraries += {
      'gpu': static_library(
        name + '_gpu',
        '../gpu/loop.cu',
        cuda_args: defines + (name == 'own' ? ['-Xcompiler=' + ','.join(beside)] : []) + cuda_arguments + strict,
        dependencies: gpu_dependencies,
        kwargs: settings,
      ),
    }
  endif
  loop_libraries += {name: libraries}
endforeach

# The harness with some of the loops. As in cpu/meson.build, the narrowest instruction set is linked first.
harness_with = {}
foreach purpose, names : {'try': ['own'], 'examples': examples, 'tests': examples + ['vocabulary', 'power_sum']}
  whole = []
  kernels = []
  foreach name : names
    whole += [loop_libraries[name]['check'], loop_libraries[name].get('gpu', [])]
  endforeach
  foreach namespace, library : kernel_libraries
    kernels += library
    foreach name : names
      kernels += loop_libraries[name][namespace]
    endforeach
  endforeach
  harness_with += {
    purpose: declare_dependency(
      compile_args: '-DLANEWARP_LOOPS(X)=X(' + ') X('.join(names) + ')',
      link_whole: harness_libraries + whole,
      link_with: kernels,
      dependencies: harness_settings,
    ),
  }
endforeach

# Modules beside the built-in ones, compiled as those are: once for the workload, once for each instruction set, and
# once for the GPU. Users' loops are a module whose three files are common/loop.cpp, cpu/loop.cpp and gpu/loop.cu.
own_modules = {}
foreach module, paths : {
  'examples': ['examples/plus_four.hpp', 'examples/dot.hpp', 'examples/polynomial.hpp'],
  'test_loops': ['tests/loops/vocabulary.hpp', 'tests/loops/power_sum.hpp', 'tests/loops/library.hpp'],
}
  includes = ''
  list = '#define LANEWARP_LOOPS(X)'
  foreach path : paths
    fs.read('..' / path) # so that a change to it renews the hash
    # Each file calls its own `Loop`.
    includes += '#define Loop @0@_loop\n#include "@1@"\n#undef Loop\n'.format(fs.stem(path), path)
    list += ' X(@0@_loop, "@0@", "@1@", "@2@")'.format(fs.stem(path), fs.name(path), fs.hash('..' / path, 'sha256'))
  endforeach
  configure_file(input: 'text.in', output: module + '.staged', configuration: {'TEXT': includes + list})
  own_modules += {
    module: {
      'files': files('../common/loop.cpp', '../cpu/loop.cpp', '../gpu/loop.cu'),
      'arguments': ['-DLANEWARP_LOOP=' + module, '-DLANEWARP_LOOP_HEADER="loops/@0@.staged"'.format(module)],
      'has_plain_loops': true,
    },
  }
endforeach

# The docs' hand-written pair, as it stands there, and the workloads that test the core.
twice = []
foreach side, suffix : suffixes
  block = fs.read('../docs/own-loop.md').split('```cpp\n// @0@/'.format(side))[1].split('```')[0]
  twice += configure_file(input: 'text.in', output: side + '_twice' + suffix, configuration: {'TEXT': '// ' + block})
endforeach
own_modules += {
  'twice': {'files': twice},
  'core': {'files': files('../tests/core/common.cpp', '../tests/core/cpu.cpp', '../tests/core/gpu.cu')},
}

module_libraries = {}
foreach name, module : own_modules
  arguments = module.get('arguments', [])
  settings = {'include_directories': root, 'build_by_default': false}
  parts = {'common': static_library(name, module['files'][0], cpp_args: arguments, dependencies: fmt, kwargs: settings)}
  foreach build, build_arguments : cpu_builds
    if build not in instruction_sets and not module.get('has_plain_loops', false)
      continue
    endif
    source = module['files'][1]
    if build.endswith('_clang')
      source = custom_target(
        input: source,
        output: '@0@_@1@.o'.format(name, build),
        depfile: '@0@_@1@.d'.format(name, build),
        command: [clang_command, '@INPUT@', arguments, build_arguments],
      )
    endif
    parts += {
      build: static_library(
        name + '_' + build,
        source,
        cpp_args: arguments + build_arguments,
        dependencies: [openmp, xsimd],
        kwargs: settings,
      ),
    }
  endforeach
  if with_cuda
    # Unless it is an error, a host function that device code calls is silently left out.
    strict = ['-Werror=cross-execution-space-call', '--diag-error=20011,20014']
    parts += {
      'gpu': static_library(
        name + '_gpu',
        module['files'][2],
        cuda_args: arguments + cuda_arguments + strict,
        dependencies: gpu_dependencies,
        kwargs: settings,
      ),
    }
  endif
  module_libraries += {name: parts}
endforeach

# The harness with each program's modules. As in cpu/meson.build, the narrowest instruction set is linked first.
link_order = ['common', 'gpu']
foreach build, arguments : cpu_builds
  link_order += build
endforeach
harness_with = {}
foreach program, names : {
  'lanewarp': [],
  'lanewarp-examples': ['examples'],
  'lanewarp-tests': ['examples', 'test_loops', 'twice', 'core'],
}
  parts = []
  foreach part : link_order
    foreach name : names
      parts += module_libraries[name].get(part, [])
    endforeach
  endforeach
  harness_with += {
    program: declare_dependency(
      compile_args: '-DLANEWARP_OWN_MODULES(X)=' + (names == [] ? '' : 'X(' + ') X('.join(names) + ')'),
      link_whole: parts,
      dependencies: harness,
    ),
  }
endforeach

# What `meson install` puts beside the programs and the library.
install_data('lanewarp.sbatch', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
shared = get_option('datadir') / 'lanewarp'
install_data('../README.md', '../CITATION.cff', '../LICENSE', install_dir: shared)
install_data('../environment.yml', install_dir: shared)
install_data('cuda.sh', 'environment.sh', 'measure.sh', 'parser.sh', 'try.sh', install_dir: shared / 'tools')
install_data('clang-environment.yml', 'parser-environment.yml', install_dir: shared / 'tools')
foreach folder : ['docs', 'examples']
  install_subdir('..' / folder, install_dir: shared)
endforeach
install_subdir('../scripts/lanewarp', install_dir: shared / 'python')

# The headers that a module's three files may include, and those of the two libraries that they include in turn, so
# that a module is compiled against the very versions that the harness was.
headers = get_option('includedir') / 'lanewarp'
finder = ['find', 'common', 'cpu', 'gpu', 'benchmarks/module.hpp', '-name', '*.hpp', '-o', '-name', '*.cuh']
loop_sources = ['common/loop.cpp', 'cpu/loop.cpp', 'gpu/loop.cu']
foreach header : run_command('env', '-C', meson.project_source_root(), finder, check: true).stdout().split() + loop_sources
  install_headers('..' / header, install_dir: headers / fs.parent(header))
endforeach
foreach name, library : {'fmt': fmt, 'xsimd': xsimd}
  install_subdir(library.get_variable('includedir') / name, install_dir: headers)
endforeach

kernel_variables = {}
foreach namespace, arguments : kernel_arguments
  kernel_variables += {namespace + '_flags': ' '.join(arguments)}
endforeach
import('pkgconfig').generate(
  name: 'lanewarp',
  description: 'The harness of lanewarp, for programs with workloads of their own',
  subdirs: 'lanewarp',
  extra_cflags: ['-std=c++20', '-O3', '-fopenmp', '-DFMT_HEADER_ONLY'] + exact_math,
  # The library's own dependencies lie beside it, and may be newer than the compiler's.
  libraries: ['-L${libdir}', '-llanewarp', '-fopenmp', '-Wl,-rpath,${libdir}', '-Wl,--allow-shlib-undefined'],
  unescaped_variables: kernel_variables,
)

# `try` compiles a user's struct Loop as the built-in workloads were: a line for each build, with its name and flags.
builds = ''
foreach name, arguments : cpu_builds
  builds += '\t'.join([name] + exact_math + arguments) + '\n'
endforeach
configure_file(input: '../loops/text.in', output: 'cpu-builds.tsv', configuration: {'TEXT': builds.strip()}, install_dir: shared / 'tools')

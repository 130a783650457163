libraries = {'xsimd': xsimd.version(), 'benchmark': benchmark.version(), 'fmt': fmt.version()}
flags = []
foreach namespace, set : instruction_sets
  flags += '{"@0@", "@1@"}'.format(set[0], ' '.join(set[1]))
endforeach
versions = []
foreach library, version : libraries
  versions += '{"@0@", "@1@"}'.format(library, version)
endforeach

settings = configuration_data()
settings.set_quoted('VERSION', meson.project_version())
settings.set_quoted('COMPILER', cpp.get_id() + ' ' + cpp.version())
settings.set_quoted('CUDA_COMPILER', with_cuda ? 'nvcc ' + nvcc.version() : '')
settings.set_quoted('OPTIMIZATION', get_option('optimization'))
settings.set_quoted('FLAGS', ' '.join(exact_math + kernel_flags + get_option('cpp_args')))
settings.set_quoted('CUDA_FLAGS', ' '.join(cuda_flags))
settings.set('ISA_FLAGS', ', '.join(flags))
settings.set('LIBRARIES', ', '.join(versions))
settings.set_quoted('PYTHON', python.found() ? python.full_path() : '')
settings.set_quoted('SCRIPTS', meson.project_source_root() / 'scripts')
settings.set('COMMIT', '"@VCS_TAG@"')
build_info = vcs_tag(
  input: configure_file(input: 'output/build_info.cpp.in', output: 'build_info.cpp.in', configuration: settings),
  output: 'build_info.cpp',
  command: ['sh', meson.project_source_root() / 'tools/commit.sh'],
  fallback: 'unknown',
)

harness_dependencies = common_dependencies + gpu_dependencies + [benchmark, cli11]
harness_library = static_library(
  'harness',
  build_info,
  'cli/command_line.cpp',
  'cli/commands.cpp',
  'cli/inspect.cpp',
  'cli/option_parser.cpp',
  'cli/option_values.cpp',
  'cli/process.cpp',
  'measure/fixture.cpp',
  'measure/forecast.cpp',
  'measure/measure.cpp',
  'measure/run.cpp',
  'output/console.cpp',
  'output/description.cpp',
  'output/output_file.cpp',
  'output/progress.cpp',
  'output/result_file.cpp',
  'plan/case.cpp',
  'plan/claim_sweeps.cpp',
  'plan/expand.cpp',
  'plan/feeding.cpp',
  'plan/input_warnings.cpp',
  'plan/inputs.cpp',
  'plan/limits.cpp',
  'plan/machine.cpp',
  'plan/options.cpp',
  'plan/plan.cpp',
  'plan/presets.cpp',
  'registry.cpp',
  include_directories: root,
  dependencies: harness_dependencies,
  cpp_args: get_option('optimization') == '3' ? '-O1' : [], # nothing that is timed is here, and it compiles sooner
)

harness_libraries = [harness_library, common_library, cpu_library, gpu_library]
harness_settings = declare_dependency(
  link_args: '-Wl,-rpath,$ORIGIN/../lib',
  include_directories: root,
  dependencies: harness_dependencies,
)
kernels = []
foreach namespace, library : kernel_libraries
  kernels += library
endforeach
harness = declare_dependency(link_whole: harness_libraries, link_with: kernels, dependencies: harness_settings)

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
settings.set_quoted('PEER_COMPILER', clang_version == '' ? '' : 'clang ' + clang_version)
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

harness_settings = {
  'include_directories': root,
  'dependencies': common_dependencies + [benchmark, cli11],
}
cli_library = static_library(
  'cli',
  'cli/command_line.cpp',
  'cli/commands.cpp',
  'cli/info.cpp',
  'cli/inspect.cpp',
  'cli/process.cpp',
  'output/console.cpp',
  'output/description.cpp',
  'output/output_file.cpp',
  'output/progress.cpp',
  'output/result_file.cpp',
  'output/rows.cpp',
  'output/standard_output.cpp',
  'tried/manifest.cpp',
  'tried/trial.cpp',
  override_options: unity + {'optimization': '0'}, # nothing here runs during a sample, and it compiles sooner
  kwargs: harness_settings,
)
measuring_library = static_library(
  'measuring',
  'measure/disturbance.cpp',
  'measure/energy.cpp',
  'measure/fixture.cpp',
  'measure/forecast.cpp',
  'measure/measure.cpp',
  'measure/reference.cpp',
  'measure/repetition.cpp',
  'measure/run.cpp',
  'measure/runner.cpp',
  'measure/schedule.cpp',
  'measure/statistics.cpp',
  'measure/throttling.cpp',
  'plan/case.cpp',
  'plan/claim_sweeps.cpp',
  'plan/expand.cpp',
  'plan/feeding.cpp',
  'plan/gpu_profile.cpp',
  'plan/idle_options.cpp',
  'plan/input_hints.cpp',
  'plan/input_warnings.cpp',
  'plan/roles.cpp',
  'plan/inputs.cpp',
  'plan/limits.cpp',
  'plan/machine.cpp',
  'plan/options.cpp',
  'plan/plan.cpp',
  'plan/presets.cpp',
  'plan/skipped_rows.cpp',
  'registry.cpp',
  cpu_sources,
  gpu_planning,
  override_options: unity + (get_option('optimization') == '3' ? {'optimization': '1'} : {}),
  kwargs: harness_settings,
)

# With -Bsymbolic-functions it keeps to its own copies of inline functions. A program's may have been compiled for an
# instruction set that the CPU lacks.
harness_library = shared_library(
  'lanewarp',
  build_info,
  include_directories: root,
  link_whole: [common_library, input_library, function_library, measuring_library] + gpu_libraries + [cli_library] + kernel_libraries,
  link_args: '-Wl,-Bsymbolic-functions',
  link_language: 'cpp',
  install: true,
  install_rpath: '$ORIGIN',
)
harness = declare_dependency(link_with: harness_library, include_directories: root, dependencies: [openmp, fmt])

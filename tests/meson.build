gtest = dependency('gtest', main: false, required: get_option('tests'), include_type: 'system')
if not gtest.found()
  subdir_done()
endif

tests = executable(
  'lanewarp-tests',
  'cpp/checks_test.cpp',
  'cpp/formats_test.cpp',
  'cpp/gpu_planning_test.cpp',
  'cpp/gpu_test.cpp',
  'cpp/host_test.cpp',
  'cpp/inputs_test.cpp',
  'cpp/kernels_test.cpp',
  'cpp/large_test.cpp',
  'cpp/loops_test.cpp',
  'cpp/main.cpp',
  'cpp/plan_test.cpp',
  'cpp/scan_quads_test.cpp',
  'cpp/spatter_test.cpp',
  'cpp/tables_test.cpp',
  'cpp/user_data_test.cpp',
  'fuzz/read_input.cpp',
  cpp_args: '-O0', # quicker to compile; the kernels under test are in the libraries
  dependencies: [harness_with['tests'], gtest, xsimd],
  link_language: 'cpp',
)

environment = {
  'LANEWARP_PROGRAM': program.full_path(),
  'LANEWARP_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
  'PYTHONPATH': meson.project_source_root() / 'scripts',
}
test('cpp', tests, env: environment, protocol: 'gtest', timeout: 900, is_parallel: false)

if python.found() and run_command(python, '-c', 'import pytest', check: false).returncode() == 0
  test(
    'python',
    python,
    args: ['-m', 'pytest', '-q', '-rs', '--junit-xml', meson.project_build_root() / 'python.xml'],
    depends: [program, examples_program],
    env: environment,
    workdir: meson.project_source_root(),
    timeout: 900,
    is_parallel: false,
  )
endif

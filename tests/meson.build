gtest = dependency('gtest', main: false, required: get_option('tests'), include_type: 'system')
if not gtest.found()
  subdir_done()
endif

# A unit of its own, since it sets xsimd's instruction set.
emulated_tests = static_library(
  'emulated',
  'cpp/scan_quads_test.cpp',
  override_options: {'optimization': '0'},
  dependencies: [harness, gtest, xsimd],
)

# The profiles are compiled in, so that the bundle's tests have them.
profiles = {
  'cpus': [
    'core-i9-13900k',
    'core-ultra-5-225u',
    'dgx-spark',
    'jetson-agx-orin',
    'ryzen-9-7950x3d',
    'ryzen-ai-9-hx-370',
    'two-xeon-gold-6338',
    'wsl2-core-i9-13900k',
  ],
  'gpus': ['a100', 'gtx-1080', 'h100', 'jetson-agx-orin', 'rtx-2060', 'rtx-3080', 'rtx-4060-laptop', 'rtx-4090', 'rtx-5090'],
}
profile_texts = ''
foreach folder, names : profiles
  foreach name : names
    profile_texts += '{"@0@/@1@", R"json(@2@)json"},\n'.format(folder, name, fs.read('profiles' / folder / name + '.json'))
  endforeach
endforeach
configure_file(input: '../loops/text.in', output: 'profiles.inc', configuration: {'TEXT': profile_texts})

tests = executable(
  'lanewarp-tests',
  'cpp/archives_test.cpp',
  'cpp/awkward_problems.cpp',
  'cpp/back_to_back_test.cpp',
  'cpp/checks_test.cpp',
  'cpp/columns_test.cpp',
  'cpp/core_test.cpp',
  'cpp/energy_test.cpp',
  'cpp/formats_test.cpp',
  'cpp/gpu_checks_test.cpp',
  'cpp/gpu_planning_test.cpp',
  'cpp/gpu_test.cpp',
  'cpp/host_test.cpp',
  'cpp/inputs_test.cpp',
  'cpp/kernels_test.cpp',
  'cpp/large_test.cpp',
  'cpp/loops_test.cpp',
  'cpp/main.cpp',
  'cpp/plan_test.cpp',
  'cpp/profiles.cpp',
  'cpp/profiles_test.cpp',
  'cpp/rounds_test.cpp',
  'cpp/spatter_test.cpp',
  'cpp/tables_test.cpp',
  'cpp/throttling_test.cpp',
  'cpp/user_data_test.cpp',
  'fuzz/read_input.cpp',
  override_options: unity + {'optimization': '0'}, # the kernels under test are in the libraries
  link_whole: emulated_tests,
  dependencies: [harness_with['lanewarp-tests'], gtest, json, libarchive],
  link_language: 'cpp',
  build_rpath: '$ORIGIN/../lib', # for the bundle
)

slowed = executable(
  'lanewarp-slowed',
  'slowed.cpp',
  override_options: {'optimization': '1'},
  dependencies: harness,
  link_language: 'cpp',
  build_rpath: '$ORIGIN/../lib',
)

environment = {
  'LANEWARP_PROGRAM': programs['lanewarp'].full_path(),
  'LANEWARP_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
  'PYTHONPATH': meson.project_source_root() / 'scripts',
}
test('cpp', tests, env: environment, protocol: 'gtest', timeout: 2400, is_parallel: false)

if python.found() and run_command(python, '-c', 'import pytest', check: false).returncode() == 0
  test(
    'python',
    python,
    args: ['-m', 'pytest', '-q', '-rs', '--junit-xml', meson.project_build_root() / 'python.xml'],
    depends: [programs['lanewarp'], programs['lanewarp-examples'], slowed],
    env: environment,
    workdir: meson.project_source_root(),
    timeout: 2400,
    is_parallel: false,
  )
endif

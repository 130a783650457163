common_dependencies = [openmp, fmt, json, hwloc, zlib, icu]
common_settings = {'include_directories': root, 'dependencies': common_dependencies, 'override_options': unity}

common_library = static_library(
  'common',
  module_sources['common'],
  'arguments.cpp',
  'host/arrays.cpp',
  'host/host.cpp',
  'host/memory.cpp',
  'host/system_files.cpp',
  'host/team.cpp',
  'loop/interval.cpp',
  'loop/workload.cpp',
  'text.cpp',
  'workload.cpp',
  'workloads/sums.cpp',
  kwargs: common_settings,
)

input_library = static_library(
  'input',
  'input/binary.cpp',
  'input/bytes.cpp',
  'input/encoding.cpp',
  'input/lines.cpp',
  'input/locality.cpp',
  'input/matrix_market.cpp',
  'input/npy.cpp',
  'input/read.cpp',
  'input/spatter.cpp',
  'input/spatter_pattern.cpp',
  'input/table/cells.cpp',
  'input/table/delimiter.cpp',
  'input/table/doubts.cpp',
  'input/table/layout.cpp',
  'input/table/rows.cpp',
  'input/table/sample.cpp',
  'input/table/table.cpp',
  'input/user_array.cpp',
  'input/values.cpp',
  kwargs: common_settings,
)

common_sources = files(
  'experiments.cpp',
  'formats/binary.cpp',
  'formats/bytes.cpp',
  'formats/cells.cpp',
  'formats/delimiter.cpp',
  'formats/doubts.cpp',
  'formats/layout.cpp',
  'formats/lines.cpp',
  'formats/matrix_market.cpp',
  'formats/npy.cpp',
  'formats/read.cpp',
  'formats/rows.cpp',
  'formats/sample.cpp',
  'formats/spatter.cpp',
  'formats/spatter_pattern.cpp',
  'formats/table.cpp',
  'formats/values.cpp',
  'host.cpp',
  'host_arrays.cpp',
  'host_memory.cpp',
  'locality.cpp',
  'loop/interval.cpp',
  'loop/workload.cpp',
  'sums.cpp',
  'system_files.cpp',
  'team.cpp',
  'text.cpp',
  'user_array.cpp',
  'workload.cpp',
)
foreach module : modules
  common_sources += files(module + '.cpp')
endforeach

common_dependencies = [openmp, fmt, json, hwloc, zlib, iconv]
common_library = static_library('common', common_sources, include_directories: root, dependencies: common_dependencies)

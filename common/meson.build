common_dependencies = [openmp, fmt, json, hwloc, zlib, libarchive, icu, dependency('dl')]
common_settings = {'include_directories': root, 'dependencies': common_dependencies, 'override_options': unity}

is_sanitized_debug = get_option('optimization') == '0' and get_option('b_sanitize') != 'none'
common_library = static_library(
  'common',
  module_sources['common'],
  'arguments.cpp',
  'host/arrays.cpp',
  'host/host.cpp',
  'host/memory.cpp',
  'host/region.cpp',
  'host/system_files.cpp',
  'host/team.cpp',
  'loop/interval.cpp',
  'loop/workload.cpp',
  'text.cpp',
  'workload.cpp',
  'workloads/sums.cpp',
  # Inputs and checks go over every element, which takes minutes if they are sanitized and not optimised.
  kwargs: common_settings + (is_sanitized_debug ? {'override_options': unity + {'optimization': '1'}} : {}),
)

function_library = static_library(
  'function',
  'function/elements.cpp',
  'function/expression.cpp',
  'function/fenced.cpp',
  'function/judge.cpp',
  'function/library.cpp',
  'function/trace.cpp',
  'function/workload.cpp',
  kwargs: common_settings + {'override_options': unity + (get_option('optimization') == '3' ? {'optimization': '2'} : {})},
)

input_library = static_library(
  'input',
  'input/archive/archive.cpp',
  'input/archive/compression.cpp',
  'input/archive/members.cpp',
  'input/archive/unpacker.cpp',
  'input/binary.cpp',
  'input/bytes.cpp',
  'input/encoding.cpp',
  'input/lines.cpp',
  'input/locality.cpp',
  'input/matrix_market.cpp',
  'input/npy.cpp',
  'input/read.cpp',
  'input/scipy_matrix.cpp',
  'input/sparse_matrix.cpp',
  'input/spatter.cpp',
  'input/spatter_indices.cpp',
  'input/spatter_pattern.cpp',
  'input/table/cells.cpp',
  'input/table/column.cpp',
  'input/table/delimiter.cpp',
  'input/table/doubts.cpp',
  'input/table/layout.cpp',
  'input/table/notation.cpp',
  'input/table/rows.cpp',
  'input/table/sample.cpp',
  'input/table/table.cpp',
  'input/user_array.cpp',
  'input/values.cpp',
  kwargs: common_settings,
)

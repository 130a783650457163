// libFuzzer's target for every reader; tools/fuzz.sh builds it. The tests feed it seeded mutations too.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "common/error.hpp"
#include "common/input/read.hpp"

namespace {

/// The first byte chooses the options.
lanewarp::ReadOptions options_of(unsigned bits) {
  lanewarp::ReadOptions options{.all_columns = (bits & 1U) != 0, .most_bytes = std::size_t{1} << 22U};
  options.column = std::array{"", "1", "2", "b"}[(bits >> 1U) % 4];
  if ((bits & 8U) != 0) options.type = lanewarp::Type::f32;
  if ((bits & 16U) != 0) options.decimal = ',';
  if ((bits & 32U) != 0) options.skip_lines = 1;
  if ((bits & 64U) != 0) options.delimiter = ' ';
  options.wrapped = (bits & 128U) != 0;
  return options;
}

}  // namespace

/// A reader may refuse a file, and may do nothing else but read it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const auto file = std::filesystem::temp_directory_path() / ("lanewarp-fuzz-" + std::to_string(getpid()));
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(data + 1), static_cast<std::streamsize>(size - 1));
  try {
    for (const lanewarp::UserArray& array : lanewarp::read_input(file, options_of(data[0])).arrays) {
      if (array.count == 0) std::abort();
      double last = 0;
      array.read({array.count - 1, array.count}, &last);
      if (array.locate) array.locate(array.count - 1);
      if (array.table_size != 0 && (last < 0 || last >= static_cast<double>(array.table_size))) std::abort();
    }
  } catch (const lanewarp::UsageError& error) {
    if (!std::string_view(error.what()).starts_with(file.string())) std::abort();
  }
  std::filesystem::remove(file);
  return 0;
}

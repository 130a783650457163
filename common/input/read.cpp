#include "common/input/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "common/error.hpp"
#include "common/input/binary.hpp"
#include "common/input/matrix_market.hpp"
#include "common/input/npy.hpp"
#include "common/input/spatter.hpp"
#include "common/input/table/table.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t telling_bytes = 4096;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// With --type, any of these would pass for raw values.
void refuse_other_formats(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> signatures{{
      {"PK\3\4", "a zip archive, such as .npz or .xlsx"},
      {"\x89HDF\r\n", "an HDF5 file"},
      {"MATLAB ", "a MATLAB file"},
      {"PAR1", "a Parquet file"},
      {"ARROW1", "an Arrow file"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd"},
      {"\xFD"
       "7zXZ",
       "compressed with xz"},
      {"BZh91AY", "compressed with bzip2"},
      {"SQLite format", "an SQLite database"},
  }};
  for (const auto& [signature, format] : signatures) {
    if (start.starts_with(signature))
      throw UsageError(fmt::format("it is {}; save the array as .npy or CSV, plain or gzipped", format));
  }
}

/// `--type` does not convert a raw file, so it would make other values of these.
void require_type_of_name(std::string_view extension, const ReadOptions& options) {
  if (!is_one_of(extension, {".f32", ".f64", ".i32"}) || !options.raw_type.empty() || !options.type) return;
  const std::string_view named = extension.substr(1);
  if (named == name_of(*options.type)) return;
  throw UsageError(
      fmt::format("its name says {0}, but it would be read as {1}; say which it holds with --raw-type {0} or "
                  "--raw-type {1}",
                  named, name_of(*options.type)));
}

bool starts_as_json(std::string_view start) {
  if (start.starts_with('[')) start = trim(start.substr(1));
  return start.starts_with('{') || start.starts_with("//") || start.starts_with("/*");
}

/// The content decides, and the name only where the content cannot.
InputFile read_by_format(const std::filesystem::path& file, const ReadOptions& options) {
  const std::filesystem::path name = lower_case(file.filename().string());
  const bool named_gzip = name.extension() == ".gz";
  const std::string extension = (named_gzip ? name.stem() : name).extension().string();
  const bool named_raw = is_one_of(extension, {".bin", ".raw", ".f32", ".f64", ".i32"});

  Bytes bytes(file, named_gzip || !named_raw);
  const std::string start(bytes.peek(telling_bytes));
  if (start.empty()) throw UsageError("the file is empty");
  if (start.starts_with(npy_signature) || extension == ".npy") return read_npy(bytes, options);
  const char* const encoding = charset_of(bytes.peek(charset_sample_bytes));
  const bool is_binary = !is_text(start, encoding);
  if (is_binary) refuse_other_formats(start);
  const bool named_text = is_one_of(extension, {".csv", ".tsv", ".txt", ".mtx", ".json"});
  if (named_text && is_binary)
    throw UsageError("it holds binary data, not text; raw values need the extension .bin");
  if (named_raw || is_binary || (!named_text && !options.raw_type.empty())) {
    require_type_of_name(extension, options);
    return read_raw(bytes, options);
  }

  Lines lines(std::move(bytes), encoding);
  const std::string text = lower_case(trim(lines.peek(telling_bytes)));
  if (text.starts_with("%%matrixmarket") || text.starts_with("%matrixmarket") || extension == ".mtx")
    return read_matrix_market(lines, options);
  if (extension == ".json" || (extension != ".csv" && starts_as_json(text)))
    return parse_spatter(lines.rest(max_spatter_bytes), file.filename().string());
  return read_table(lines, options);
}

}  // namespace

InputFile read_input(const std::filesystem::path& file, const ReadOptions& options) {
  try {
    InputFile input = read_by_format(file, options);
    for (UserArray& array : input.arrays) array.file = file.string();
    for (std::string& note : input.notes) note = fmt::format("{}: {}", file.filename().string(), note);
    return input;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw UsageError(fmt::format("{}: too large for the memory that this process may have", file.string()));
  }
}

}  // namespace lanewarp

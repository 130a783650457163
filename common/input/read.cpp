#include "common/input/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "common/error.hpp"
#include "common/input/archive/compression.hpp"
#include "common/input/archive/members.hpp"
#include "common/input/binary.hpp"
#include "common/input/matrix_market.hpp"
#include "common/input/npy.hpp"
#include "common/input/spatter.hpp"
#include "common/input/table/table.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t telling_bytes = 4096;

/// A compressed file in a compressed archive is packed three times.
constexpr int max_nesting = 4;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// With --type, any of these would pass for raw values.
void refuse_other_formats(std::string_view start) {
  constexpr std::string_view through_python =
      "that comes in through Python: read it there, and call lanewarp.measure(workload=..., inputs={\"x\": "
      "array})";
  constexpr std::string_view as_csv = "save the table as CSV";
  constexpr std::string_view unpack = "unpack it, or use gzip, bzip2, xz, zstd, zip or tar";
  constexpr std::array<std::array<std::string_view, 3>, 12> formats{{
      {"\x89HDF\r\n", "an HDF5 file", through_python},
      {"PAR1", "a Parquet file", through_python},
      {"ARROW1", "an Arrow file", through_python},
      {"MATLAB ", "a MATLAB file", through_python},
      {"CDF\1", "a NetCDF file", through_python},
      {"CDF\2", "a NetCDF file", through_python},
      {"SQLite format", "an SQLite database", as_csv},
      {"\xD0\xCF\x11\xE0", "an Excel workbook", as_csv},
      {"7z\xBC\xAF", "a 7-Zip archive", unpack},
      {"Rar!\x1A", "a RAR archive", unpack},
      {"\x04\x22\x4D\x18", "compressed with LZ4", unpack},
      {"LZIP\1", "compressed with lzip", unpack},
  }};
  for (const auto& [signature, format, cure] : formats) {
    if (start.starts_with(signature)) throw UsageError(fmt::format("it is {}; {}", format, cure));
  }
}

/// `--type` does not convert a raw file, so it would make other values of these.
void require_type_of_name(std::string_view extension, const ReadOptions& options) {
  if (!is_one_of(extension, {".f32", ".f64", ".i32", ".i64", ".f16", ".u8"}) || !options.raw_type.empty() ||
      !options.type)
    return;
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

bool names_a_compression(std::string_view extension) {
  return is_one_of(extension, {".gz", ".bz2", ".xz", ".zst", ".zstd", ".tgz", ".tbz2", ".txz", ".tzst"});
}

/// The content decides, and the name only where the content cannot. `depth` counts the compressions and
/// archives that these bytes were in.
InputFile read_by_format(Bytes bytes, std::filesystem::path name, const ReadOptions& options, int depth = 0) {
  if (depth > max_nesting) throw UsageError(fmt::format("it is packed more than {} times over", max_nesting));
  name = lower_case(name.filename().string());
  const bool named_compressed = names_a_compression(name.extension().string());
  if (named_compressed) name = name.stem();
  const std::string extension = name.extension().string();
  const bool named_raw = is_one_of(extension, {".bin", ".raw", ".f32", ".f64", ".i32"});

  const std::string start(bytes.peek(telling_bytes));
  if (start.empty()) throw UsageError("the file is empty");
  // gzip's signature is so short that raw values may start with it.
  const std::optional<Compression> compression = compression_of(start);
  if (compression && (compression != Compression::gzip || named_compressed || !named_raw))
    return read_by_format(decompressed(std::move(bytes), *compression), name, options, depth + 1);
  if (start.starts_with(npy_signature)) return read_npy(bytes, options);
  if (is_archive(start) || (extension == ".tar" && start.find('\0') != start.npos)) {
    const auto read_member = [depth](Bytes member, const std::string& path, const ReadOptions& inner) {
      return read_by_format(std::move(member), path, inner, depth + 1);
    };
    return read_archive(Archive(std::move(bytes), options.most_bytes), options, read_member);
  }
  if (extension == ".npy") return read_npy(bytes, options);

  const char* const encoding = charset_of(bytes.peek(charset_sample_bytes));
  const bool is_binary = !is_text(start, encoding);
  if (is_binary) refuse_other_formats(start);
  if ((is_binary && named_compressed) || is_one_of(extension, {".npz", ".zip"}))
    throw UsageError("it does not start as its extension says, so it is damaged or misnamed");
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
    return parse_spatter(lines.rest(max_spatter_bytes), options);
  return read_table(lines, options);
}

}  // namespace

std::string ReadOptions::role_named(std::string_view name) const {
  auto found = std::ranges::find(roles, name);
  if (found == roles.end()) found = std::ranges::find(roles, lower_case(name));
  return found == roles.end() ? "" : *found;
}

InputFile read_input(const std::filesystem::path& file, const ReadOptions& options) {
  try {
    InputFile input = read_by_format(Bytes::of_file(file), file, options);
    for (UserArray& array : input.arrays) array.file = file.string();
    for (Omission& omission : input.omitted)
      omission.name = fmt::format("{}:{}", printable(file.filename().string()), omission.name);
    for (std::string& note : input.notes) note = fmt::format("{}: {}", file.filename().string(), note);
    return input;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw UsageError(fmt::format("{}: too large for the memory that this process may have", file.string()));
  }
}

}  // namespace lanewarp

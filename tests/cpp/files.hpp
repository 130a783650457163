// Reading a file's content as the program would.
#pragma once

#include <cstdlib>

#include "common/input/read.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {

using Values = std::vector<double>;

/// Where real inputs of that kind lie, if they are on this machine.
inline std::filesystem::path real_inputs(const char* kind) {
  const char* data = std::getenv("LANEWARP_DATA");
  return std::filesystem::path(data != nullptr ? data : "") / kind;
}

inline std::string in_utf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

inline InputFile read_content(std::string_view content, const ReadOptions& options = {},
                              const std::string& name = "data") {
  const TemporaryFolder folder;
  return read_input(folder.write(name, content), options);
}

inline Values values_of(const UserArray& array) {
  Values values(array.count);
  array.read({0, array.count}, values.data());
  return values;
}

inline Values values_in(std::string_view content, const ReadOptions& options = {}) {
  return values_of(read_content(content, options).arrays.at(0));
}

inline std::string refusal_for(std::string_view content, const ReadOptions& options = {},
                               const std::string& name = "data") {
  return refusal_of([&] { read_content(content, options, name); });
}

}  // namespace lanewarp::test

// From a file's bytes to UTF-8, by ICU.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace lanewarp {

inline constexpr std::size_t charset_sample_bytes = std::size_t{1} << 16U;

/// Of a file that starts so: UTF-8, UTF-16 in either byte order, or Windows-1252, as spreadsheets save.
const char* charset_of(std::string_view start);

class Decoder {
 public:
  explicit Decoder(const char* encoding);

  /// The text of the file's next piece; an empty piece ends the file. Throws UsageError for damaged text.
  std::string operator()(std::string piece);

 private:
  std::shared_ptr<UConverter> converter_;
};

}  // namespace lanewarp

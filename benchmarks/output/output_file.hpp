#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace lanewarp {

/// A file that is saved again and again with a growing middle. Each save is whole or not at all: it goes to a
/// temporary file, which is then renamed. A name that ends in `.gz` is gzipped.
class OutputFile {
 public:
  /// Throws UsageError if it cannot be written, or while another run writes it. Makes its folder, and
  /// leaves an existing file as it is.
  explicit OutputFile(const std::filesystem::path& path);

  /// Saves `head`, all that was ever appended, and `tail`.
  void save_so_far(std::string_view head, std::string_view appended, std::string_view tail);

  void save_finally(std::string_view text);

 private:
  std::string encoded(std::string_view text) const;
  std::filesystem::path temporary() const;
  void replace(std::initializer_list<std::string_view> parts, bool durably) const;

  std::filesystem::path path_;
  bool gzipped_;
  bool is_stream_;  ///< a pipe or a device, which is written once and never renamed over
  std::shared_ptr<void> lock_;
  std::string middle_;  ///< encoded, so that each piece is compressed once; gzip members may be concatenated
};

}  // namespace lanewarp

#include "common/input/bytes.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/error.hpp"

namespace lanewarp {
namespace {

std::size_t fetch_plain(std::FILE* file, std::span<char> into) {
  const std::size_t count = std::fread(into.data(), 1, into.size(), file);
  if (std::ferror(file) != 0) throw UsageError(std::strerror(errno));
  return count;
}

std::size_t fetch_gzip(gzFile file, std::span<char> into) {
  const std::size_t count = gzfread(into.data(), 1, into.size(), file);
  int status = Z_OK;
  gzerror(file, &status);
  if (status == Z_ERRNO) throw UsageError(std::strerror(errno));
  if (status != Z_OK) throw UsageError("the gzip data is truncated or damaged");
  return count;
}

}  // namespace

Bytes::Bytes(const std::filesystem::path& file, bool may_be_gzip) {
  std::error_code unknown;
  if (std::filesystem::is_directory(file, unknown)) throw UsageError(std::strerror(EISDIR));
  if (may_be_gzip) {
    gzFile opened = gzopen(file.c_str(), "rb");
    if (opened == nullptr) throw UsageError(std::strerror(errno));
    fetch_ = [in = std::shared_ptr<gzFile_s>(opened, gzclose)](auto into) {
      return fetch_gzip(in.get(), into);
    };
    gzbuffer(opened, 1U << 17U);
    if (gzdirect(opened) == 0) return;
  } else {
    std::FILE* opened = std::fopen(file.c_str(), "rb");
    if (opened == nullptr) throw UsageError(std::strerror(errno));
    fetch_ = [in = std::shared_ptr<std::FILE>(opened, std::fclose)](auto into) {
      return fetch_plain(in.get(), into);
    };
  }
  if (const std::size_t size = std::filesystem::file_size(file, unknown); !unknown) left_ = size;
}

Bytes::Bytes(std::string content) : ahead_(std::move(content)), left_(ahead_.size()) {}

std::string_view Bytes::peek(std::size_t count) {
  if (const std::size_t held = ahead_.size(); held < count && fetch_) {
    ahead_.resize(count);
    ahead_.resize(held + fetch_(std::span(ahead_).subspan(held)));
  }
  return std::string_view(ahead_).substr(0, count);
}

std::size_t Bytes::read(std::span<char> into) {
  std::size_t count = ahead_.copy(into.data(), into.size());
  ahead_.erase(0, count);
  if (count < into.size() && fetch_) count += fetch_(into.subspan(count));
  if (left_) *left_ -= std::min(*left_, count);
  return count;
}

}  // namespace lanewarp

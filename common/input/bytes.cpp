#include "common/input/bytes.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/error.hpp"

namespace lanewarp {

Bytes::Bytes(std::string content) : origin_{.size = content.size()} {
  origin_.fetch = [content = std::move(content), done = std::size_t{0}](std::span<char> into) mutable {
    const std::size_t count = content.copy(into.data(), into.size(), done);
    done += count;
    return count;
  };
}

Bytes Bytes::of_file(const std::filesystem::path& file) {
  std::FILE* opened = std::fopen(file.c_str(), "rb");
  if (opened == nullptr) throw UsageError(std::strerror(errno));
  Origin origin{.fetch = [in = std::shared_ptr<std::FILE>(opened, std::fclose)](std::span<char> into) {
    const std::size_t count = std::fread(into.data(), 1, into.size(), in.get());
    if (std::ferror(in.get()) != 0) throw UsageError(std::strerror(errno));
    return count;
  }};
  std::error_code not_regular;
  if (const std::size_t size = std::filesystem::file_size(file, not_regular); !not_regular) {
    origin.size = size;
    origin.reopen = [file] { return of_file(file); };
    origin.file = file;
  }
  return Bytes(std::move(origin));
}

std::string_view Bytes::peek(std::size_t count) {
  if (const std::size_t held = ahead_.size(); held < count) {
    ahead_.resize(count);
    ahead_.resize(held + origin_.fetch(std::span(ahead_).subspan(held)));
  }
  return std::string_view(ahead_).substr(0, count);
}

std::size_t Bytes::read(std::span<char> into) {
  std::size_t count = ahead_.copy(into.data(), into.size());
  ahead_.erase(0, count);
  if (count < into.size()) count += origin_.fetch(into.subspan(count));
  position_ += count;
  return count;
}

void Bytes::drain() {
  std::string piece(std::size_t{1} << 16U, '\0');
  while (read(piece) > 0) {
  }
}

std::optional<std::size_t> Bytes::left() const {
  if (!origin_.size) return std::nullopt;
  return *origin_.size - std::min(*origin_.size, position_);
}

std::optional<double> Bytes::share_read() const {
  if (origin_.size > 0) return static_cast<double>(position_) / static_cast<double>(*origin_.size);
  return origin_.share_read ? origin_.share_read() : std::nullopt;
}

}  // namespace lanewarp

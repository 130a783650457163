#include "common/input/archive/unpacker.hpp"

#include <fmt/format.h>

#include <clocale>

#include "common/error.hpp"

namespace lanewarp {

void refuse_as_damaged(std::string_view kind) {
  throw UsageError(fmt::format("the {} data is truncated or damaged", kind));
}

Unpacker::Unpacker(std::string_view kind, std::initializer_list<int (*)(archive*)> supports) : kind_(kind) {
  if (!handle_) throw std::bad_alloc();
  for (const auto support : supports) support(handle());
}

void Unpacker::require(bool is_sound) const {
  if (failure_) std::rethrow_exception(failure_);
  if (is_sound) return;
  const char* const cause = archive_error_string(handle());
  if (cause == nullptr) refuse_as_damaged(kind_);
  throw UsageError(fmt::format("the {} data is truncated or damaged, or cannot be read ({})", kind_,
                               std::string_view(cause).substr(0, std::string_view(cause).find('\n'))));
}

void Unpacker::open_stream(Bytes bytes) {
  stream_ = std::move(bytes);
  piece_.resize(packed_piece_bytes);
  const auto fetch = [](archive* /*handle*/, void* data, const void** piece) -> la_ssize_t {
    auto& self = *static_cast<Unpacker*>(data);
    try {
      *piece = self.piece_.data();
      return static_cast<la_ssize_t>(self.stream_->read(self.piece_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  require(archive_read_open(handle(), this, nullptr, fetch, nullptr) == ARCHIVE_OK);
}

void Unpacker::open_file(const std::filesystem::path& file) {
  require(archive_read_open_filename(handle(), file.c_str(), std::size_t{1} << 16U) == ARCHIVE_OK);
}

void Unpacker::open_memory(std::shared_ptr<const std::string> content) {
  content_ = std::move(content);
  require(archive_read_open_memory(handle(), content_->data(), content_->size()) == ARCHIVE_OK);
}

archive_entry* Unpacker::next() {
  // Names are converted to the thread's locale, and the program's has only ASCII.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);  // NOLINT(misc-misplaced-const)
  auto* const before = uselocale(utf8);
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle(), &entry);
  uselocale(before);
  require(status == ARCHIVE_OK || status == ARCHIVE_EOF);
  return status == ARCHIVE_OK ? entry : nullptr;
}

std::size_t Unpacker::read(std::span<char> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const la_ssize_t count = archive_read_data(handle(), into.data() + done, into.size() - done);
    require(count >= 0);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

}  // namespace lanewarp

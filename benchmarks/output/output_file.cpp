#include "benchmarks/output/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "common/error.hpp"

namespace lanewarp {
namespace {

namespace fs = std::filesystem;

std::string gzip(std::string_view text) {
  constexpr int gzip_window = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::runtime_error("zlib cannot start");
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END || stream.total_in != text.size())
    throw std::runtime_error("zlib cannot compress the result");
  return packed;
}

/// 0, or the error number.
int write_file(const fs::path& path, std::initializer_list<std::string_view> parts, bool durably) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "wb"), close);
  if (!file) return errno;
  for (const std::string_view part : parts) {
    if (std::fwrite(std::to_address(part.begin()), 1, part.size(), file.get()) != part.size()) return errno;
  }
  return std::fflush(file.get()) != 0 || (durably && fsync(fileno(file.get())) != 0) ? errno : 0;
}

std::size_t hash_of_name(const fs::path& path) {
  return std::hash<std::string>{}(path.filename().string()) >> 2U;
}

std::string temporary_prefix(const fs::path& path) {
  return fmt::format(".lanewarp-{:x}-", hash_of_name(path));
}

/// Each save replaces the file, and a lock file would outlast a kill. So the lock is on the folder, at the
/// byte that the file's name hashes to, and goes with the process. A folder takes only shared locks, so a run
/// takes one and then looks for another's. On a file system without locks there is none.
std::shared_ptr<void> lock_name(const fs::path& path) {
  const int folder = open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return nullptr;
  std::shared_ptr<void> held(nullptr, [folder](void*) { close(folder); });
  struct flock lock{
      .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(hash_of_name(path)), .l_len = 1};
  if (fcntl(folder, F_OFD_SETLK, &lock) != 0) return nullptr;
  lock.l_type = F_WRLCK;
  if (fcntl(folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
    throw UsageError(fmt::format("--out: another run is writing {}", path.string()));
  return held;
}

/// Of runs that were killed in the middle of a save.
void remove_temporaries(const fs::path& path) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix(path))) fs::remove(entry, ignored);
  }
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path), gzipped_(path.extension() == ".gz") {
  const auto refuse = [&](int error) {
    return UsageError(fmt::format("--out: cannot write {}: {}", path.string(), std::strerror(error)));
  };
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status) || !path.has_filename()) throw refuse(EISDIR);
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw refuse(errno);
  is_stream_ = fs::is_other(status);
  if (is_stream_) return;
  if (fs::exists(status)) path_ = fs::canonical(path);  // a link stays a link
  if (!path_.has_parent_path()) path_ = "." / path_;
  if (std::error_code error; !fs::create_directories(path_.parent_path(), error) && error)
    throw refuse(error.value());
  lock_ = lock_name(path_);
  remove_temporaries(path_);
  const int error = write_file(temporary(), {"{}"}, false);
  fs::remove(temporary(), ignored);
  if (error != 0) throw refuse(error);
}

std::string OutputFile::encoded(std::string_view text) const {
  return gzipped_ ? gzip(text) : std::string(text);
}

fs::path OutputFile::temporary() const {
  return path_.parent_path() / fmt::format("{}{}.tmp", temporary_prefix(path_), getpid());
}

void OutputFile::replace(std::initializer_list<std::string_view> parts, bool durably) const {
  int error = is_stream_ ? write_file(path_, parts, false) : write_file(temporary(), parts, durably);
  if (error == 0 && !is_stream_ && std::rename(temporary().c_str(), path_.c_str()) != 0) error = errno;
  if (error == 0) return;
  std::error_code ignored;
  if (!is_stream_) fs::remove(temporary(), ignored);
  throw std::runtime_error(fmt::format("cannot write {}: {}; it holds what was saved before", path_.string(),
                                       std::strerror(error)));
}

void OutputFile::save_so_far(std::string_view head, std::string_view appended, std::string_view tail) {
  if (is_stream_) return;
  middle_ += encoded(appended);
  replace({encoded(head), middle_, encoded(tail)}, false);
}

void OutputFile::save_finally(std::string_view text) { replace({encoded(text)}, true); }

}  // namespace lanewarp

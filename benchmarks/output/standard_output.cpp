#include "benchmarks/output/standard_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace lanewarp {
namespace {

void require_written(bool is_written) {
  if (!is_written)
    throw std::runtime_error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

}  // namespace

void write_out(std::string_view text) {
  const std::size_t written = std::fwrite(std::to_address(text.begin()), 1, text.size(), stdout);
  require_written(written == text.size() && std::ferror(stdout) == 0);
}

void flush_out() { require_written(std::fflush(stdout) == 0); }

void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace lanewarp

#include "benchmarks/output/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr double terminal_interval = 0.2;
constexpr double plain_interval = 5;

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

void print_error(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

void say(std::string_view message) { print_error(fmt::format("lanewarp: {}\n", printable(message))); }

void say_left_out(const Omission& omission) {
  say(fmt::format("left out {}: {}", omission.name, omission.reason));
}

Progress::Progress(std::size_t total) : total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::begin(std::size_t done, std::string doing, double seconds_left) {
  done_ = done;
  doing_ = std::move(doing);
  expected_end_ = clock_.seconds() + seconds_left;
  refresh();
}

void Progress::refresh() {
  const double now = clock_.seconds();
  if (now < next_print_ && (showing_ || !on_terminal_)) return;
  next_print_ = now + (on_terminal_ ? terminal_interval : plain_interval);
  const std::string line = printable(fmt::format("[{}/{}] about {:.0f} s left: {}", done_, total_,
                                                 std::ceil(std::max(1.0, expected_end_ - now)), doing_));
  print_error(on_terminal_ ? "\r\x1b[K" + line.substr(0, terminal_columns() - 1) : line + "\n");
  showing_ = on_terminal_;
}

void Progress::clear() {
  if (showing_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  showing_ = false;
}

}  // namespace lanewarp

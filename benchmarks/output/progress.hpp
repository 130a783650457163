// The program's own messages, on standard error.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/host/clock.hpp"
#include "common/input/source.hpp"

namespace lanewarp {

/// One line that starts with the program's name.
void say(std::string_view message);
void say_left_out(const Omission& omission);

/// On a terminal one line that rewrites itself; elsewhere a plain line every few seconds.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void begin(std::size_t done, std::string doing, double seconds_left);

  /// Cheap enough to call between any two samples.
  void refresh();

  /// Makes room for other output.
  void clear();

 private:
  std::size_t total_;
  bool on_terminal_;
  Clock clock_;
  std::size_t done_ = 0;
  std::string doing_;
  double expected_end_ = 0;
  double next_print_ = 0;
  bool showing_ = false;
};

}  // namespace lanewarp

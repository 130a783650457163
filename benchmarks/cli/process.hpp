// The process itself: its signals, its OpenMP settings, and handing over to Python or to `try`.
#pragma once

#include <array>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace lanewarp {

inline constexpr std::array<std::string_view, 7> python_commands{"report",  "plot",   "table",  "claims",
                                                                 "targets", "advise", "compare"};

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// From now on the first SIGINT, SIGTERM or SIGHUP only makes `stop_if_interrupted` throw; a second one
/// kills.
void catch_interrupts();
void stop_if_interrupted();

/// A kernel's call, or a check, cannot be interrupted and may take long. So a second after the signal, if
/// this still lives, a thread of its own calls `last_words` and ends the process.
class Deadline {
 public:
  explicit Deadline(std::function<void()> last_words);

 private:
  std::jthread watcher_;
};

/// While it lives, standard output goes nowhere. A user's function may print, and is called many times.
class DiscardedOutput {
 public:
  DiscardedOutput();
  DiscardedOutput(const DiscardedOutput&) = delete;
  DiscardedOutput& operator=(const DiscardedOutput&) = delete;
  ~DiscardedOutput();

 private:
  int saved_;
};

/// OpenMP reads its settings before `main`. If they are not ours (waiting threads spin, and the runtime pins
/// none), this sets them and starts the program again; otherwise it returns.
void restart_unless_openmp_is_set(const std::vector<std::string>& arguments, bool timing);

/// Becomes `python -m lanewarp ARGUMENTS`.
[[noreturn]] void hand_over_to_python(const std::vector<std::string>& arguments);

/// Becomes the script that compiles a user's code and then starts this program again with it.
[[noreturn]] void hand_over_to_try(const std::vector<std::string>& arguments);

}  // namespace lanewarp

#include "benchmarks/cli/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "benchmarks/output/build_info.hpp"
#include "benchmarks/output/progress.hpp"
#include "common/host/clock.hpp"

namespace lanewarp {
namespace {

namespace fs = std::filesystem;

std::atomic<int> caught_signal = 0;  // NOLINT(*-non-const-global-variables): all that a handler may touch

/// Posted by the handler, and when the deadline is no longer needed.
sem_t wake_up;  // NOLINT(*-non-const-global-variables)

void note_signal(int signal) {
  caught_signal = signal;
  sem_post(&wake_up);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[noreturn]] void become(std::vector<std::string> words, const std::vector<std::string>& arguments) {
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  setenv("LANEWARP_COMMAND", program_invocation_name, 0);  // for the commands that Python suggests
  execvp(pointers.front(), pointers.data());
  throw std::runtime_error(fmt::format("cannot run {}: {}", words.front(), std::strerror(errno)));
}

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

/// A runtime that binds threads has already narrowed this one's mask to its first place.
void widen_mask_to_all_places() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    for (const int processor : processors) CPU_SET(processor, &mask);
  }
  if (CPU_COUNT(&mask) > 0) sched_setaffinity(0, sizeof(mask), &mask);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // nohup stays
  }
}

void stop_if_interrupted() {
  if (caught_signal != 0) throw Interrupted(caught_signal);
}

Deadline::Deadline(std::function<void()> last_words) {
  sem_init(&wake_up, 0, 0);
  // It sleeps until the signal, so that it disturbs no measurement.
  watcher_ = std::jthread([last_words = std::move(last_words)](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [] { sem_post(&wake_up); });
    while (caught_signal == 0 && !stop.stop_requested()) sem_wait(&wake_up);
    for (const Clock clock; !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (clock.seconds() < 1) continue;
      try {
        last_words();
      } catch (const std::exception& error) {
        say(error.what());
      }
      static_cast<void>(std::fflush(nullptr));
      std::_Exit(128 + caught_signal);
    }
  });
}

DiscardedOutput::DiscardedOutput() : saved_(dup(STDOUT_FILENO)) {
  static_cast<void>(std::fflush(stdout));
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
}

DiscardedOutput::~DiscardedOutput() {
  static_cast<void>(std::fflush(stdout));
  dup2(saved_, STDOUT_FILENO);
  close(saved_);
}

void restart_unless_openmp_is_set(const std::vector<std::string>& arguments, bool timing) {
  bool differs = timing && variable("OMP_WAIT_POLICY") != "active";
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "GOMP_SPINCOUNT"}) {
    differs = differs || std::getenv(name) != nullptr;
    unsetenv(name);
  }
  if (!differs) return;
  setenv("OMP_WAIT_POLICY", "active", 1);
  widen_mask_to_all_places();
  become({this_program().string()}, arguments);
}

void hand_over_to_python(const std::vector<std::string>& arguments) {
  const fs::path installed = this_program().parent_path().parent_path() / "share/lanewarp/python";
  const std::string package = fs::exists(installed) ? installed.string() : build_info().scripts;
  const std::string others = variable("PYTHONPATH");
  setenv("PYTHONPATH", (others.empty() ? package : package + ":" + others).c_str(), 1);

  std::string python = variable("LANEWARP_PYTHON");
  const fs::path own = this_program().parent_path().parent_path() / "python/bin/python3";  // an install's
  if (python.empty() && fs::exists(own)) {
    python = own.string();
    setenv("PYTHONNOUSERSITE", "1", 1);
    unsetenv("PYTHONHOME");
  }
  if (python.empty())
    python = access(build_info().python.c_str(), X_OK) == 0 ? build_info().python : "python3";
  // -P: a folder named lanewarp where the user stands must not shadow the package.
  become({python, "-P", "-m", "lanewarp"}, arguments);
}

void hand_over_to_try(const std::vector<std::string>& arguments) {
  const fs::path installed = this_program().parent_path().parent_path() / "share/lanewarp";
  const fs::path root = fs::exists(installed) ? installed : fs::path(build_info().scripts).parent_path();
  become({"bash", (root / "tools/try.sh").string(), this_program().string()}, arguments);
}

}  // namespace lanewarp

#include "common/function/fenced.hpp"

#include <execinfo.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>

#include "common/host/memory.hpp"
#include "common/host/team.hpp"

namespace lanewarp::function {
namespace {

/// Code may rely on it, as `omp simd aligned` does.
constexpr std::size_t alignment = 64;

constexpr std::array guarded_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM};

/// What the handler leaves for the guarded thread.
struct Caught {
  sigjmp_buf resume;
  pthread_t thread;
  const std::byte* address;
  std::array<void*, 32> frames;
  int depth;
};

Caught caught;  // NOLINT(*-non-const-global-variables): all that a handler may touch

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (pthread_equal(pthread_self(), caught.thread) == 0) {
    if (signal == SIGALRM) {
      pthread_kill(caught.thread, signal);
    } else {
      static_cast<void>(std::signal(signal, SIG_DFL));
    }
    return;
  }
  caught.address = static_cast<const std::byte*>(info->si_addr);
  caught.depth = backtrace(caught.frames.data(), static_cast<int>(caught.frames.size()));
  siglongjmp(caught.resume, signal);
}

/// Catches the signals on a stack of its own, since the crash may be a stack overflow.
class Handlers {
 public:
  explicit Handlers(unsigned seconds) {
    caught.thread = pthread_self();
    backtrace(caught.frames.data(), 1);  // its first call loads a library, which a handler must not
    const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    sigaltstack(&stack, &former_stack_);
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t k = 0; k < guarded_signals.size(); ++k)
      sigaction(guarded_signals[k], &action, &former_[k]);
    std::fegetenv(&floating_point_);
    alarm(seconds);
  }

  Handlers(const Handlers&) = delete;
  Handlers& operator=(const Handlers&) = delete;

  ~Handlers() {
    alarm(0);
    for (std::size_t k = 0; k < guarded_signals.size(); ++k)
      sigaction(guarded_signals[k], &former_[k], nullptr);
    sigaltstack(&former_stack_, nullptr);
    std::feupdateenv(&floating_point_);
  }

 private:
  std::vector<std::byte> stack_ = std::vector<std::byte>(std::size_t{256} << 10U);
  stack_t former_stack_{};
  std::array<struct sigaction, guarded_signals.size()> former_{};
  std::fenv_t floating_point_{};
};

std::vector<std::pair<Entry, std::string>>& blamed() {
  static std::vector<std::pair<Entry, std::string>> variants;
  return variants;
}

/// A crash elsewhere takes its course, since the handler is reset on entry.
void on_crash(int signal) {
  std::array<void*, 32> frames{};
  const int depth = backtrace(frames.data(), static_cast<int>(frames.size()));
  for (const auto& [entry, message] : blamed()) {
    const auto is_inside = [&entry](const void* frame) { return offset_beside(entry, frame) != 0; };
    if (std::none_of(frames.begin(), frames.begin() + depth, is_inside)) continue;
    dprintf(STDERR_FILENO, "%s: %s\n", message.c_str(), strsignal(signal));
    _exit(2);
  }
  static_cast<void>(raise(signal));
}

std::string cause_of(int signal, const Arguments& args, unsigned seconds) {
  if (signal == SIGALRM) return fmt::format("did not return within {} s; is there an endless loop?", seconds);
  if (signal == SIGFPE) return "crashed: it divided an integer by zero; --values and --set choose its inputs";
  if (signal == SIGABRT) return "ended the program, by exit, abort or a failed assertion";
  for (const ArrayArgument& array : args.arrays) {
    const auto begin = reinterpret_cast<std::uintptr_t>(array.data);
    const auto address = reinterpret_cast<std::uintptr_t>(caught.address);
    if (address + margin_bytes >= begin && address < begin + array.bytes().size() + margin_bytes) {
      return fmt::format(
          "reaches {} the array {}; --length {}=EXPR sets its length, and --values the range of an index",
          address < begin ? "before" : "past", array.role, array.role);
    }
  }
  return fmt::format("crashed: {}", strsignal(signal));
}

}  // namespace

FencedArrays::FencedArrays(const Description& function, const Arguments& original, Margins margins)
    : arguments_(original) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
  for (ArrayArgument& array : arguments_.arrays) {
    const int blank = function.arrays[mappings_.size()].starts_at_zero ? 0 : poison_byte;
    const std::span<const std::byte> from = array.bytes();
    const std::size_t inner = round_up(from.size(), page);
    const std::size_t whole = inner + (2 * margin_bytes);
    void* const mapping = mmap(nullptr, whole, margins == Margins::open ? PROT_READ | PROT_WRITE : PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    mappings_.emplace_back(mapping, [whole](void* address) { munmap(address, whole); });
    std::byte* const pages = static_cast<std::byte*>(mapping) + margin_bytes;
    if (mprotect(pages, inner, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    madvise(pages, inner, MADV_HUGEPAGE);
    std::byte* const to = pages + inner - round_up(from.size(), alignment);
    team::for_blocks(from.size(), [&](Range block) {
      if (array.access == Access::out) {
        std::memset(to + block.begin, blank, block.size());
      } else {
        std::memcpy(to + block.begin, from.data() + block.begin, block.size());
      }
    });
    array.data = to;
  }
}

void FencedArrays::keep_outputs() {
  for (std::size_t k = 0; k < mappings_.size(); ++k) {
    if (arguments_.arrays[k].access != Access::in) continue;
    mappings_[k].reset();
    arguments_.arrays[k].data = nullptr;
  }
}

void blame_crashes(Entry entry, std::string_view variant) {
  blamed().emplace_back(entry, fmt::format("lanewarp: your code crashed in the variant {}", variant));
  backtrace(caught.frames.data(), 1);
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

void call_guarded(Entry entry, const Arguments& args, const std::string& subject, unsigned seconds) {
  const Call call(entry, args);
  const Handlers handlers(seconds);
  // NOLINTNEXTLINE(*-err52-cpp,*-setjmp-longjmp): no exception can leave a signal handler
  if (const int signal = sigsetjmp(caught.resume, 1); signal != 0) {
    std::uintptr_t offset = 0;
    for (int k = 0; k < caught.depth && offset == 0; ++k) offset = offset_beside(entry, caught.frames[k]);
    // A frame above the faulting one holds the address after its call.
    throw Crash(fmt::format("{} {}", subject, cause_of(signal, args, seconds)),
                offset - (offset != 0 && signal == SIGABRT ? 1 : 0));
  }
  try {
    call();
  } catch (const ArgumentError& error) {
    throw Crash(fmt::format("{} failed: {}", subject, error.what()), 0);
  }
}

}  // namespace lanewarp::function

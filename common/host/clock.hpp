#pragma once

#include <chrono>
#include <thread>

namespace lanewarp {

/// Host wall time since it was made.
class Clock {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

template <class Work>
double seconds_of(Work&& work) {
  const Clock clock;
  work();
  return clock.seconds();
}

}  // namespace lanewarp

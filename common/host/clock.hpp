#pragma once

#include <chrono>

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

template <class Work>
double seconds_of(Work&& work) {
  const Clock clock;
  work();
  return clock.seconds();
}

}  // namespace lanewarp

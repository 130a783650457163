// A GPU whose clock and energy counter a test sets. It runs kernels only if it is given a real one.
#pragma once

#include "gpu/gpu.hpp"

namespace lanewarp::test {

struct StandInGpu final : gpu::Gpu {
  gpu::Device described;
  std::shared_ptr<gpu::Gpu> real;
  std::function<std::optional<gpu::Clocks>()> on_clocks = [] { return std::nullopt; };
  std::function<std::optional<double>()> on_joules = [] { return std::nullopt; };
  std::function<void()> on_load = [] {};

  const gpu::Device& device() const override { return described; }
  std::optional<gpu::Clocks> clocks() const override { return on_clocks(); }
  std::optional<double> joules() const override { return on_joules(); }
  void flush() override { on_load(); }
  std::vector<std::string> warnings() const override { return {}; }

  std::size_t available_bytes() const override { return real->available_bytes(); }
  std::unique_ptr<gpu::DeviceArrays> allocate(const Problem& problem) override {
    return real->allocate(problem);
  }
  std::shared_ptr<void> pin(std::span<std::byte> bytes) override { return real->pin(bytes); }
  void launch_nothing() override { real->launch_nothing(); }
};

}  // namespace lanewarp::test

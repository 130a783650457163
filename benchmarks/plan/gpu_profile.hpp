// A card as data: what CUDA says of it, in the files of tests/profiles/gpus.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "gpu/device.hpp"

namespace lanewarp {

/// With code that was compiled for that very card.
gpu::Device device_of(const nlohmann::json& profile);

/// Throws UsageError.
gpu::Device read_gpu_profile(const std::filesystem::path& file);

}  // namespace lanewarp

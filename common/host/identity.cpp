#include "common/host/identity.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace lanewarp {
namespace {

struct Microarchitecture {
  std::string_view name;
  std::string_view vendor;
  int family;
  std::vector<int> models;
  std::vector<std::pair<int, int>> model_ranges{};  ///< with both ends
};

/// The numbers are those by which Linux tells them apart.
const std::vector<Microarchitecture>& microarchitectures() {
  constexpr std::string_view intel = "GenuineIntel";
  constexpr std::string_view amd = "AuthenticAMD";
  constexpr int arm = 0x41;
  static const std::vector<Microarchitecture> all{
      {"Sandy Bridge", intel, 6, {0x2A, 0x2D}},
      {"Ivy Bridge", intel, 6, {0x3A, 0x3E}},
      {"Haswell", intel, 6, {0x3C, 0x3F, 0x45, 0x46}},
      {"Broadwell", intel, 6, {0x3D, 0x47, 0x4F, 0x56}},
      {"Skylake", intel, 6, {0x4E, 0x5E}},
      {"Skylake, Cascade Lake or Cooper Lake", intel, 6, {0x55}},
      {"Kaby Lake or Coffee Lake", intel, 6, {0x8E, 0x9E}},
      {"Comet Lake", intel, 6, {0xA5, 0xA6}},
      {"Ice Lake", intel, 6, {0x6A, 0x6C, 0x7D, 0x7E}},
      {"Tiger Lake", intel, 6, {0x8C, 0x8D}},
      {"Rocket Lake", intel, 6, {0xA7}},
      {"Alder Lake", intel, 6, {0x97, 0x9A}},
      {"Raptor Lake", intel, 6, {0xB7, 0xBA, 0xBF}},
      {"Meteor Lake", intel, 6, {0xAA, 0xAC}},
      {"Arrow Lake", intel, 6, {0xB5, 0xC5, 0xC6}},
      {"Lunar Lake", intel, 6, {0xBD}},
      {"Panther Lake", intel, 6, {0xCC}},
      {"Sapphire Rapids", intel, 6, {0x8F}},
      {"Emerald Rapids", intel, 6, {0xCF}},
      {"Granite Rapids", intel, 6, {0xAD, 0xAE}},
      {"Sierra Forest", intel, 6, {0xAF}},
      {"Zen", amd, 0x17, {}, {{0x00, 0x2F}, {0x50, 0x5F}}},
      {"Zen 2", amd, 0x17, {}, {{0x30, 0x4F}, {0x60, 0x7F}, {0x90, 0x91}, {0xA0, 0xAF}}},
      {"Zen 3", amd, 0x19, {}, {{0x00, 0x0F}, {0x20, 0x5F}}},
      {"Zen 4", amd, 0x19, {}, {{0x10, 0x1F}, {0x60, 0xAF}}},
      {"Zen 5", amd, 0x1A, {}, {{0x00, 0x2F}, {0x40, 0x4F}, {0x60, 0x7F}, {0xD0, 0xD7}}},
      {"Zen 6", amd, 0x1A, {}, {{0x50, 0x5F}, {0x80, 0xAF}, {0xC0, 0xCF}, {0xD8, 0xEF}}},
      {"Cortex-A78AE", "", arm, {0xD42}},
      {"Cortex-X925", "", arm, {0xD85}},
      {"Cortex-A725", "", arm, {0xD87}},
      {"Neoverse N1", "", arm, {0xD0C}},
      {"Neoverse N2", "", arm, {0xD49}},
      {"Neoverse V1", "", arm, {0xD40}},
      {"Neoverse V2", "", arm, {0xD4F}},
  };
  return all;
}

}  // namespace

std::string_view CpuIdentity::microarchitecture() const {
  const auto holds_model = [&](const auto& range) { return range.first <= model && model <= range.second; };
  for (const Microarchitecture& one : microarchitectures()) {
    if (one.vendor == vendor && one.family == family &&
        (std::ranges::count(one.models, model) > 0 || std::ranges::any_of(one.model_ranges, holds_model)))
      return one.name;
  }
  return "";
}

}  // namespace lanewarp

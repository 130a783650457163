#include "tests/cpp/profiles.hpp"

#include <fmt/format.h>

#include "benchmarks/cli/command_line.hpp"
#include "benchmarks/plan/gpu_profile.hpp"
#include "common/text.hpp"
#include "gpu/runtime/cards.hpp"

namespace lanewarp::test {
namespace {

/// hwloc's XML for a CPU's profile. Processors are numbered as they come, and each package is a NUMA node.
class TopologyXml {
 public:
  explicit TopologyXml(const nlohmann::json& profile) {
    std::string packages;
    for (const nlohmann::json& package : profile.at("packages")) {
      const int first = processors_;
      std::string inside;
      for (const nlohmann::json& l3 : package) inside += under_l3(l3);
      inside.insert(0, infos(profile.at("info")) + object("NUMANode", first, index(node_), ""));
      packages += object("Package", first, index(node_), inside);
      ++node_;
    }
    text = fmt::format(
        "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n<object type=\"Machine\" cpuset=\"{0}\" "
        "complete_cpuset=\"{0}\" nodeset=\"{1}\" complete_nodeset=\"{1}\">\n{2}</object>\n{3}</topology>\n",
        bitmap(0, processors_), bitmap(0, node_), packages, kinds_);
  }

  std::string text;

 private:
  static std::string index(int number) { return fmt::format("os_index=\"{}\"", number); }

  static std::string bitmap(int first, int end) {
    std::string words;
    for (int word = (end - 1) / 32; word >= 0; --word) {
      std::uint32_t bits = 0;
      for (int k = std::max(first, 32 * word); k < std::min(end, 32 * (word + 1)); ++k)
        bits |= 1U << (k % 32);
      words += fmt::format("{:#010x}{}", bits, word > 0 ? "," : "");
    }
    return words;
  }

  static std::string infos(const nlohmann::json& pairs) {
    std::string lines;
    for (const auto& [name, value] : pairs.items())
      lines += fmt::format("<info name=\"{}\" value=\"{}\"/>\n", name, value.get<std::string>());
    return lines;
  }

  /// Over the processors from `first` to the latest.
  std::string object(const std::string& type, int first, const std::string& more,
                     const std::string& inside) const {
    return fmt::format(
        "<object type=\"{0}\" {1} cpuset=\"{2}\" complete_cpuset=\"{2}\" nodeset=\"{3}\" "
        "complete_nodeset=\"{3}\">\n{4}</object>\n",
        type, more, bitmap(first, processors_), bitmap(node_, node_ + 1), inside);
  }

  std::string cache(int level, std::size_t kib, int first, const std::string& inside) const {
    const std::string more = fmt::format(R"(cache_size="{}" depth="{}" cache_linesize="64" cache_type="{}")",
                                         kib << 10U, level, level == 1 ? 1 : 0);
    return kib == 0 ? inside : object(fmt::format("L{}Cache", level), first, more, inside);
  }

  std::string core(const nlohmann::json& group) {
    const int first = processors_;
    std::string threads;
    while (processors_ < first + group.at("threads").get<int>()) {
      const int number = processors_++;
      threads += object("PU", number, index(number), "");
    }
    return cache(1, group.at("l1_kib"), first, object("Core", first, index(first), threads));
  }

  std::string under_l3(const nlohmann::json& l3) {
    const int first = processors_;
    std::string inside;
    for (const nlohmann::json& group : l3.at("groups")) {
      const int first_of_group = processors_;
      const int per_l2 = group.at("cores_per_l2");
      for (int left = group.at("cores"); left > 0; left -= per_l2) {
        const int first_of_l2 = processors_;
        std::string cores;
        for (int k = 0; k < per_l2; ++k) cores += core(group);
        inside += cache(2, group.at("l2_kib"), first_of_l2, cores);
      }
      if (!group.contains("kind")) continue;
      kinds_ += fmt::format("<cpukind cpuset=\"{}\" forced_efficiency=\"{}\">\n{}</cpukind>\n",
                            bitmap(first_of_group, processors_), group.at("efficiency").get<int>(),
                            infos(group.at("kind")));
    }
    return cache(3, l3.at("l3_mib").get<std::size_t>() << 10U, first, inside);
  }

  int processors_ = 0;
  int node_ = 0;
  std::string kinds_;
};

const Registry& planning_registry() {
  static const Registry planning = [] {
    Registry copy;
    for (gpu::Kernel& kernel : copy.gpu.kernels) kernel.scratch = {};
    return copy;
  }();
  return planning;
}

}  // namespace

std::map<std::string, nlohmann::json> profiles(const std::string& folder) {
  static const std::map<std::string, const char*> texts{
#include "tests/profiles.inc"
  };
  std::map<std::string, nlohmann::json> found;
  for (const auto& [path, text] : texts) {
    if (path.starts_with(folder)) found[path.substr(folder.size() + 1)] = nlohmann::json::parse(text);
  }
  return found;
}

Host host_of(const nlohmann::json& profile) { return detect_host(TopologyXml(profile).text); }

Machine machine_of(const std::string& cpu, const std::string& gpu) {
  const gpu::Device device = device_of(profiles("gpus").at(gpu));
  return {.host = host_of(profiles("cpus").at(cpu)),
          .host_bytes = std::size_t{64} << 30U,
          .device = device,
          .device_bytes = device.memory_bytes - gpu::bytes_left_alone(device, 300200)};
}

Machine workstation() {
  return {.host = detect_host("package:1 l3:1(size=64MiB) l2:8(size=2MiB) core:1 pu:2"),
          .host_bytes = std::size_t{100} << 30U,
          .device = made_up_device(),
          .device_bytes = std::size_t{70} << 30U};
}

Plan plan_of(const std::string& line, const Machine& machine, bool with_limits) {
  const Options options = parse_command_line(split(line, ' '), planning_registry()).value();
  return make_plan(options.selection, planning_registry(), machine, with_limits);
}

}  // namespace lanewarp::test

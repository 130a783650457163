#include "benchmarks/tried/manifest.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "common/function/fenced.hpp"
#include "common/function/workload.hpp"

namespace lanewarp {
namespace function {

// NOLINTBEGIN(misc-use-internal-linkage): nlohmann_json finds them by argument-dependent lookup
void from_json(const Json& json, Expression& to) { to = {json.at("text"), json.at("postfix")}; }

void from_json(const Json& json, Field& to) {
  to = {.name = json.at("name"),
        .offset = json.at("offset"),
        .type = named<Type>(json.at("type").get<std::string>()),
        .low = json.at("low"),
        .high = json.at("high"),
        .has_given_values = json.at("has_given_values")};
}

void from_json(const Json& json, Array& to) {
  to = {.role = json.at("role"),
        .access = named<Access>(json.at("access").get<std::string>()),
        .is_read = json.at("is_read"),
        .is_const = json.at("is_const"),
        .is_returned = json.at("is_returned"),
        .unit = named<Type>(json.at("unit").get<std::string>()),
        .element_bytes = json.at("element_bytes"),
        .fields = json.at("fields"),
        .length = json.at("length"),
        .has_given_length = json.at("has_given_length"),
        .starts_at_zero = json.at("starts_at_zero")};
}

void from_json(const Json& json, Scalar& to) {
  to = {.name = json.at("name"),
        .axis = json.at("axis"),
        .type = named<Type>(json.at("type").get<std::string>()),
        .fallback = json.at("values").at(0).at("text")};
  for (const Json& value : json.at("values")) to.values.emplace(value.at("text"), value);
}

void from_json(const Json& json, Description& to) {
  const Json& tolerance = json.at("tolerance");
  to = {.name = json.at("name"),
        .file = json.at("file"),
        .sha256 = json.at("sha256"),
        .formula = json.at("formula"),
        .type = named<Type>(json.at("type").get<std::string>()),
        .size_name = json.at("size_name"),
        .size_type = named<Type>(json.at("size_type").get<std::string>()),
        .scalars = json.at("scalars"),
        .arrays = json.at("arrays"),
        .is_element_wise = json.at("is_element_wise"),
        .has_sums = json.at("has_sums"),
        .has_arithmetic = json.at("has_arithmetic"),
        .needs_fresh_input = json.at("needs_fresh_input"),
        .tolerance = tolerance.is_null() ? std::nullopt : std::optional(tolerance.get<double>()),
        .least_size = json.at("least_size"),
        .accesses_factor = json.at("accesses_factor"),
        .accesses_power = json.at("accesses_power"),
        .reference = json.at("reference"),
        .perturbed = json.at("perturbed")};
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace function

namespace {

const std::string& text_at(const Json& json, const char* key) {
  return json.at(key).get_ref<const std::string&>();
}

Variant variant_of(const Json& version) {
  return {text_at(version, "variant"), named<Role>(text_at(version, "role")),
          text_at(version, "description")};
}

cpu::Function on_cpu(function::Entry entry) {
  return cpu::Function::bound_by([entry](const Arguments& args) -> cpu::Function::Bound {
    return [call = function::Call(entry, args)](const cpu::Context& /*context*/) { call(); };
  });
}

/// A version that does not keep to its stream has `wait`, for the whole device, before and after it.
gpu::Function on_gpu(function::Entry entry, void (*wait)()) {
  return gpu::Function::bound_by([=](const Arguments& args) -> gpu::Function::Bound {
    return [wait, call = function::Call(entry, args)](const gpu::Launch& on) {
      if (wait != nullptr) wait();
      call.on_part(on.range, on.stream);
      if (wait != nullptr) wait();
    };
  });
}

}  // namespace

Manifest::Manifest() : json_{{"trial", nullptr}} {
  const char* path = std::getenv("LANEWARP_MANIFEST");
  if (path == nullptr) return;
  json_ = Json::parse(std::ifstream(path));
  if (!json_.at("function").is_null()) function_ = json_.at("function");
}

std::vector<Module> Manifest::with_its_module(std::vector<Module> modules) const {
  if (const std::string path = json_.value("module", ""); !path.empty())
    modules.push_back(function::Library(path).symbol<Module()>("lanewarp_module")());
  return modules;
}

void Manifest::add_to(Registry& registry) const {
  if (!json_.contains("versions")) return;
  registry.command = json_.at("command");
  registry.notes = json_.at("notes");
  if (function_) registry.add_function(function::make_workload(*function_));
  for (const Json& version : json_.at("versions")) {
    registry.list_variant(named<Side>(text_at(version, "side")), variant_of(version));
    std::ranges::find(registry.variants, text_at(version, "variant"), &Variant::name)->description =
        text_at(version, "description");
    for (const Workload* workload : registry.offered_workloads()) add_version(version, *workload, registry);
  }
}

/// A version that is not compiled yet, or cannot be here, has no library. Then only a function's can be
/// planned.
void Manifest::add_version(const Json& version, const Workload& workload, Registry& registry) const {
  const std::string& path = text_at(version, "library");
  cpu::Kernel for_cpu{.workload = workload.name(),
                      .variant = variant_of(version),
                      .implementation = text_at(version, "implementation"),
                      .is_serial = version.at("is_serial"),
                      .is_optional = version.at("is_optional")};
  gpu::Kernel for_gpu{.workload = workload.name(),
                      .variant = for_cpu.variant,
                      .implementation = for_cpu.implementation,
                      .stores_result = version.at("stores_result"),
                      .is_optional = for_cpu.is_optional,
                      .takes_ranges = version.at("takes_ranges"),
                      .waits = version.at("waits"),
                      .suits_mapping = version.at("suits_mapping")};
  bool is_offered = false;
  for (const Type type : workload.definition().types) {
    const function::Entry entry =
        path.empty() ? nullptr : function::Library(path).entry(workload.name(), type);
    if (entry == nullptr && !(path.empty() && workload.is_function() && version.at("is_planned"))) continue;
    if (entry != nullptr && trial().is_null()) function::blame_crashes(entry, for_cpu.variant.name);
    const bool strays = entry != nullptr && version.at("leaves_its_stream");
    for_cpu.run[type] = on_cpu(entry);
    for_gpu.run[type] =
        on_gpu(entry, strays ? function::Library(path).symbol<void()>("lanewarp_wait") : nullptr);
    is_offered = true;
  }
  if (!is_offered) return;
  if (named<Side>(text_at(version, "side")) == Side::cpu) {
    registry.cpu.push_back(for_cpu);
  } else {
    registry.gpu.offer(for_gpu);
  }
}

}  // namespace lanewarp

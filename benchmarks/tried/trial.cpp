#include "benchmarks/tried/trial.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <ranges>
#include <set>

#include "benchmarks/cli/process.hpp"
#include "benchmarks/measure/measure.hpp"
#include "benchmarks/plan/plan.hpp"
#include "common/function/elements.hpp"
#include "common/function/judge.hpp"
#include "common/function/trace.hpp"
#include "common/host/arrays.hpp"
#include "common/host/clock.hpp"

namespace lanewarp {
namespace {

using function::FencedArrays;
using function::Margins;

/// Two iterations share a thread in both teams only if they are a multiple of 208 apart.
constexpr std::array traced_teams{13, 16};

/// Sizes go up fourfold from 16 until a call makes so many accesses.
constexpr std::size_t least_traced_size = 16;
constexpr std::size_t most_traced_size = std::size_t{1} << 18U;
constexpr std::size_t enough_accesses = std::size_t{1} << 17U;

/// Of the values that --set lists, so many combinations are tried.
constexpr std::size_t most_families = 8;

class Trial {
 public:
  Trial(const Manifest& manifest, const Options& options, const Registry& registry)
      : manifest_(manifest),
        options_(options),
        registry_(registry),
        out_(manifest.trial().at("out").get<std::string>()) {}

  /// The machine, the variants that the command will run, and the types in which each has each workload.
  void describe() {
    const bool wants_gpu = options_.selection.includes(Side::gpu) && options_.command != Command::inspect;
    const Machine machine =
        open_machine(wants_gpu ? std::optional(options_.selection.device.value_or(0)) : std::nullopt);
    std::set<std::string> running;
    if (manifest_.trial().at("plans")) {
      for (const Group& group : make_plan(options_.selection, registry_, machine, false).groups) {
        for (const Case& one : group.cases) running.insert(one.variant);
      }
    }
    const bool runs = options_.command == Command::bench || options_.command == Command::verify;
    Json workloads = describe_workloads(registry_);
    for (const Workload* workload : registry_.offered_workloads()) {
      Json& described = workloads[workload->name()];
      described["parameters"] = described["types"] = Json::array();
      described["is_default"] = workload->definition().is_default;
      described["offers"] = Json::object();
      const Problem problem{workload, workload->definition().types.front(), least_traced_size};
      for (const auto& [name, value] : workload->is_function() ? Parameters{} : workload->parameters(problem))
        described["parameters"].push_back(
            {{"name", name}, {"is_count", value.type() == typeid(std::uint64_t)}});
      for (const Type type : workload->definition().types) described["types"].push_back(name_of(type));
      for (const ListedVariant& variant : registry_.variants) {
        for (const Type type : registry_.types_of(*workload, variant.name))
          described["offers"][variant.name].push_back(name_of(type));
      }
    }
    Json named = Json::array();
    for (const Workload* workload : options_.selection.workloads) named.push_back(workload->name());
    write({{"machine", describe_machine(machine)},
           {"workloads", workloads},
           {"running_variants", runs ? running : std::set<std::string>{}},
           {"named_workloads", named}});
  }

  void trace() {
    for (const std::vector<Problem>& family : families()) {
      Problem problem = family.front();
      const bool has_files = problem.source && std::ranges::all_of(family, [&](const Problem& other) {
                               return other.n == problem.n;
                             });
      double accesses_of_one = 0;
      for (problem.n = least_traced_size; !has_files && problem.n <= most_traced_size; problem.n *= 4) {
        const std::size_t accesses = trace_one(problem, false);
        accesses_of_one = static_cast<double>(accesses) / static_cast<double>(problem.n);
        if (accesses > enough_accesses || problem.array_bytes() > 64 * enough_accesses) break;
      }
      // The sizes that the user gave or that `verify` has, where they are small. The fences of the reference
      // guard all others.
      for (const Problem& given : has_files ? family : sizes_given(family)) {
        if (has_files || (given.n <= problem.n * 2 &&
                          accesses_of_one * static_cast<double>(given.n) < 64 * enough_accesses))
          trace_one(given, true);
      }
    }
  }

  /// Under AddressSanitizer, which ends the process at the first bad access.
  void sanitize() {
    const function::Library library(manifest_.trial().at("library"));
    const auto sizes = manifest_.trial().at("sizes").get<std::vector<std::size_t>>();
    for (const std::vector<Problem>& family : families()) {
      for (const std::size_t n : sizes) {
        Problem problem = family.front();
        problem.n = problem.source ? problem.n : n;
        const function::Entry entry = library.entry(problem.workload->name(), problem.type);
        if (entry == nullptr) continue;
        Arguments args = problem.arguments();
        std::vector<std::unique_ptr<void, decltype(&std::free)>> held;
        for (ArrayArgument& array : args.arrays) {
          if (posix_memalign(&array.data, 64, array.bytes().size()) != 0) throw std::bad_alloc();
          held.emplace_back(array.data, &std::free);
        }
        fill_inputs(problem, Data::timed, options_.seed, args);
        write({{"workload", problem.workload->name()}, {"n", problem.n}});
        omp_set_num_threads(3);
        function::Call(entry, args)();
        if (problem.source) break;
      }
    }
  }

  /// A variant on the GPU at its smallest size: on its own, and then from a graph.
  void launch() {
    const Machine machine = open_machine(options_.selection.device.value_or(0));
    Selection selection = plain_selection(Side::gpu, manifest_.trial().at("variant"));
    selection.scopes = {Scope::call};
    Group group = make_plan(selection, registry_, machine, false).groups.front();
    group.cases.resize(1);
    Case& one = group.cases.front();
    for (const Scope scope : {Scope::call, Scope::graph}) {
      if (scope == Scope::graph && one.implementations.front().gpu->waits) break;
      one.scope = scope;
      write({{"scope", name_of(scope)},
             {"fault", measure(group, machine, {options_.seed}, [] {}).front().fault}});
    }
  }

 private:
  /// The user's workloads, inputs and axes, for one variant.
  Selection plain_selection(Side side, const std::string& variant) const {
    Selection selection = options_.selection;
    selection.sides = {side};
    selection.variants = {variant};
    if (selection.preset != "verify") selection.preset = "quick";
    selection.filter.clear();
    selection.teams.clear();
    selection.caches.clear();
    selection.transfers.clear();
    return selection;
  }

  void write(const Json& finding) { out_ << to_text(finding) << '\n' << std::flush; }

  /// The planned problems on the CPU, by what they have apart from their size.
  std::vector<std::vector<Problem>> families() const {
    const Selection selection = plain_selection(Side::cpu, "scalar");
    std::map<std::string, std::vector<Problem>> by_name;
    for (const Group& group : make_plan(selection, registry_, open_machine(std::nullopt), false).groups) {
      Problem unsized = group.problem;
      unsized.n = 0;
      by_name[group_name(unsized)].push_back(group.problem);
    }
    const auto first = by_name | std::views::values |
                       std::views::take(manifest_.function() ? most_families : by_name.size());
    std::vector<std::vector<Problem>> found;
    std::ranges::copy(first, std::back_inserter(found));
    return found;
  }

  std::vector<Problem> sizes_given(const std::vector<Problem>& family) const {
    const bool are_powers = options_.selection.sizes.empty() && options_.command != Command::verify;
    return are_powers ? std::vector<Problem>{} : family;
  }

  /// Returns the accesses of a call.
  std::size_t trace_one(const Problem& problem, bool is_given) {
    const function::Description& function = *manifest_.function();
    Json finding{{"n", problem.n}, {"is_given", is_given}, {"axes", problem.axes}};
    const HostArrays input(problem);
    fill_inputs(problem, Data::timed, options_.seed, input.arguments());
    const auto seconds = static_cast<unsigned>(5 + (problem.array_bytes() >> 22U));
    std::optional<function::Reference> reference;
    try {
      reference.emplace(function, input.arguments(), Margins::open, seconds);
      // Otherwise the difference between two runs would be taken for rounding.
      finding["varies"] = !reference->agrees_with({function, input.arguments(), Margins::open, seconds});
      if (finding["varies"]) end_with(finding);
    } catch (const function::Crash& crash) {
      finding["crash"] = {{"message", crash.what()}, {"offset", crash.offset}};
      end_with(finding);
    }

    write({{"starts", problem.n}});  // so that a crash is not blamed on the size before
    const function::Library library(manifest_.trial().at("library"));
    const bool takes_turns = manifest_.trial().at("takes_turns");
    function::Trace found;
    for (const int threads : traced_teams) {
      const FencedArrays arrays(function, input.arguments(), Margins::open);
      found = function::trace(function, library, arrays, takes_turns ? threads : 1,
                              [&](const function::Conflict& met) {
                                finding["conflict"] = {{"role", met.role},
                                                       {"element", met.element},
                                                       {"both_write", met.both_write},
                                                       {"offset", met.offset}};
                                end_with(finding);
                              });
      if (const std::string fault = reference->judge(arrays.arguments()).fault; !fault.empty())
        finding["fault"] = fault;
    }
    finding["accesses"] = found.accesses;
    for (std::size_t k = 0; k < found.arrays.size(); ++k) {
      const function::Touched& touched = found.arrays[k];
      finding["arrays"][function.arrays[k].role] = {
          {"length", input[k].bytes().size() / function.arrays[k].element_bytes},
          {"lowest", touched.lowest},
          {"highest", touched.highest},
          {"stray_offset", touched.stray_offset},
          {"is_read", touched.reads_what_it_got},
          {"is_written", touched.is_written},
          {"is_all_touched", touched.is_all_touched},
          {"is_all_written", touched.is_all_written}};
    }
    const auto strays = [](const function::Touched& touched) { return touched.stray_offset != 0; };
    const auto updates = [](const function::Touched& touched) {
      return touched.is_written && touched.reads_what_it_got;
    };
    finding["drifts"] = std::ranges::none_of(found.arrays, strays) &&
                        std::ranges::any_of(found.arrays, updates) && drifts(input.arguments(), seconds);
    write(finding);
    return found.accesses;
  }

  /// Whether the function, called again and again on its own output, goes on to other work: its values grow
  /// or shrink geometrically, its arithmetic changes, or it leaves its arrays.
  bool drifts(const Arguments& input, unsigned seconds) const {
    constexpr int most_calls = 256;
    const function::Description& function = *manifest_.function();
    const function::Library library(function.reference);
    auto& flops = *library.symbol<std::int64_t>("lanewarp_flops");
    const FencedArrays arrays(function, input, Margins::closed);
    std::vector<double> halfway;
    std::vector<double> latest;
    std::set<std::int64_t> counts;
    const Clock clock;
    for (int calls = 1; calls <= most_calls; ++calls) {
      flops = 0;
      try {
        function::call_guarded(library.entry(function.name, function.type), arrays.arguments(), "", seconds);
      } catch (const function::Crash&) {
        return true;
      }
      counts.insert(flops);
      if (!std::has_single_bit(static_cast<unsigned>(calls))) continue;
      halfway = std::exchange(latest, magnitudes(arrays.arguments()));
      if (calls >= 4 && clock.seconds() > 0.05) break;
    }
    for (std::size_t k = 0; k < latest.size(); ++k) {
      const bool is_steady = latest[k] >= 0.9 * halfway[k] && latest[k] <= 4.5 * halfway[k];
      if (!is_steady) return true;
    }
    return counts.size() > 1;
  }

  std::vector<double> magnitudes(const Arguments& args) const {
    std::vector<double> found;
    for (std::size_t k = 0; k < args.arrays.size(); ++k) {
      const function::Array& array = manifest_.function()->arrays[k];
      for (const function::Field& field : array.fields) {
        if (function::is_real(field.type) && !array.is_returned)
          found.push_back(function::magnitude_of(array, field, args.arrays[k]));
      }
    }
    return found;
  }

  /// At once, since what the function has left behind cannot be trusted.
  [[noreturn]] void end_with(const Json& finding) {
    write(finding);
    std::_Exit(0);
  }

  const Manifest& manifest_;
  const Options& options_;
  const Registry& registry_;
  std::ofstream out_;
};

}  // namespace

void run_trial(const Manifest& manifest, const Options& options, const Registry& registry) {
  const DiscardedOutput discarded;
  Trial trial(manifest, options, registry);
  const std::string task = manifest.trial().at("task");
  if (task == "describe") trial.describe();
  if (task == "trace") trial.trace();
  if (task == "sanitize") trial.sanitize();
  if (task == "launch") trial.launch();
}

}  // namespace lanewarp

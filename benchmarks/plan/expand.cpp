#include "benchmarks/plan/expand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"

namespace lanewarp {
namespace {

/// Far more than could be measured in a day.
constexpr std::size_t max_cases = 200'000;

/// Replaces each item by one copy for each value.
template <class Item, class Value, class Set>
void vary(std::vector<Item>& items, const std::vector<Value>& values, Set set) {
  if (items.size() * values.size() > max_cases) {
    throw UsageError(fmt::format("the selection has more than the limit of {} cases", max_cases));
  }
  std::vector<Item> product;
  for (const Item& item : items) {
    for (const Value& value : values) set(product.emplace_back(item), value);
  }
  items = std::move(product);
}

template <class Item, class Value>
void vary(std::vector<Item>& items, const std::vector<Value>& values, Value Item::* field) {
  vary(items, values, [field](Item& item, const Value& value) { item.*field = value; });
}

void vary_axis(std::vector<Problem>& problems, const Axis& axis, const std::vector<std::string>& values) {
  vary(problems, values, [&](Problem& problem, const std::string& text) {
    if (std::string value = axis.canonical(text);
        value != axis.fallback || (axis.yields_to_input && problem.source))
      problem.axes[axis.name] = std::move(value);
  });
}

/// A table has the size that a user's indices need, unless the user asks for another.
bool is_sampled(const Axis& axis, const Subject& subject) {
  const auto& arrays = subject.workload->arrays();
  const auto is_indexed = [&](const ArraySpec& array) {
    return array.role == axis.shapes && array.extent == Extent::whole;
  };
  const auto is_given = [&](const ArraySpec& array) {
    return array.holds_indices && subject.source && subject.source->find(array.role) != nullptr;
  };
  return subject.varies(axis.name) &&
         !(std::ranges::any_of(arrays, is_indexed) && std::ranges::any_of(arrays, is_given));
}

std::vector<Type> types_in(const Sweep& sweep, const Subject& subject, const Registry& registry) {
  if (!subject.types.empty()) return subject.types;
  return sweep.has_own_types ? registry.types_of(*subject.workload) : sweep.types;
}

std::vector<Problem> problems_of(const Sweep& sweep, const Subject& subject, const Registry& registry) {
  std::vector<Problem> problems{{.workload = subject.workload, .source = subject.source}};
  vary(problems, types_in(sweep, subject, registry), &Problem::type);
  vary(problems, subject.sizes.empty() ? sweep.sizes : subject.sizes, &Problem::n);
  for (const auto& [name, values] : sweep.axes) {
    if (subject.varies(name)) vary_axis(problems, *subject.workload->find_axis(name), values);
  }
  if (subject.sizes.empty() && !sweep.has_given_sizes) {
    for (Problem& problem : problems) problem.n = subject.workload->size_for(problem);
  }
  std::erase_if(problems, [&](const Problem& problem) { return problem.array_bytes() > sweep.most_bytes; });
  if (!sweep.samples_axes) return problems;

  std::vector<Problem> sampled;
  for (const Axis& axis : subject.workload->definition().axes) {
    if (!is_sampled(axis, subject) || sweep.axes.contains(axis.name)) continue;
    std::vector<Problem> along = problems;
    vary_axis(along, axis, axis.samples);
    sampled.insert(sampled.end(), along.begin(), along.end());
  }
  return sampled;
}

std::vector<Case> cases_of(const Sweep& sweep, const Subject& subject, const Registry& registry) {
  std::vector<Case> cases{{.side = sweep.side, .claim = sweep.claim}};
  vary(cases, problems_of(sweep, subject, registry), &Case::problem);
  vary(cases, sweep.variants, [&](Case& one, const std::string& variant) {
    one.variant = variant;
    one.implementations = registry.implementations(one.problem, one.side, variant);
    if (const ListedVariant* listed = registry.find_variant(variant)) one.role = listed->role;
  });
  std::erase_if(cases, [](const Case& one) { return one.implementations.empty(); });
  vary(cases, sweep.caches, &Case::cache);
  if (sweep.side == Side::cpu) {
    vary(cases, sweep.threads, [](Case& one, int threads) {
      one.threads = one.implementations.front().cpu->is_serial ? 1 : threads;
    });
    vary(cases, sweep.teams, [](Case& one, Team team) { one.team = one.threads == 1 ? Team::forked : team; });
  } else {
    vary(cases, sweep.scopes, &Case::scope);
    vary(cases, sweep.transfers, [](Case& one, Transfer transfer) {
      one.transfer = one.starts_on_host() ? transfer : Transfer::copy;
    });
    vary(cases, sweep.geometries, &Case::geometry);
  }
  return cases;
}

}  // namespace

bool Subject::varies(std::string_view axis) const {
  const Axis* declared = workload->find_axis(axis);
  return declared != nullptr && (!source || source->find(declared->shapes) == nullptr);
}

std::vector<Case> expand(const std::vector<Sweep>& sweeps, const std::vector<Subject>& subjects,
                         const Registry& registry) {
  std::vector<Case> cases;
  for (const Sweep& sweep : sweeps) {
    const std::vector<Subject> named{{registry.find_workload(sweep.workload)}};
    for (const Subject& subject : sweep.workload.empty() ? subjects : named) {
      if (sweep.only_loops && !subject.workload->is_loop()) continue;
      std::ranges::move(cases_of(sweep, subject, registry), std::back_inserter(cases));
    }
  }
  return cases;
}

}  // namespace lanewarp

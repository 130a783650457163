// What a workload is: its arrays, its axes, how its inputs are made and how an answer is judged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/arguments.hpp"
#include "common/input/source.hpp"
#include "common/types.hpp"

namespace lanewarp {

/// The part of an array that a range of the work needs, which decides how a pipelined transfer moves it.
enum class Extent : std::uint8_t {
  streamed,  ///< the range's share of it, and any halo
  whole,     ///< all: any element may be needed at any time
  scalar,    ///< its one element
};

constexpr std::array<std::string_view, 3> names(Extent) { return {"streamed", "whole", "scalar"}; }

struct Problem;

struct ArraySpec {
  using Elements = std::function<std::size_t(const Problem&)>;

  std::string_view role;
  Access access = Access::in;
  Extent extent = Extent::streamed;
  bool holds_indices = false;  ///< into the first array that is needed whole
  std::optional<Type> type{};  ///< by default `Index` for indices, and otherwise the problem's
  Elements length{};           ///< by default n if it is streamed, and 1 if a scalar
  Elements halo{};             ///< how far a range reaches past each end of its share
  /// The role of a scalar output that says how many elements at its start are valid. Only those are
  /// downloaded, and only those enter the checksum and the byte counts.
  std::string_view counted_by{};
  /// Of an output: it is written only in part, and the rest is zero on both sides. Any other starts as
  /// poison.
  bool starts_at_zero = false;
  bool is_sum = false;      ///< so it is f32 where the problem is f16
  bool holds_keys = false;  ///< its indices have the problem's type
  /// The role of a sparse matrix's values, if this is its `indptr` or its `indices`. One file gives all
  /// three.
  std::string_view part_of{};
  bool is_never_mapped =
      false;  ///< kernels may add to it atomically, so under `transfer:mapped` it is copied

  bool has_index_type() const { return holds_indices && !holds_keys; }
  bool takes_a_file() const { return is_read() && part_of.empty(); }
  bool is_read() const { return access != Access::out; }
  bool is_written() const { return access != Access::in; }
  bool is_counted() const { return !counted_by.empty(); }
};

/// A property of a workload's input that can be varied. `--NAME` and `--axis NAME=` reach it.
struct Axis {
  std::string name;
  std::string help;
  std::string fallback;
  bool always_named = false;  ///< otherwise case names leave it out at its fallback
  std::string_view shapes{};  ///< the role of a generated array; a user's file in that role settles it
  std::vector<std::string> samples{};                      ///< what the presets try beside the fallback
  std::function<std::string(std::string_view)> canonical;  ///< the one spelling of a value; throws UsageError
  /// Unless a value is asked for, even the fallback, a user's file decides.
  bool yields_to_input = false;
};

/// An axis of a few words. The first is its fallback, and the presets try the others.
Axis one_of_axis(std::string name, std::string_view help, std::string_view shapes,
                 std::vector<std::string> words);

class Workload;

/// One input of one workload. The cases that share it form a group.
struct Problem {
  const Workload* workload = nullptr;
  Type type = Type::f32;
  std::size_t n = 0;
  std::map<std::string, std::string, std::less<>> axes{};  ///< those that are absent have their fallback
  std::shared_ptr<const Source> source{};

  const std::string& axis(std::string_view name) const;
  const UserArray* given(std::string_view role) const { return source ? source->find(role) : nullptr; }
  Type element_type(const ArraySpec& array) const;
  std::size_t element_bytes(const ArraySpec& array) const { return size_of(element_type(array)); }
  std::size_t length(const ArraySpec& array) const;
  std::size_t bytes(const ArraySpec& array) const { return length(array) * element_bytes(array); }
  std::size_t array_bytes() const;  ///< of all arrays
  std::string name() const;         ///< `TYPE/n:N` and the workload's axes

  /// Lengths, types and parameters, with no memory behind the arrays yet.
  Arguments arguments() const;
};

/// How many elements of an array are valid after a call: all, unless it is counted. Throws ArgumentError for
/// a count past its length.
std::size_t valid_length(const ArraySpec& array, const Arguments& on_host);

enum class Data : std::uint8_t {
  revealing,  ///< made to expose a wrong kernel: sums that are exact, NaN, signed zeros
  timed,
};

struct Verdict {
  std::string fault{};  ///< empty when the answer is right
  double rel_error = 0;
};

/// The distinct memory lines that one call must touch, each counted once.
struct Footprint {
  std::size_t read_bytes = 0;
  std::size_t written_bytes = 0;
  std::size_t working_set = 0;
};

using Counters = std::map<std::string, double>;

/// Gives the verdict on the arrays after one call.
using Judge = std::function<Verdict(const Arguments& after)>;

class Workload {
 public:
  struct Definition {
    std::string name;
    std::string formula;
    std::vector<ArraySpec> arrays;
    std::vector<Axis> axes{};
    bool has_revealing_data = false;
    bool internal = false;  ///< serves a probe or an experiment; `--workload` does not offer it
    std::vector<Type> types{Type::f32, Type::f64, Type::i32};
    std::string loop_file{};    ///< of a user's loop: the file's base name,
    std::string loop_sha256{};  ///< and its hash
    /// Of a user's function: the parameter that n is. It has one type and arrays of any length, and its judge
    /// alone decides on accuracy.
    std::string size_name{};
    bool is_default =
        true;  ///< otherwise it runs only when named, and in the presets that have all workloads
    /// Its judge holds each output to the bound of any order of additions, which grows with its terms. So no
    /// variant promises `error_bound`.
    bool adds_in_any_order = false;
    std::size_t dimensions = 1;  ///< of the arrays that it is meant for
  };

  explicit Workload(Definition definition) : definition_(std::move(definition)) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  const Definition& definition() const { return definition_; }
  const std::string& name() const { return definition_.name; }
  const std::vector<ArraySpec>& arrays() const { return definition_.arrays; }
  bool is_loop() const { return !definition_.loop_file.empty(); }
  bool is_function() const { return !definition_.size_name.empty(); }
  const Axis* find_axis(std::string_view name) const;

  /// Why there is no such problem, although each of its axes' values exists; empty if there is.
  virtual std::string refusal(const Problem& /*problem*/) const { return {}; }

  /// What kernels get by `Arguments::value`, each in its own type.
  virtual Parameters parameters(const Problem& /*problem*/) const { return {}; }

  /// Shorthands for a workload with one table and one number: the default length of an array that is needed
  /// whole, and `Arguments::parameter`.
  virtual std::size_t whole_size(const Problem& /*problem*/) const { return 0; }
  virtual double parameter(const Problem& /*problem*/) const { return 0; }

  /// Writes every array that is read.
  virtual void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const = 0;

  /// Judges the arrays `after` one call against the plain reference on the arrays as they were `before` it.
  virtual Verdict check(const Problem& problem, Data data, const Arguments& before,
                        const Arguments& after) const = 0;

  /// `check` for all the calls on one input. Overridden where the reference is worth keeping between them.
  virtual Judge judge(const Problem& problem, Data data, const Arguments& before) const;
  virtual std::size_t judge_bytes(const Problem& /*problem*/) const { return 0; }

  /// What GB/s is made from. Unless overridden, all of each streamed array and n elements of each that is
  /// needed whole, twice if in-out. Like `footprint` it leaves out counted outputs, which the harness adds.
  virtual std::size_t nominal_bytes(const Problem& problem) const;

  /// The arithmetic of one call, with an fma as two; 0 where it is too little to matter.
  virtual double flops(const Problem& /*problem*/) const { return 0; }

  /// What a call's time grows with, in elements of a loop that streams.
  virtual double work(const Problem& problem) const { return static_cast<double>(problem.n); }

  /// The n that stands for a preset's size, which `problem` has.
  virtual std::size_t size_for(const Problem& problem) const { return problem.n; }

  /// Overridden where it is not the sum of the outputs' elements.
  virtual std::optional<double> checksum(const Arguments& /*after*/) const { return std::nullopt; }

  /// Whether calling it on its own output would change its speed, so that each timed call needs its input
  /// anew.
  virtual bool needs_fresh_input(const Problem& /*problem*/) const { return false; }

  /// Unless overridden, every line of every array.
  virtual Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const;

  /// Facts about this input that belong beside its times.
  virtual Counters describe(const Problem& /*problem*/, const Arguments& /*input*/) const { return {}; }

  /// What a user should know before trusting this problem's figures.
  virtual std::vector<std::string> warnings(const Problem& /*problem*/) const { return {}; }

 private:
  Definition definition_;
};

/// Writes every array that is read: the workload's own data, and the user's where there is any. Revealing
/// data takes only the user's indices, by which a kernel may choose its strategy.
void fill_inputs(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays);

using Workloads = std::vector<std::unique_ptr<const Workload>>;

}  // namespace lanewarp

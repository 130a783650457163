// What the kernels of both sides have in common: the variant that one belongs to, and its typed arguments.
#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <string_view>

#include "common/arguments.hpp"

namespace lanewarp {

enum class Role : std::uint8_t {
  baseline,  ///< shown for comparison; may be inaccurate
  peer,      ///< what users would have picked
  ours,      ///< held to the error bound
  user,      ///< runs wherever ours does, and may be inaccurate
};

constexpr std::array<std::string_view, 4> names(Role) { return {"baseline", "peer", "ours", "user"}; }

/// A kernel's file introduces a variant by giving all three; its side is the kernel's. A name alone refers to
/// one that is described elsewhere, or else to a variant of a probe or an experiment, which users do not
/// select.
struct Variant {
  std::string_view name;
  Role role = Role::baseline;
  std::string_view description{};

  constexpr Variant(std::string_view name, Role role = Role::baseline, std::string_view description = {})
      : name(name), role(role), description(description) {}
  constexpr Variant(const char* name) : name(name) {}
};

/// Points to any function `Result(const View&, const Setting&)`. A view is a struct of typed pointers and
/// parameters that is constructed from `Arguments`, or `Arguments` itself.
template <class Result, class Setting>
class ViewFunction {
 public:
  using Bound = std::function<Result(const Setting&)>;

  ViewFunction() = default;

  template <class View>
  ViewFunction(Result (*function)(const View&, const Setting&))
      : bind_([function](const Arguments& args) -> Bound {
          return [function, view = View(args)](const Setting& setting) { return function(view, setting); };
        }) {}

  /// For code that is loaded at run time, and so has no view.
  static ViewFunction bound_by(std::function<Bound(const Arguments&)> bind) {
    ViewFunction function;
    function.bind_ = std::move(bind);
    return function;
  }

  /// From a lambda that captures nothing.
  template <class Lambda>
    requires std::is_class_v<Lambda> && requires(Lambda lambda) { +lambda; }
  ViewFunction(Lambda lambda) : ViewFunction(+lambda) {}

  explicit operator bool() const { return bind_ != nullptr; }

  /// Checks roles and types and makes the view, so that none of that is in the timed calls.
  Bound bind(const Arguments& args) const { return bind_(args); }

  Result operator()(const Arguments& args, const Setting& setting) const { return bind(args)(setting); }

 private:
  std::function<Bound(const Arguments&)> bind_;
};

}  // namespace lanewarp

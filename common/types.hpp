// The closed sets that a case is named by, and their spellings.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/half.hpp"

/// The one table of element types. A macro, since each name is also an enumerator and a member of `ByType`.
// clang-format off
#define LANEWARP_ARITHMETIC_TYPES(X)                                                         \
  X(f32, float) X(f64, double) X(i32, std::int32_t) X(i64, std::int64_t) X(u8, std::uint8_t) \
  X(i8, std::int8_t) X(i16, std::int16_t) X(u16, std::uint16_t) X(u32, std::uint32_t) X(u64, std::uint64_t)
#define LANEWARP_TYPES(X) LANEWARP_ARITHMETIC_TYPES(X) X(f16, Half)
// clang-format on

namespace lanewarp {

#define LANEWARP_ENUMERATOR(name, T) name,
enum class Type : std::uint8_t { LANEWARP_TYPES(LANEWARP_ENUMERATOR) };
enum class Side : std::uint8_t { cpu, gpu };
enum class Cache : std::uint8_t { hot, cold };
enum class Scope : std::uint8_t { kernel, call, pinned, pageable, queued, graph };
enum class Transfer : std::uint8_t { copy, pipelined, mapped };
enum class Team : std::uint8_t { forked, kept };

#define LANEWARP_SPELLING(name, T) std::string_view(#name),
constexpr auto names(Type) { return std::array{LANEWARP_TYPES(LANEWARP_SPELLING)}; }
constexpr std::array<std::string_view, 2> names(Side) { return {"cpu", "gpu"}; }
constexpr std::array<std::string_view, 2> names(Cache) { return {"hot", "cold"}; }
constexpr std::array<std::string_view, 6> names(Scope) {
  return {"kernel", "call", "pinned", "pageable", "queued", "graph"};
}
constexpr std::array<std::string_view, 3> names(Transfer) { return {"copy", "pipelined", "mapped"}; }
constexpr std::array<std::string_view, 2> names(Team) { return {"forked", "kept"}; }

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names(Enum{}).at(static_cast<std::size_t>(value));
}

/// `name` must be one of the enumeration's.
template <class Enum>
constexpr Enum named(std::string_view name) {
  std::size_t k = 0;
  while (names(Enum{}).at(k) != name) ++k;
  return static_cast<Enum>(k);
}

constexpr bool starts_on_host(Scope scope) { return scope == Scope::pinned || scope == Scope::pageable; }
constexpr bool waits_once(Scope scope) { return scope == Scope::queued || scope == Scope::graph; }

#define LANEWARP_SIZE(name, T) sizeof(T),
constexpr std::size_t size_of(Type type) {
  return std::array{LANEWARP_TYPES(LANEWARP_SIZE)}[static_cast<std::size_t>(type)];
}

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Incomplete for a C++ type that is not in the table, so that using one does not compile.
template <class T>
struct ElementType;
#define LANEWARP_ELEMENT_TYPE(name, T) \
  template <>                          \
  struct ElementType<T> : std::integral_constant<Type, Type::name> {};
LANEWARP_TYPES(LANEWARP_ELEMENT_TYPE)

template <class T>
inline constexpr Type type_of = ElementType<std::remove_const_t<T>>::value;

/// Signed, because that is what the CPU's gather instructions take.
using Index = std::int32_t;

/// Calls `body` with a zero of the C++ type that `type` names, which must be one of those listed.
template <class T, class... Others, class Body>
decltype(auto) with_one_of(Type type, Body&& body) {
  if constexpr (sizeof...(Others) > 0) {
    if (type != type_of<T>) return with_one_of<Others...>(type, body);
  }
  if (type != type_of<T>)
    throw std::logic_error("this code is not written for " + std::string(name_of(type)));
  return body(T{});
}

/// For the types that a workload has unless it lists others.
template <class Body>
decltype(auto) with_type(Type type, Body&& body) {
  return with_one_of<float, double, std::int32_t>(type, body);
}

#define LANEWARP_AFTER_COMMA(name, T) , T
/// For those that C++ has.
template <class Body>
decltype(auto) with_any_type(Type type, Body&& body) {
  return with_one_of<float LANEWARP_ARITHMETIC_TYPES(LANEWARP_AFTER_COMMA)>(type, body);
}

/// One value for each `Type`; a null entry means that the type is not offered.
template <class Value>
struct ByType {
#define LANEWARP_MEMBER(name, T) Value name{};
  LANEWARP_TYPES(LANEWARP_MEMBER)

#define LANEWARP_MEMBER_ADDRESS(name, T) &name,
  constexpr const Value& operator[](Type type) const {
    return *std::array{LANEWARP_TYPES(LANEWARP_MEMBER_ADDRESS)}[static_cast<std::size_t>(type)];
  }
  constexpr Value& operator[](Type type) { return const_cast<Value&>(std::as_const(*this)[type]); }
};

/// A function template's `ByType` for f32, f64 and i32. A macro, since a template cannot be passed to a
/// function.
#define LANEWARP_EACH_TYPE(function) {&function<float>, &function<double>, &function<std::int32_t>}

template <class... T>
struct TypeList {
  template <class Body>
  static decltype(auto) with(Type type, Body&& body) {
    return with_one_of<T...>(type, body);
  }

  /// Converts to a `ByType` of `get(T{})`.
  template <class Get>
  struct Table {
    Get get;

    template <class Value>
    operator ByType<Value>() const {
      ByType<Value> table;
      ((table[type_of<T>] = get(T{})), ...);
      return table;
    }
  };

  template <class Get>
  static Table<Get> table(Get get) {
    return {get};
  }
};

using FloatTypes = TypeList<float, double>;
using WithI64 = TypeList<float, double, std::int32_t, std::int64_t>;
using WithI64AndF16 = TypeList<float, double, std::int32_t, std::int64_t, Half>;
using AllTypes = TypeList<float LANEWARP_TYPES(LANEWARP_AFTER_COMMA)>;

/// `LANEWARP_EACH_TYPE` for the types of a `TypeList`.
#define LANEWARP_EACH_OF(Types, function) Types::table([]<class T>(T) { return &function<T>; })

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace lanewarp

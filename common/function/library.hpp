// A user's code as `try` compiles it: a shared library with a C interface, which adapter.py writes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/workload.hpp"

namespace lanewarp::function {

/// A scalar argument, in both of the forms that a parameter may want.
struct Number {
  std::int64_t integer;
  double real;
};

/// Takes the size and then the workload's parameters by name, and its arrays in order. Returns null, or else
/// the cause of its failure.
using Entry = const char* (*)(const Number* numbers, void* const* arrays, void* stream);

/// Loaded for good, since threads and CUDA may still hold its code.
class Library {
 public:
  /// Throws UsageError.
  explicit Library(const std::string& path);

  /// Null if it has no function for these.
  Entry entry(const std::string& workload, Type type) const;

  template <class T>
  T* symbol(const char* name) const {
    return reinterpret_cast<T*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

/// Where an instruction lies in the library that holds `entry`; 0 if it is in another.
std::uintptr_t offset_beside(Entry entry, const void* instruction);

/// An entry with its arguments.
class Call {
 public:
  Call(Entry entry, const Arguments& args);

  Entry entry() const { return entry_; }

  /// Throws ArgumentError with the entry's cause.
  void operator()(void* stream = nullptr) const;

  /// For an element-wise function: a call on this part of every array.
  void on_part(Range part, void* stream) const;

 private:
  Entry entry_;
  std::vector<Number> numbers_;
  std::vector<void*> arrays_;
  std::vector<std::size_t> bytes_per_element_;
};

}  // namespace lanewarp::function

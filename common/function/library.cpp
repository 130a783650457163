#include "common/function/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"

namespace lanewarp::function {
namespace {

Number number_of(const std::any& value) {
  for (std::size_t k = 0; k < static_cast<std::size_t>(Type::f16); ++k) {
    const auto found = with_any_type(static_cast<Type>(k), [&]<class T>(T) -> std::optional<Number> {
      const T* typed = std::any_cast<T>(&value);
      if (typed == nullptr) return std::nullopt;
      return Number{std::is_integral_v<T> ? static_cast<std::int64_t>(*typed) : 0,
                    static_cast<double>(*typed)};
    });
    if (found) return *found;
  }
  throw ArgumentError("a parameter is no number");
}

}  // namespace

Library::Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) throw UsageError(fmt::format("the compiled code cannot be loaded: {}", dlerror()));
}

void* Library::address_of(const char* name) const { return dlsym(handle_, name); }

Entry Library::entry(const std::string& workload, Type type) const {
  return symbol<Entry(const char*, const char*)>("lanewarp_entry")(workload.c_str(),
                                                                   std::string(name_of(type)).c_str());
}

std::uintptr_t offset_beside(Entry entry, const void* instruction) {
  Dl_info library{};
  Dl_info found{};
  if (dladdr(reinterpret_cast<const void*>(entry), &library) == 0 || dladdr(instruction, &found) == 0 ||
      found.dli_fbase != library.dli_fbase)
    return 0;
  return reinterpret_cast<std::uintptr_t>(instruction) - reinterpret_cast<std::uintptr_t>(found.dli_fbase);
}

Call::Call(Entry entry, const Arguments& args) : entry_(entry), numbers_{number_of(std::uint64_t{args.n})} {
  for (const auto& [name, value] : args.parameters) numbers_.push_back(number_of(value));
  for (const ArrayArgument& array : args.arrays) {
    arrays_.push_back(array.data);
    bytes_per_element_.push_back(array.bytes().size() / std::max<std::size_t>(args.n, 1));
  }
}

void Call::operator()(void* stream) const {
  if (const char* cause = entry_(numbers_.data(), arrays_.data(), stream)) throw ArgumentError(cause);
}

void Call::on_part(Range part, void* stream) const {
  if (part.size() == static_cast<std::size_t>(numbers_.front().integer)) return (*this)(stream);
  Call shifted = *this;
  shifted.numbers_.front() = number_of(std::uint64_t{part.size()});
  for (std::size_t k = 0; k < arrays_.size(); ++k)
    shifted.arrays_[k] = static_cast<std::byte*>(arrays_[k]) + (part.begin * bytes_per_element_[k]);
  shifted(stream);
}

}  // namespace lanewarp::function

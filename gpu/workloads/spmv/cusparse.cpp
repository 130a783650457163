#include "gpu/workloads/spmv/cusparse.hpp"

#if __has_include(<cusparse.h>)
#include <cusparse.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <memory>
#include <stdexcept>

#include "common/workloads/spmv.hpp"
#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {
namespace {

void* cusparse_library() {
  static void* const library = dlopen(fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR).c_str(), RTLD_NOW);
  return library;
}

template <class Signature>
Signature* cusparse_function(const char* name) {
  void* const symbol = cusparse_library() != nullptr ? dlsym(cusparse_library(), name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(fmt::format("{} cannot be loaded from cuSPARSE", name));
  return reinterpret_cast<Signature*>(symbol);
}

/// A function of cusparse.h, looked up once.
#define LANEWARP_CUSPARSE(name)                                          \
  [] {                                                                   \
    static auto* const found = cusparse_function<decltype(name)>(#name); \
    return found;                                                        \
  }()

void require(cusparseStatus_t status, const char* doing) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuSPARSE failed while {}: {}", doing,
                                         LANEWARP_CUSPARSE(cusparseGetErrorString)(status)));
}

/// It lasts as long as the process. Null without the library, or if that cannot start, as where it has no
/// code for the card.
cusparseHandle_t cusparse_handle() {
  static auto* const handle = []() -> cusparseHandle_t {
    cusparseHandle_t made = nullptr;
    const bool starts =
        cusparse_library() != nullptr && LANEWARP_CUSPARSE(cusparseCreate)(&made) == CUSPARSE_STATUS_SUCCESS;
    return starts ? made : nullptr;
  }();
  return handle;
}

/// The descriptors are made before the timed calls. Like ours, it gets no preprocessing of the matrix there.
template <class T, cusparseSpMVAlg_t Algorithm>
class CusparseProduct {
 public:
  explicit CusparseProduct(const Arguments& args) : a_(args) {
    if (a_.entries == 0) return;
    // Scratch is sized before there are arrays, and cuSPARSE refuses null pointers.
    const auto address = [](const void* array) {
      return array != nullptr ? const_cast<void*>(array) : reinterpret_cast<void*>(4096);
    };  // NOLINT(performance-no-int-to-ptr)
    cusparseSpMatDescr_t matrix = nullptr;
    require(LANEWARP_CUSPARSE(cusparseCreateCsr)(&matrix, a_.rows, a_.columns, a_.entries, address(a_.indptr),
                                                 address(a_.indices), address(a_.values), CUSPARSE_INDEX_32I,
                                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type),
            "describing the matrix");
    matrix_.reset(matrix, LANEWARP_CUSPARSE(cusparseDestroySpMat));
    const auto describe = [&](Index length, const T* array) {
      cusparseDnVecDescr_t vector = nullptr;
      require(LANEWARP_CUSPARSE(cusparseCreateDnVec)(&vector, length, address(array), type),
              "describing a vector");
      return std::shared_ptr<cusparseDnVecDescr>(vector, LANEWARP_CUSPARSE(cusparseDestroyDnVec));
    };
    x_ = describe(a_.columns, a_.x);
    y_ = describe(a_.rows, a_.y);
  }

  static std::size_t scratch(const CusparseProduct& product, const Device& /*device*/) {
    std::size_t bytes = 0;
    if (product.matrix_)
      require(product.call(LANEWARP_CUSPARSE(cusparseSpMV_bufferSize), &bytes), "sizing its buffer");
    return bytes;
  }

  static void run(const CusparseProduct& product, const Launch& on) {
    if (!product.matrix_)
      return check(cudaMemsetAsync(product.a_.y, 0, product.a_.rows * sizeof(T), on.stream), "clearing y");
    require(LANEWARP_CUSPARSE(cusparseSetStream)(cusparse_handle(), on.stream), "taking the stream");
    require(product.call(LANEWARP_CUSPARSE(cusparseSpMV), on.scratch), "multiplying");
  }

 private:
  static constexpr cudaDataType type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

  cusparseStatus_t call(auto* function, auto* last) const {
    static constexpr T one = 1;
    static constexpr T zero = 0;
    return function(cusparse_handle(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), x_.get(), &zero,
                    y_.get(), type, Algorithm, last);
  }

  Spmv<T> a_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> x_;
  std::shared_ptr<cusparseDnVecDescr> y_;
};

template <cusparseSpMVAlg_t Algorithm>
Kernel cusparse_kernel(std::string_view name) {
  using Single = CusparseProduct<float, Algorithm>;
  using Double = CusparseProduct<double, Algorithm>;
  return {.workload = "spmv",
          .variant = "vendor",
          .run = {&Single::run, &Double::run},
          .scratch = {&Single::scratch, &Double::scratch},
          .implementation = name,
          .suits = [](const Arguments& args) {
            // It refuses a matrix that repeats so many entries.
            return args.n <= args.length("y") * args.length("x") && cusparse_handle() != nullptr;
          }};
}

}  // namespace

std::vector<Kernel> cusparse_kernels() {
  return {cusparse_kernel<CUSPARSE_SPMV_CSR_ALG1>("cusparseSpMV, CSR_ALG1"),
          cusparse_kernel<CUSPARSE_SPMV_CSR_ALG2>("cusparseSpMV, CSR_ALG2")};
}

}  // namespace lanewarp::gpu
#else
std::vector<lanewarp::gpu::Kernel> lanewarp::gpu::cusparse_kernels() { return {}; }
#endif

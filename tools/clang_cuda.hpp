// For clang-tidy alone: what it needs to read CUDA as nvcc does.
#pragma once

// Clang refuses the `__host__` on CCCL 3.2's deduction guides; elsewhere that is the default.
#include <cuda/__cccl_config>
#undef _CCCL_HOST
#define _CCCL_HOST

// Device code is read in the host's pass, where CUB would take f64 atomics to be missing.
#include <nv/target>
#undef NV_PROVIDES_SM_60
#define NV_PROVIDES_SM_60 NV_IS_HOST

// The stores with a cache hint, which Clang's own CUDA headers lack.
template <class T>
__device__ void __stcs(T* to, T value);

template <class T>
__device__ void __stwb(T* to, T value);

// CUB's loads use placement new, which GCC's <new> declares for the host alone.
__device__ void* operator new(decltype(sizeof(0)) bytes, void* place) noexcept;

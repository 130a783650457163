name: lanewarp-clang
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22
  # For omp.h alone. In the main environment it would replace GCC's OpenMP runtime.
  - llvm-openmp

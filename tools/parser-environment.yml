name: lanewarp-parser
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - python-clang=22
  # For their headers: stddef.h and its like, and omp.h.
  - clang-22
  - llvm-openmp

name: lanewarp-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
  - llvm-openmp
  - gxx=14
  - fmt=12
  - nlohmann_json=3.12
  - zlib=1.3
  - libarchive=3.8
  - icu=78

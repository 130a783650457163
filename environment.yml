name: lanewarp
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The plain compiler packages: gxx_linux-64 would export -O2 -march=nocona and detune the kernels.
  - gxx=14
  - sysroot_linux-64=2.28
  - meson=1.12
  - ninja=1.13
  - pkg-config=0.29
  - xsimd=14.2
  - benchmark=1.9.5
  - gtest=1.18
  - fmt=12
  - cli11=2.7
  - nlohmann_json=3.12
  - libhwloc=2.15
  - zlib=1.3
  # The other builds link LZO, which is under the GPL and would be copied into an install.
  - libarchive=3.8.*=lgpl*
  - icu=78
  - cccl=3.2.0
  - cuda-nvml-dev=12.9
  - python=3.12
  - numpy=2.5
  - scipy=1.18
  - matplotlib-base=3.11
  - jinja2=3.1
  - pandas=3.0
  - pytest=9.1

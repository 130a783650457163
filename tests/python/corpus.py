"""Users' functions for the tests: the sound ones of tests/functions with their options, and two as text."""

import re
from pathlib import Path

from lanewarp.trying.texts import FILES

FOLDER = Path(__file__).resolve().parents[1] / "functions"

SOUND = {
    name: [str(file), "--function", name, f"-I{FOLDER / 'include'}", *options.split()]
    for file in sorted(FOLDER.glob("*.c*"))
    for options, name in re.findall(r"try:(.*?)(?: \*/)?\n[^(]*?(\w+)\(", file.read_text())
}

BRIEF = ("--benchmark_min_time=1x", "--benchmark_repetitions=1", "--benchmark_filter=-probe")

HEAT = """\
void heat(int n, double alpha, const double *u, double *next) {
#pragma omp parallel for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      const int c = i * n + j;
      next[c] = u[c] + alpha * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] - 4 * u[c]);
    }
}
"""
SQUARE = ("--length=u=n*n", "--length=next=n*n")

TOTAL = """\
#include <stddef.h>
float total(size_t n, const float *x) {
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < n; ++i) sum += x[i];
  return sum;
}
"""


def on_the_cpu(port):
    """A port's text as C++, in which one thread runs each kernel."""
    templates = [
        *(FILES / name for name in ("ranges.hpp", "arrays.hpp", "operators.hpp")),
        FOLDER / "serial_kernels.hpp",
    ]
    text = "".join(path.read_text() for path in templates) + port.rpartition("}  // namespace lanewarp")[2]
    text = re.sub(r"<<<.*?>>>\(", "(", text)
    entry = re.search(r"using port::(?:\w+::)*(\w+);", text)[1]
    text = re.sub(rf"(void {entry}\(.*cudaStream_t stream)\) {{", r"\1 = nullptr) {", text)
    return "using cudaStream_t = void*;\n#define __global__\n#define __device__\n#define __host__\n" + text

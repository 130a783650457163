/* The built-in add and reduce as plain functions, to hold their ports against the tuned kernels. */
#include <stddef.h>

void add(size_t n, const float* x, const float* y, float* out) {
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) out[i] = x[i] + y[i];
}

float reduce(size_t n, const float* x) {
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < n; i++) sum += x[i];
  return sum;
}

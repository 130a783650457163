/* Two functions for `lanewarp try`. docs/own-loop.md has their commands. */

void heat(int n, double alpha, const double* u, double* next) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++) {
#pragma omp simd
    for (int j = 1; j < n - 1; j++) {
      const int here = i * n + j;
      next[here] = u[here] + alpha * (u[here - n] + u[here - 1] + u[here + 1] + u[here + n] - 4 * u[here]);
    }
  }
}

void csr_product(int n, const int* start, const int* column, const double* value, const double* x, double* y) {
#pragma omp parallel for
  for (int row = 0; row < n; row++) {
    double sum = 0;
    for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[column[k]];
    y[row] = sum;
  }
}

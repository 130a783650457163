/* Functions that must get no time, and some that only the CPU can run. */
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void carries(size_t n, float *x) {
#pragma omp parallel for
  for (size_t i = 1; i < n; ++i) x[i] += x[i - 1];
}

void reads_ahead(int n, float *x) {
#pragma omp parallel for schedule(dynamic, 4096) if (n > 100000000)
  for (int i = 0; i < n - 1; ++i) x[i] = x[i + 1];
}

double lacks_reduction(size_t n, const double *x) {
  double sum = 0;
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) sum += x[i];
  return sum;
}

void lacks_private(int n, const float *x, float *out) {
  float twice;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    twice = 2 * x[i];
    out[i] = twice;
  }
}

void lacks_atomic(int n, const int *key, int *counts) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) counts[key[i]]++;
}

void overwrites(int n, const int *place, const float *x, float *out) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[place[i]] = x[i];
}

void lacks_barrier(int n, float *x, float *out) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < n; ++i) x[i] *= 2;
#pragma omp for
    for (int i = 0; i < n; ++i) out[i] = x[n - 1 - i];
  }
}

void packs(int n, const float *x, float *out) {
  int used = 0;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    int place;
#pragma omp atomic capture
    place = used++;
    out[place] = x[i];
  }
}

void passes_the_end(size_t n, const float *x, float *out) {
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) out[i] = x[i + 1] - x[i];
}

void precedes_the_start(int n, const float *x, float *out) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = x[i] - x[i - 1];
}

void overruns_a_local(int n, const float *x, float *out) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    volatile float table[4] = {0, 1, 2, 3};
    out[i] = x[i] > 2 ? table[i % 5] : 0 * (table[i % 5] != table[i % 5]);
  }
}

void crashes(int n, float *x) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[i] = *(volatile float *)(size_t)(i / n);
}

void gives_up(int n, float *x) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    if (x[i] < 2) exit(0);
}

void never_ends(int n, float *x) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    while (x[i] < 2) x[i] = *(volatile float *)&x[i] / 2;
}

void fails_when_large(int n, float *x) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[i + (n > 2000000 ? 4096 : 0)] = 1;
}

void prints(int n, float *x) {
  printf("scaling\n");
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[i] = 1 - x[i];
}

void sums_serially(int n, const float *x, float *out) {
  for (int i = 0; i < n; ++i) out[i] = x[i] + (i > 0 ? out[i - 1] : 0);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] /= i + 1;
}

double sums_by_thread(int n, const double *x) {
  double sum = 0;
#pragma omp parallel
  {
    double own = 0;
    for (int i = omp_get_thread_num(); i < n; i += omp_get_num_threads()) own += x[i];
#pragma omp critical
    sum += own;
  }
  return sum;
}

void draws(int n, float *x) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[i] = rand() / (float)RAND_MAX;
}

void points_at_a_local(int n, const float *x, float *out) {
  const float table[2] = {1, 2};
  const float *weights = table;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = weights[i % 2] * x[i];
}

/* Loops of scientific codes. The comment above each function that is tried has its options. */
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "grid.h"

#define DEPTH 3
#define PARALLEL_FOR _Pragma("omp parallel for")
#define PRAGMA(x) _Pragma(#x)
#define OMP(...) PRAGMA(omp __VA_ARGS__)

double softening = 0.01;
static const double weights[3] = {-205.0 / 72, 8.0 / 5, -1.0 / 5};
extern void write_checkpoint(const char *name);

struct body {
  float position[3];
  float mass;
};

typedef struct {
  double x, v;
  int cell;
  bool is_alive;
} particle;

typedef struct {
  double dt, drag;
  int cells;
} settings;

enum boundary { open_ends, periodic };

/* try: --set a=3 */
void triad(size_t n, double a, const double *x, const double *y, double *out) {
  PARALLEL_FOR
  for (size_t i = 0; i < n; i++) out[i] = x[i] + a * y[i];
}

/* try: */
double dot(int n, double *x, double *y) {
  double sum = 0;
  OMP(parallel for reduction(+ : sum))
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void axpy(int n, double a, const double *x, double *y);

/* try: --set steps=3 */
double descend(int n, int steps, double *direction, double *x) {
  double length = 0;
  for (int step = 0; step < steps; ++step) {
    length = sqrt(dot(n, x, x));
    axpy(n, -0.5 / length, direction, x);
  }
  return length;
}

static void axpy(int n, double a, const double *x, double *y) {
#pragma omp parallel for simd schedule(static) if (n > 10000)
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

/* try: --set steps=5 --length old=n*n --length new=n*n */
void jacobi(int n, int steps, real *old, real *new) {
  int i, j;
  for (int t = 0; t < steps; t++) {
#ifdef _OPENMP
#pragma omp parallel for private(j) default(none) \
    shared(n, old, new) collapse(2)
#endif
    for (i = 1; i <= n - 2; i++) {
      for (j = 1; j <= n - 2; j++) {
        new[AT(i, j)] = 0.25 * (old[AT(i - 1, j)] + old[AT(i + 1, j)] + old[AT(i, j - 1)] + old[AT(i, j + 1)]);
      }
    }
    real *swapped = old;
    old = new;
    new = swapped;
  }
}

/* try: --set tolerance=0.01 */
int relax(int n, double tolerance, double *u, double *next) {
  int iterations = 0;
  double change = 1;
  while (change > tolerance) {
    change = 0;
#pragma omp parallel for reduction(max : change)
    for (int i = 1; i < n - 1; i++) {
      next[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
      change = fmax(change, fabs(next[i] - u[i]));
    }
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) u[i] = next[i];
    if (++iterations == 20) break;
  }
  return iterations;
}

/* try: */
void laplacian(int n, const double u[n][n][n], double out[n][n][n]) {
#pragma omp parallel for collapse(DEPTH)
  for (int i = 2; i < n - 2; ++i)
    for (int j = 2; j < n - 2; ++j)
      for (int k = 2; k < n - 2; ++k) {
        double sum = 3 * weights[0] * u[i][j][k];
        for (int d = 1; d < 3; ++d)
          sum += weights[d] * (u[i + d][j][k] + u[i - d][j][k] + u[i][j + d][k] + u[i][j - d][k] + u[i][j][k + d] + u[i][j][k - d]);
        out[i][j][k] = sum;
      }
}

static inline float inverse_cube(float squared) { return 1 / (sqrt(squared + softening) * (squared + softening)); }

/* try: */
void gravity(int n, const struct body *bodies, float force[][3]) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < n; i++) {
    float sum[3] = {0};
    for (int j = 0; j < n; j++) {
      if (j == i) continue;
      float d[3], squared = 0;
      for (int k = 0; k < 3; k++) d[k] = bodies[j].position[k] - bodies[i].position[k], squared += SQUARE(d[k]);
      for (int k = 0; k < 3; k++) sum[k] += bodies[j].mass * d[k] * inverse_cube(squared);
    }
    memcpy(force[i], sum, sizeof sum);
  }
}

/* try: --set with.dt=0.01 --set with.drag=0.5 --set with.cells=64 --set ends=1 --values particles.v=-1:1 */
void push(long n, settings with, enum boundary ends, particle *particles) {
#pragma omp parallel for
  for (long i = n - 1; i >= 0; i--) {
    particle *p = &particles[i];
    if (!p->is_alive) continue;
    p->v *= 1 - with.drag * with.dt;
    p->x += p->v * with.dt;
    if (ends == periodic) p->x -= floor(p->x);
    p->cell = (int)(p->x * with.cells);
  }
}

/* try: --set omega=1.5 */
void red_black(int n, double omega, double *u) {
  for (int colour = 0; colour < 2; colour++)
#pragma omp parallel for
    for (int i = 1 + colour; i < n - 1; i += 2) u[i] += omega * (0.5 * (u[i - 1] + u[i + 1]) - u[i]);
}

/* try: --length bounds=4 */
void statistics(size_t n, const double *x, const uint32_t *flags, double *bounds) {
  double low = INFINITY, high = -INFINITY, product = 1;
  uint32_t any = 0, all = ~0u, parity = 0;
  int is_positive = 1, has_large = 0;
#pragma omp parallel for reduction(min : low) reduction(max : high) reduction(* : product) reduction(| : any) \
    reduction(& : all) reduction(^ : parity) reduction(&& : is_positive) reduction(|| : has_large)
  for (size_t i = 0; i < n; i++) {
    low = x[i] < low ? x[i] : low;
    high = x[i] > high ? x[i] : high;
    product *= 1 + (x[i] - 0.5) / n;
    any |= flags[i], all &= flags[i] | 1, parity ^= flags[i];
    is_positive = is_positive && x[i] > 0;
    has_large = has_large || x[i] > 0.999;
  }
  bounds[0] = low;
  bounds[1] = high;
  bounds[2] = product;
  bounds[3] = (any ^ all ^ parity) + is_positive + 2 * has_large;
}

/* try: */
float variance(int n, const float *x) {
  if (n < 2) return 0;
  float mean = 0, squares = 0;
#pragma omp parallel
  {
#pragma omp for reduction(+ : mean)
    for (int i = 0; i < n; i++) mean += x[i];
#pragma omp single
    mean /= n;
    float apart;
#pragma omp for reduction(+ : squares) nowait
    for (int i = 0; i < n; i++) {
      apart = x[i] - mean;
      squares += apart * apart;
    }
  }
  return squares / (n - 1);
}

/* try: */
void smooth_twice(int n, const float *conductivity, float *u) {
  float *flux = malloc(n * sizeof *flux);
  const float stencil[2] = {0.25f, -0.25f};
  memset(flux, 0, n * sizeof(float));
#pragma omp parallel for
  for (int i = 0; n - 1 > i; i = i + 1) flux[i] = harmonic_mean(conductivity[i], conductivity[i + 1]) * (u[i + 1] - u[i]);
#pragma omp parallel for
  for (int i = 1; i != n; ++i) u[i] += stencil[0] * flux[i] + stencil[1] * flux[i - 1];
  free(flux);
}

/* try: --length a=n*n --length b=n*n --length c=n*n */
void multiply(int n, const float *a, const float *b, float *c) {
  int i, j, k;
  float sum;
#pragma omp parallel for private(j, k, sum)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      sum = 0;
      for (k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

/* try: --length distance=n*n */
void triangle(int n, const double *x, double *distance) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) distance[i * n + j] = hypot(x[i], x[j]);
}

/* try: */
long inside_circle(long n, const double *x, const double *y) {
  long count = 0;
  bool has_outside = false;
#pragma omp parallel for
  for (long i = 0; i < n; i++) {
    if (x[i] * x[i] + y[i] * y[i] > 1) {
      has_outside = true;
      continue;
    }
#pragma omp atomic
    count++;
  }
  return has_outside ? count : -1;
}

/* try: */
double integrate(long n) {
  const double step = 1.0 / n;
  double x, sum = 0;
#pragma omp parallel for reduction(+ : sum) private(x)
  for (long i = 0; i < n; i++) {
    x = (i + 0.5) * step;
    sum = sum + 4 / (1 + x * x);
  }
  return sum * step;
}

/* try: */
void every_function(int n, const double *x, const float *y, double *wide, float *narrow) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const double v = x[i];
    const float w = y[i];
    int exponent;
    double whole;
    assert(isfinite(v) && !isnan(w) && !signbit(v));
    wide[i] = sin(v) + cos(v) + tan(v) + asin(v) + acos(v) + atan(v) + atan2(v, w) + sinh(v) + cosh(v) + tanh(v) + asinh(v) +
              acosh(1 + v) + atanh(v / 2) + exp(v) + exp2(v) + expm1(v) + log(v) + log2(v) + log10(v) + log1p(v) + logb(v) +
              pow(v, w) + cbrt(v) + erf(v) + erfc(v) + tgamma(1 + v) + lgamma(3 + v) + j0(v) + j1(v) + fmod(v, 0.3) +
              remainder(v, 0.3) + fdim(v, w) + fma(v, v, w) + ceil(v) + trunc(v) + round(v) + rint(v) + nearbyint(v) +
              lround(v) + lrint(v) + ilogb(v) + copysign(v, -1) + nextafter(v, 2) + ldexp(v, 2) + scalbn(v, 2) +
              frexp(v, &exponent) + modf(3 * v, &whole) + M_PI;
    narrow[i] = sinf(w) * cosf(w) + expf(-w) + logf(1 + w) + powf(w, 1.5f) + erff(w) + sqrt(w) + fabsf(w) + abs(exponent);
  }
}

#define EACH(i, count) for (int i = 0; i < (count); i++)
#define threads 4

static double corner(int n, const double cells[restrict static 1][n], const void *scale) {
  const double *factor = scale;
  return cells[0][n - 1] * *factor;
}

/* try: --length flat=n*n --values kind=0:1 --length debts=4 --values flat=-9:9 */
double old_habits(int n, const double *flat, const int *kind, long *debts) {
  const double(*cells)[n] = (const double(*)[n])flat;
  double sum = 0;
  assert(n > 0);
#pragma omp parallel
  {
    double own = 0;
#pragma omp for
    EACH(i, n) {
      enum boundary ends = kind[i];
      unsigned amount = threads;
      own += abs(cells[i][i]) + (ends == periodic ? corner(n, cells, flat) : 0);
#pragma omp atomic
      debts[i % 4] -= amount;
    }
#pragma omp critical
    sum += own;
  }
  return sum;
}

int main(void) {
  write_checkpoint("start");
  printf("%f\n", integrate(100));
  return 0;
}

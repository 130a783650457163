#pragma once

typedef double real;

#define AT(i, j) ((size_t)(i) * n + (j))
#define SQUARE(x) ((x) * (x))

inline real harmonic_mean(real a, real b) { return 2 * a * b / (a + b); }

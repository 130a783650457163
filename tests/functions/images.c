/* Loops of image processing. The comment above each function that is tried has its options. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SORT(a, b)          \
  do {                      \
    const int t = MIN(a, b); \
    b = MAX(a, b);          \
    a = t;                  \
  } while (0)

typedef struct {
  uint8_t r, g, b;
} pixel;

static int clamp(int value, int low, int high) { return MIN(MAX(value, low), high); }

/* try: */
void grey(size_t count, const pixel *in, uint8_t *out) {
#pragma omp parallel for
  for (size_t i = 0; i < count; i++) out[i] = (77 * in[i].r + 150 * in[i].g + 29 * in[i].b) >> 8;
}

/* try: --set gamma=2.2 */
void correct(int n, float gamma, const unsigned char *in, unsigned char *out) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) out[i] = (unsigned char)(255 * powf(in[i] / 255.0f, 1 / gamma) + 0.5f);
}

/* try: --set height=width --length in=width*height --length out=width*height */
void sobel(int width, int height, const uint8_t *in, int16_t *out) {
  static const int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  int down[3][3];
  for (int k = 0; k < 9; k++) down[k / 3][k % 3] = across[k % 3][k / 3];
#pragma omp parallel for
  for (int y = 0; y < height; y++) {
#pragma omp simd
    for (int x = 0; x < width; x++) {
      int gx = 0, gy = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          const int value = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
          gx += across[dy + 1][dx + 1] * value;
          gy += down[dy + 1][dx + 1] * value;
        }
      out[y * width + x] = abs(gx) + abs(gy);
    }
  }
}

/* try: */
void median(int n, const uint16_t *in, uint16_t *out) {
  int window[3];
#pragma omp parallel for private(window)
  for (int i = 1; i < n - 1; i++) {
    for (int k = 0; k < 3; k++) window[k] = in[i + k - 1];
    SORT(window[0], window[1]);
    SORT(window[1], window[2]);
    SORT(window[0], window[1]);
    out[i] = window[1];
  }
}

/* try: --length counts=256 */
void count_levels(size_t n, const uint8_t *in, unsigned *counts) {
#pragma omp parallel for
  for (int level = 0; level < 256; level++) counts[level] = 0;
#pragma omp parallel for reduction(+ : counts[:256])
  for (size_t i = 0; i < n; i++) counts[in[i]]++;
}

/* try: --length seen=256 --length hits=256 */
void mark_levels(int n, const uint8_t *in, uint64_t *seen, uint16_t *hits) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic update
    seen[in[i]] |= 1ull << (i % 64);
#pragma omp atomic
    hits[in[i]] = hits[in[i]] + 1;
  }
}

/* try: --set limit=50 --length escape=n*n */
void mandelbrot(int n, int limit, int *escape) {
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      const float cx = -2 + 3.0f * column / n, cy = -1.5f + 3.0f * row / n;
      float x = 0, y = 0;
      int k = 0;
      for (; k < limit && x * x + y * y < 4; k++) {
        const float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      escape[row * n + column] = k;
    }
}

/* try: --set offset=7 */
void brighten(unsigned n, int offset, signed char *samples) {
  signed char *const end = samples + n;
#pragma omp parallel for firstprivate(offset)
  for (signed char *p = samples; p < end; ++p) *p ^= offset;
}

/* try: --length in=n*n --length out=n*n */
void transpose(int n, const float *in, float *out) {
  enum { tile = 8 };
#pragma omp parallel for collapse(2)
  for (int i0 = 0; i0 < n; i0 += tile)
    for (int j0 = 0; j0 < n; j0 += tile)
      for (int i = i0; i < MIN(i0 + tile, n); i++)
        for (int j = j0; j < MIN(j0 + tile, n); j++) out[j * n + i] = in[i * n + j];
}

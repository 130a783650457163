// Loops of machine learning, in C++. The comment above each function that is tried has its options.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <vector>

namespace learning {

constexpr float epsilon = 1e-5F;

template <class T>
T sigmoid(T x) {
  return T(1) / (T(1) + std::exp(-x));
}

constexpr float squared(float x) { return x * x; }

struct Point {
  float x;
  float y;

  Point operator-(const Point& other) const { return {x - other.x, y - other.y}; }
  float length() const { return std::sqrt(squared(x) + squared(y)); }
};

struct Adam {
  float rate;
  float beta1;
  float beta2;
};

// try: --values x=-4:4
void swish(std::size_t n, const float* __restrict x, float* __restrict y, float* __restrict slope) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) {
    const auto s = sigmoid(x[i]);
    y[i] = x[i] * s;
    slope[i] = s + (y[i] * (1 - s));
  }
}

// try: --values x=-1:1
void relu(std::int64_t n, float* x) {
#pragma omp parallel for
  for (std::int64_t i = 0; i < n; ++i) x[i] = std::max(x[i], 0.0F);
}

// try:
void softmax(int n, const float* x, float* out) {
  auto top = std::numeric_limits<float>::lowest();
#pragma omp parallel for reduction(max : top)
  for (int i = 0; i < n; ++i) top = std::max(top, x[i]);
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; ++i) total += out[i] = std::exp(x[i] - top);
  const float scale = 1 / total;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] *= scale;
}

// try: --set width=48 --length x=rows*width --length gain=width --length out=rows*width
void layer_norm(int rows, int width, const float* x, const float* gain, float* out) {
#pragma omp parallel for
  for (int r = 0; r < rows; ++r) {
    const float* row = x + (static_cast<std::size_t>(r) * width);
    float mean = 0;
    float spread = 0;
#pragma omp simd reduction(+ : mean)
    for (int c = 0; c < width; ++c) mean += row[c];
    mean /= width;
    for (int c = 0; c < width; ++c) spread += squared(row[c] - mean);
    const auto normalised = [&](float v) { return (v - mean) / std::sqrt((spread / width) + epsilon); };
    for (int c = 0; c < width; ++c) out[(r * width) + c] = gain[c] * normalised(row[c]);
  }
}

// try: --set with.rate=0.001 --set with.beta1=0.9 --set with.beta2=0.999 --set step=3
void adam(std::size_t n, const Adam& with, int step, const float* gradient, float* m, float* v,
          float* weight) {
  const float bias = 1 - std::pow(with.beta1, step);
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) {
    m[i] = (with.beta1 * m[i]) + ((1 - with.beta1) * gradient[i]);
    v[i] = (with.beta2 * v[i]) + ((1 - with.beta2) * squared(gradient[i]));
    weight[i] -= with.rate * m[i] / bias / (std::sqrt(v[i]) + epsilon);
  }
}

// try: --length centres=8
void assign(int n, const Point* points, const Point* centres, std::uint8_t* label, double& inertia) {
  constexpr int clusters = 8;
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; ++i) {
    std::array<float, clusters> distance{};
    int best = 0;
    for (int k = 0; k < clusters; ++k) {
      distance[k] = (points[i] - centres[k]).length();
      if (distance[k] < distance[best]) best = k;
    }
    label[i] = best;
    sum += distance[best];
  }
  inertia = sum;
}

// try: --set lambda=0.5 --length table=1000*4 --length out=4*n --values token=0:999
void embed(int n, float lambda, const std::int64_t* token, const float* table, float* out) {
  using Index = std::int64_t;
  const Index width = 4;
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; ++i) {
    for (Index k = 0; k < width; ++k) out[(i * width) + k] = lambda * table[(token[i] * width) + k];
  }
}

// try: --set scale=0.01
Point quantise(int n, float scale, const float* x, std::int8_t* q) {
  float error = 0;
  float worst = 0;
#pragma omp parallel for reduction(+ : error) reduction(max : worst)
  for (int i = 0; i < n; ++i) {
    q[i] = static_cast<std::int8_t>(std::clamp(std::lround(x[i] / scale), -127L, 127L));
    const float apart = std::abs((q[i] * scale) - x[i]);
    error += apart;
    worst = std::max(worst, apart);
  }
  return {error / n, worst};
}

constexpr double cap = 0.7;

template <class T, int Power>
void raise_all(int n, T gain, const T* x, T* out) {
  const auto raised = [&](T value) {
    T product = gain;
    for (int k = 0; k < Power; ++k) product *= value;
    return product;
  };
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = raised(std::min(x[i], cap));
}

// try: --set gain=2
void cube(int n, double gain, const double* x, double* out) { raise_all<double, 3>(n, gain, x, out); }

}  // namespace learning

// try: --set steps=4
extern "C" void diffuse(int n, int steps, double* a, double* b) {
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) b[i] = (a[(i + n - 1) % n] + a[i] + a[(i + 1) % n]) / 3;
    std::swap(a, b);
  }
}

int main() {
  std::vector<float> x(100);
  learning::relu(100, x.data());
  std::printf("%f\n", x[0]);
}

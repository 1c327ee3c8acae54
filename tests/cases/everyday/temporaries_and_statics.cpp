// expect: throughout
// Arrays that a function makes for itself, and static locals that nothing writes.
#include <stdlib.h>
#include <string.h>

#include <complex>
#include <memory>
#include <utility>
#include <vector>
#include "check.h"

static void* must_have(size_t bytes) {
  void* block = malloc(bytes);
  if (block == nullptr) exit(3);
  return block;
}

static float weight(int at) {
  static float weights[3] = {0.25f, 0.5f, 0.25f};
  static int last = 2;
  return weights[last - at];
}

#pragma heddle
int blur(int rows, int cols, float* image) {
  const int cells = rows * cols;
  float* across = (float*)must_have(cells * sizeof *across);
  float* sums = (float*)calloc(rows, sizeof(float));
  if (!sums) return -1;
  memcpy(across, image, cells * sizeof(float));
  for (int r = 0; r < rows; r++)
    for (int c = 1; c < cols - 1; c++)
      for (int k = 0; k < 3; k++) sums[r] += weight(k) * across[r * cols + c + k - 1];
  float (*lines)[cols] = (float (*)[cols])image;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) lines[r][c] = across[r * cols + cols - 1 - c] + sums[r];
  free(across);
  free(sums);
  return 0;
}

struct Pair { float value; int twice; };

#pragma heddle
void relax(int steps, std::vector<float>& x) {
  const int n = x.size();
  std::vector<float> now(x), next;
  next.assign(n, 1);
  for (int t = 0; t < steps; t++) {
    Pair* pairs = new Pair[n]();
    for (int i = 1; i < n; i++) pairs[i] = {now[i - 1], 2 * i};
    for (int i = 0; i < n - 1; i++) next[i] = pairs[i].value + now.at(i + 1) / (1 + pairs[i].twice);
    delete[] pairs;
    std::swap(now, next);
  }
  float reversed[n];
  const auto ones = std::make_unique<int[]>(n);
  for (int i = 0; i < n; i++) ones[i]++;
  std::vector<std::complex<float>> turned(n);
  for (int i = 0; i < n; i++) reversed[n - 1 - i] = now[i], turned[i].imag(next[i]);
  for (int i = 0; i < n; i++) x[i] = reversed[i] * ones[n - 1 - i] + std::norm(turned[n - 1 - i]);
}

// The array would not fit where the code does not make it.
#pragma heddle
void mirror(long n, float* x) {
  for (int i = 0; i < 9; i++) x[i] += 1;
  if (n > 50) return;
  float cube[n * n * n];
  for (long i = 0; i < n; i++) cube[i * n * n] = x[i];
  for (long i = 0; i < n; i++) x[i] = cube[(n - 1 - i) * n * n];
}

int main() {
  for (const int rows : {0, 23}) {
    std::vector<float> image(rows * 41);
    FILL(float, image.data(), image.size(), 0, 1, 1);
    const int status = blur(rows, 41, image.data());
    relax(3, image);
    if (rows != 0) mirror(20, image.data()), mirror(100000, image.data());
    SHOW_INT(int, "status", &status, 1);
    SHOW_F32("image", image.data(), image.size());
  }
}

// Centers the rows of a matrix, and sums the squares of what is left.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "rows.h"

constexpr int rows = 64;

#ifdef ON_cpu
#include "center.cpp.h"
#include "energy.cpp.h"

static real centered_energy(std::vector<real> x) {
  real result = 0;
  if (center_cpu(rows, x.data()) != 0 || energy_cpu(rows * COLS, x.data(), &result) != 0) {
    std::exit(1);
  }
  return result;
}
#else
#include "center.cu.h"
#include "energy.cu.h"

static void require(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "GPU error: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

// A returned value becomes a device pointer, after the other parameters.
static real centered_energy(const std::vector<real>& x) {
  real* cells = nullptr;
  require(cudaMalloc(reinterpret_cast<void**>(&cells), (x.size() + 1) * sizeof(real)));
  real* sum = cells + x.size();
  require(cudaMemcpy(cells, x.data(), x.size() * sizeof(real), cudaMemcpyHostToDevice));
  require(center_gpu(rows, cells, nullptr));
  require(energy_gpu(rows * COLS, cells, sum, nullptr));
  real result = 0;
  require(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
  require(cudaFree(cells));
  return result;
}
#endif

int main() {
  std::vector<real> x(rows * COLS);
  for (int i = 0; i < rows * COLS; ++i) x[i] = i;

  // Each row is a ramp, whose variance is known.
  const real expected = rows * COLS * (real{COLS} * COLS - 1) / 12;
  const real found = centered_energy(x);
  std::printf("energy %.0f, expected %.0f\n", found, expected);
  return found != expected;
}

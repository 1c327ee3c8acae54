// The workloads that are bound by arithmetic. Each is timed against a product from cuBLAS.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "batched_gemm.cu.h"
#include "conv3x3.cu.h"
#include "int8_gemm.cu.h"
#include "linear_relu.cu.h"
#include "min_plus.cu.h"
#include "sgemm.cu.h"
#include "workloads.h"

namespace bench {
namespace {

Problem set_up_sgemm(Arrays& arrays, const Sizes& sizes) {
  const int m = sizes[0], n = sizes[1], k = sizes[2];
  const auto a = arrays.random<float>(m * k);
  const auto b = arrays.random<float>(k * n);
  const auto c = arrays.poisoned<float>(m * n);
  const auto cell = [=](size_t at) {
    const size_t i = at / n, j = at % n;
    return sum_of(k, [&](size_t p) { return double{a[i * k + p]} * b[p * n + j]; });
  };
  return like_formula(c, k, cell, sgemm_gpu, m, n, k, a, b, c).against(Product{1, m, n, k});
}

Problem set_up_linear_relu(Arrays& arrays, const Sizes& sizes) {
  const int rows = sizes[0], inputs = sizes[1], outputs = sizes[2];
  const auto x = arrays.random<float>(rows * inputs);
  const auto weight = arrays.random<float>(outputs * inputs);
  const auto bias = arrays.random<float>(outputs);
  const auto y = arrays.poisoned<float>(rows * outputs);
  const auto cell = [=](size_t at) {
    const size_t r = at / outputs, o = at % outputs;
    const Expected sum = sum_of(inputs + 1, [&](size_t i) {
      return i == 0 ? bias[o] : double{x[r * inputs + i - 1]} * weight[o * inputs + i - 1];
    });
    return Expected{std::max(sum.value, 0.0), sum.slack};
  };
  return like_formula(y, inputs, cell, linear_relu_gpu, rows, inputs, outputs, x, weight, bias, y)
      .against(Product{1, rows, outputs, inputs, true});
}

Problem set_up_batched_gemm(Arrays& arrays, const Sizes& sizes) {
  const int batch = sizes[0], m = sizes[1], n = sizes[2], k = sizes[3];
  const auto a = arrays.random<float>(batch * m * k);
  const auto b = arrays.random<float>(batch * k * n);
  const auto c = arrays.poisoned<float>(batch * m * n);
  const auto cell = [=](size_t at) {
    const size_t row = at / n, s = row / m, j = at % n;
    return sum_of(k, [&](size_t p) { return double{a[row * k + p]} * b[(s * k + p) * n + j]; });
  };
  return like_formula(c, k, cell, batched_gemm_gpu, batch, m, n, k, a, b, c)
      .against(Product{batch, m, n, k});
}

Problem set_up_int8_gemm(Arrays& arrays, const Sizes& sizes) {
  const int m = sizes[0], n = sizes[1], k = sizes[2];
  const auto a = arrays.random<int8_t>(m * k);
  const auto b = arrays.random<int8_t>(n * k);
  const auto c = arrays.poisoned<int32_t>(m * n);
  const auto cell = [=](size_t at) {
    const size_t i = at / n, j = at % n;
    return Expected{sum_of(k, [&](size_t p) { return a[i * k + p] * b[j * k + p]; }).value, 0};
  };
  return like_formula(c, k, cell, int8_gemm_gpu, m, n, k, a, b, c).against(Product{1, m, n, k});
}

Problem set_up_min_plus(Arrays& arrays, const Sizes& sizes) {
  const int n = sizes[0];
  const auto a = arrays.random<float>(n * n);
  const auto b = arrays.random<float>(n * n);
  const auto c = arrays.poisoned<float>(n * n);
  const auto cell = [=](size_t at) {
    const size_t i = at / n, j = at % n;
    float best = INFINITY;
    for (int p = 0; p < n; ++p) best = std::min(best, a[i * n + p] + b[p * n + j]);
    return Expected{best, 0};
  };
  return like_formula(c, n, cell, min_plus_gpu, n, a, b, c).against(Product{1, n, n, n});
}

Problem set_up_conv3x3(Arrays& arrays, const Sizes& sizes) {
  const int batch = sizes[0], inputs = sizes[1], outputs = sizes[2], size = sizes[3];
  const int padded = size + 2, taps = inputs * 9;
  const auto x = arrays.random<float>(batch * inputs * padded * padded);
  const auto w = arrays.random<float>(outputs * taps);
  const auto y = arrays.poisoned<float>(batch * outputs * size * size);
  const auto cell = [=](size_t at) {
    const size_t c = at % size, r = at / size % size, plane = at / size / size;
    const size_t o = plane % outputs, s = plane / outputs;
    return sum_of(taps, [&](size_t tap) {
      const size_t row = (s * inputs + tap / 9) * padded + r + tap / 3 % 3;
      return double{x[row * padded + c + tap % 3]} * w[o * taps + tap];
    });
  };
  // The time that as many operations take at the rate of the large product.
  constexpr int large = 4096;
  const double share = static_cast<double>(y.size()) * taps / std::pow(large, 3);
  return like_formula(y, taps, cell, conv3x3_gpu, batch, inputs, outputs, size, x, w, y)
      .against(Product{1, large, large, large, false, share});
}

}  // namespace

std::vector<Workload> arithmetic_workloads() {
  // Multiples of four are here too, since a launcher may keep a kernel for aligned rows.
  const std::vector<Sizes> products{
      {1, 1, 1}, {3, 5, 7}, {67, 131, 37}, {129, 35, 83}, {132, 136, 68}};
  return {
      {"sgemm", set_up_sgemm, products},
      {"linear_relu", set_up_linear_relu, products},
      {"batched_gemm", set_up_batched_gemm, {{1, 1, 1, 1}, {3, 67, 35, 19}, {2, 68, 132, 52}}},
      {"int8_gemm", set_up_int8_gemm, products},
      {"min_plus", set_up_min_plus, {{1}, {7}, {131}, {132}}},
      {"conv3x3", set_up_conv3x3, {{1, 1, 1, 1}, {2, 3, 5, 7}, {3, 5, 35, 13}}},
  };
}

}  // namespace bench

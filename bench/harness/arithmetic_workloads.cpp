// The workloads that are bound by arithmetic. All but dgemm are timed against cuBLAS.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "batched_gemm.cu.h"
#include "conv3x3.cu.h"
#include "int8_gemm.cu.h"
#include "linear_relu.cu.h"
#include "min_plus.cu.h"
#include "sgemm.cu.h"
#include "workloads.h"

// The launchers of bench/products.
extern "C" {
decltype(sgemm_gpu) sgemm_nt_gpu, sgemm_tn_gpu, sgemm_tt_gpu;
decltype(sgemm_gpu) sgemm_ipj_gpu, sgemm_jip_gpu, sgemm_jpi_gpu, sgemm_pij_gpu, sgemm_pji_gpu;
cudaError_t dgemm_gpu(int m, int n, int k, const double* a, const double* b, double* c,
                      cudaStream_t stream);
}

namespace bench {
namespace {

template <typename T, typename Launcher>
Problem product_of(Arrays& arrays, const Product& shape, Launcher launcher) {
  const size_t m = shape.m, n = shape.n, k = shape.k;
  const auto a = arrays.random<T>(m * k);
  const auto b = arrays.random<T>(k * n);
  const auto c = arrays.poisoned<T>(m * n);
  const auto cell = [=](size_t at) {
    const size_t i = at / n, j = at % n;
    const Expected sum = sum_of(k, [&](size_t p) {
      return double{a[shape.a_order == Order::Plain ? i * k + p : p * m + i]} *
             b[shape.b_order == Order::Plain ? p * n + j : j * k + p];
    });
    return Expected{sum.value, std::is_same_v<T, double> ? 1e-8 * sum.slack : sum.slack};
  };
  constexpr size_t term_cost = 8;  // A walk down a column misses the host's caches.
  return like_formula(c, term_cost * k, cell, launcher, shape.m, shape.n, shape.k, a, b, c);
}

template <auto Launcher, Order A = Order::Plain, Order B = Order::Plain>
Problem set_up_sgemm(Arrays& arrays, const Sizes& sizes) {
  const Product shape{1, sizes[0], sizes[1], sizes[2], A, B};
  return product_of<float>(arrays, shape, Launcher).against(shape);
}

Problem set_up_dgemm(Arrays& arrays, const Sizes& sizes) {
  const Product shape{1, sizes[0], sizes[1], sizes[2]};
  return product_of<double>(arrays, shape, dgemm_gpu)
      .against(DoublePeak{1.0 * shape.m * shape.n * shape.k});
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
      .against(Product{1, rows, outputs, inputs, Order::Plain, Order::Transposed, true});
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
      .against(Product{1, large, large, large, Order::Plain, Order::Plain, false, share});
}

// As m, n, k. A launcher picks its kernel by the shape, and by whether the rows are aligned.
std::vector<Sizes> small_products() {
  return {{1, 1, 1},       {3, 5, 7},       {67, 131, 37},  {129, 35, 83},  {132, 136, 68},
          {37, 40, 0},     {1, 301, 1001},  {301, 1, 1001}, {1, 1, 20000},  {5, 3, 20001},
          {64, 64, 20000}, {16, 1000, 500}, {700, 900, 70}, {701, 899, 71}, {1028, 1156, 36}};
}

std::vector<Sizes> small_layers() {
  std::vector<Sizes> layers = small_products();
  for (Sizes& sizes : layers) std::swap(sizes[1], sizes[2]);
  return layers;
}

std::vector<Sizes> small_batches() {
  return {{1, 1, 1, 1},    {3, 67, 35, 19}, {2, 68, 132, 52}, {2, 9, 12, 0},
          {3, 1, 77, 301}, {3, 77, 1, 301}, {2, 5, 3, 20000}, {40, 132, 260, 36}};
}

std::vector<Sizes> small_convolutions() {
  return {{1, 1, 1, 1}, {2, 3, 5, 7},    {3, 5, 35, 13},
          {2, 0, 3, 5}, {1, 2000, 2, 3}, {12, 4, 68, 28}};
}

}  // namespace

std::vector<Workload> arithmetic_workloads() {
  const std::vector<Sizes> products = small_products();
  return {
      {"sgemm", set_up_sgemm<sgemm_gpu>, products},
      {"sgemm_nt", set_up_sgemm<sgemm_nt_gpu, Order::Plain, Order::Transposed>, products},
      {"sgemm_tn", set_up_sgemm<sgemm_tn_gpu, Order::Transposed, Order::Plain>, products},
      {"sgemm_tt", set_up_sgemm<sgemm_tt_gpu, Order::Transposed, Order::Transposed>, products},
      {"sgemm_ipj", set_up_sgemm<sgemm_ipj_gpu>, products},
      {"sgemm_jip", set_up_sgemm<sgemm_jip_gpu>, products},
      {"sgemm_jpi", set_up_sgemm<sgemm_jpi_gpu>, products},
      {"sgemm_pij", set_up_sgemm<sgemm_pij_gpu>, products},
      {"sgemm_pji", set_up_sgemm<sgemm_pji_gpu>, products},
      {"dgemm", set_up_dgemm, products},
      {"linear_relu", set_up_linear_relu, small_layers()},
      {"batched_gemm", set_up_batched_gemm, small_batches()},
      {"int8_gemm", set_up_int8_gemm, products},
      {"min_plus", set_up_min_plus, {{1}, {7}, {131}, {132}, {803}, {804}}},
      {"conv3x3", set_up_conv3x3, small_convolutions()},
  };
}

}  // namespace bench

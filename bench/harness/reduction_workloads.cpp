// The memory-bound workloads that sum floats. Their references are in double, since a serial float
// sum over a long row is further from the truth than a regrouped one. A set-up function takes the
// launcher, and so serves every spelling of its loop.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "column_sum.cu.h"
#include "dot.cu.h"
#include "layer_norm.cu.h"
#include "matvec.cu.h"
#include "softmax.cu.h"
#include "workloads.h"

// The launchers of bench/spellings, whose headers exist only in a generated folder.
extern "C" {
decltype(column_sum_gpu) column_sum_by_rows_gpu;
decltype(dot_gpu) dot_by_pointers_gpu;
decltype(matvec_gpu) matvec_in_memory_gpu;
decltype(softmax_gpu) softmax_by_helpers_gpu;
cudaError_t layer_norm_in_double_gpu(int, int, const double*, const double*, const double*, double*,
                                     cudaStream_t);
}

namespace bench {
namespace {

template <auto launcher>
Problem set_up_dot(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.random<float>(sizes[0]);
  const auto y = arrays.random<float>(sizes[0]);
  const auto result = arrays.poisoned<float>(1);
  const auto cell = [=](size_t) {
    return sum_of(x.size(), [&](size_t i) { return double{x[i]} * y[i]; });
  };
  return like_formula(result, x.size(), cell, launcher, sizes[0], x, y, result)
      .against(copy_of(x, y, result));
}

template <auto launcher>
Problem set_up_column_sum(Arrays& arrays, const Sizes& sizes) {
  const int rows = sizes[0], cols = sizes[1];
  const auto x = arrays.random<float>(area(sizes));
  const auto sums = arrays.poisoned<float>(cols);
  const auto cell = [=](size_t c) {
    return sum_of(rows, [&](size_t r) { return x[r * cols + c]; });
  };
  return like_formula(sums, rows, cell, launcher, rows, cols, x, sums).against(copy_of(x, sums));
}

template <auto launcher>
Problem set_up_matvec(Arrays& arrays, const Sizes& sizes) {
  const int rows = sizes[0], cols = sizes[1];
  const auto a = arrays.random<float>(area(sizes));
  const auto x = arrays.random<float>(cols);
  const auto y = arrays.poisoned<float>(rows);
  const auto cell = [=](size_t r) {
    return sum_of(cols, [&](size_t c) { return double{a[r * cols + c]} * x[c]; });
  };
  return like_formula(y, cols, cell, launcher, rows, cols, a, x, y).against(copy_of(a, x, y));
}

// Runs write_row(r, the row's first cell) to put the right values in the host's `out`.
template <typename T, typename WriteRow>
auto by_rows(const Array<T>& out, const Sizes& sizes, WriteRow write_row) {
  return [=](const auto&...) {
    parallel_for(sizes[0], sizes[1], [&](size_t r) { write_row(r, out.host() + r * sizes[1]); });
  };
}

template <auto launcher>
Problem set_up_softmax(Arrays& arrays, const Sizes& sizes) {
  const int cols = sizes[1];
  const auto x = arrays.random<float>(area(sizes));
  const auto y = arrays.poisoned<float>(area(sizes));
  const auto reference = by_rows(y, sizes, [=](size_t r, float* out) {
    const float* in = x.host() + r * cols;
    const double peak = *std::max_element(in, in + cols);
    const double total = sum_of(cols, [&](size_t c) { return std::exp(in[c] - peak); }).value;
    for (int c = 0; c < cols; ++c) out[c] = static_cast<float>(std::exp(in[c] - peak) / total);
  });
  return like_c(y, {1e-4, 0}, reference, launcher, sizes[0], cols, x, y).against(copy_of(x, y));
}

template <typename T, auto launcher>
Problem set_up_layer_norm(Arrays& arrays, const Sizes& sizes) {
  const int cols = sizes[1];
  const auto x = arrays.random<T>(area(sizes));
  const auto gain = arrays.random<T>(cols);
  const auto bias = arrays.random<T>(cols);
  const auto y = arrays.poisoned<T>(area(sizes));
  const auto reference = by_rows(y, sizes, [=](size_t r, T* out) {
    const T* in = x.host() + r * cols;
    const double mean = sum_of(cols, [&](size_t c) { return in[c]; }).value / cols;
    const auto square = [&](size_t c) { return (in[c] - mean) * (in[c] - mean); };
    const double scale = 1 / std::sqrt(sum_of(cols, square).value / cols + 1e-5);
    for (int c = 0; c < cols; ++c) {
      out[c] = static_cast<T>((in[c] - mean) * scale * gain[c] + bias[c]);
    }
  });
  const Tolerance tolerance{sizeof(T) == sizeof(float) ? 1e-4 : 1e-11, 1};
  return like_c(y, tolerance, reference, launcher, sizes[0], cols, x, gain, bias, y)
      .against(copy_of(x, gain, bias, y));
}

}  // namespace

std::vector<Workload> reduction_workloads() {
  return {
      {"dot", set_up_dot<dot_gpu>, small_lines()},
      {"dot_by_pointers", set_up_dot<dot_by_pointers_gpu>, small_lines()},
      {"column_sum", set_up_column_sum<column_sum_gpu>, small_planes()},
      {"column_sum_by_rows", set_up_column_sum<column_sum_by_rows_gpu>, small_planes()},
      {"matvec", set_up_matvec<matvec_gpu>, small_planes()},
      {"matvec_in_memory", set_up_matvec<matvec_in_memory_gpu>, small_planes()},
      {"softmax", set_up_softmax<softmax_gpu>, small_planes()},
      {"softmax_by_helpers", set_up_softmax<softmax_by_helpers_gpu>, small_planes()},
      {"layer_norm", set_up_layer_norm<float, layer_norm_gpu>, small_planes()},
      {"layer_norm_in_double", set_up_layer_norm<double, layer_norm_in_double_gpu>, small_planes()},
  };
}

}  // namespace bench

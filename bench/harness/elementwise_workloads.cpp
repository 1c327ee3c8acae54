// The memory-bound workloads that have no float sum to regroup.
#include <cstddef>
#include <cstdint>

#include "bias_relu.cu.h"
#include "blend.cu.h"
#include "blur5.cu.h"
#include "crop_add.cu.h"
#include "decode_pcm.cu.h"
#include "diffuse7.cu.h"
#include "histogram.cu.h"
#include "saxpy.cu.h"
#include "to_gray.cu.h"
#include "transpose.cu.h"
#include "workloads.h"

// The samples themselves, compiled for the host.
extern "C" {
void bias_relu(int, int, const float*, const float*, float*);
void blend(int, int, const uint8_t*, const uint8_t*, uint8_t*);
void blur5(int, const float*, float*);
void crop_add(int, int, const uint8_t*, int, const uint8_t*, int, uint8_t*, int);
void decode_pcm(int, float, const int16_t*, float*);
void diffuse7(int, const float*, float*);
void histogram(int, const uint8_t*, int*);
void saxpy(int, float, const float*, float*);
void to_gray(int, const uint8_t*, uint8_t*);
}

namespace bench {
namespace {

constexpr Tolerance exact{};
constexpr Tolerance fused{1e-6, 1};

Problem set_up_saxpy(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.random<float>(sizes[0]);
  const auto y = arrays.random<float>(sizes[0]);
  return like_c(y, fused, saxpy, saxpy_gpu, sizes[0], 0.7f, x, y).against(copy_of(x, y, y));
}

Problem set_up_blend(Arrays& arrays, const Sizes& sizes) {
  const auto a = arrays.random<uint8_t>(sizes[0]);
  const auto b = arrays.random<uint8_t>(sizes[0]);
  const auto out = arrays.poisoned<uint8_t>(sizes[0]);
  return like_c(out, exact, blend, blend_gpu, sizes[0], 77, a, b, out).against(copy_of(a, b, out));
}

Problem set_up_decode_pcm(Arrays& arrays, const Sizes& sizes) {
  const auto samples = arrays.random<int16_t>(sizes[0]);
  const auto out = arrays.poisoned<float>(sizes[0]);
  return like_c(out, exact, decode_pcm, decode_pcm_gpu, sizes[0], 3e-5f, samples, out)
      .against(copy_of(samples, out));
}

Problem set_up_bias_relu(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.random<float>(area(sizes));
  const auto bias = arrays.random<float>(sizes[1]);
  const auto y = arrays.poisoned<float>(area(sizes));
  return like_c(y, exact, bias_relu, bias_relu_gpu, sizes[0], sizes[1], x, bias, y)
      .against(copy_of(x, bias, y));
}

Problem set_up_crop_add(Arrays& arrays, const Sizes& sizes) {
  const auto cells = [&](size_t pitch) { return (sizes[0] - 1) * pitch + sizes[1]; };
  const auto a = arrays.random<uint8_t>(cells(sizes[2]));
  const auto b = arrays.random<uint8_t>(cells(sizes[3]));
  const auto out = arrays.poisoned<uint8_t>(cells(sizes[4]));
  return like_c(out, exact, crop_add, crop_add_gpu, sizes[0], sizes[1], a, sizes[2], b, sizes[3],
                out, sizes[4])
      .against(Copy{3 * area(sizes)});
}

Problem set_up_to_gray(Arrays& arrays, const Sizes& sizes) {
  const auto rgb = arrays.random<uint8_t>(size_t{3} * sizes[0]);
  const auto gray = arrays.poisoned<uint8_t>(sizes[0]);
  return like_c(gray, exact, to_gray, to_gray_gpu, sizes[0], rgb, gray).against(copy_of(rgb, gray));
}

Problem set_up_transpose(Arrays& arrays, const Sizes& sizes) {
  const auto in = arrays.random<float>(area(sizes));
  const auto out = arrays.poisoned<float>(area(sizes));
  const int rows = sizes[0], cols = sizes[1];
  const auto cell = [=](size_t at) { return Expected{in[at % rows * cols + at / rows], 0}; };
  return like_formula(out, 1, cell, transpose_gpu, rows, cols, in, out).against(copy_of(in, out));
}

Problem set_up_blur5(Arrays& arrays, const Sizes& sizes) {
  const size_t n = sizes[0];
  const auto in = arrays.random<float>(n * n);
  const auto out = arrays.poisoned<float>(n * n);
  return like_c(out, fused, blur5, blur5_gpu, sizes[0], in, out).against(copy_of(in, out));
}

Problem set_up_diffuse7(Arrays& arrays, const Sizes& sizes) {
  const size_t n = sizes[0];
  const auto in = arrays.random<float>(n * n * n);
  const auto out = arrays.poisoned<float>(n * n * n);
  return like_c(out, fused, diffuse7, diffuse7_gpu, sizes[0], in, out).against(copy_of(in, out));
}

Problem set_up_histogram(Arrays& arrays, const Sizes& sizes) {
  const auto values = arrays.random<uint8_t>(sizes[0]);
  const auto counts = arrays.filled<int>(256, noise<uint8_t>);
  return like_c(counts, exact, histogram, histogram_gpu, sizes[0], values, counts)
      .against(copy_of(values, counts, counts));
}

}  // namespace

std::vector<Workload> elementwise_workloads() {
  const std::vector<Sizes> crops{
      {1, 1, 1, 1, 1}, {3, 5, 7, 6, 5}, {19, 67, 71, 80, 69}, {5, 4133, 4141, 4133, 4135}};
  return {
      {"saxpy", set_up_saxpy, small_lines()},
      {"blend", set_up_blend, small_lines()},
      {"decode_pcm", set_up_decode_pcm, small_lines()},
      {"bias_relu", set_up_bias_relu, small_planes()},
      {"crop_add", set_up_crop_add, crops},
      {"to_gray", set_up_to_gray, small_lines()},
      {"transpose", set_up_transpose, small_planes()},
      {"blur5", set_up_blur5, {{1}, {3}, {37}, {131}}},
      {"diffuse7", set_up_diffuse7, {{1}, {3}, {11}, {35}}},
      {"histogram", set_up_histogram, small_lines()},
  };
}

}  // namespace bench

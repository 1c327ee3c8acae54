// The workloads with a running value. Sums of small whole numbers are exact in any order.
#include <cstddef>
#include <cstdint>

#include "keep_positive.cu.h"
#include "running_rows.cu.h"
#include "running_sum.cu.h"
#include "workloads.h"

// The samples themselves, compiled for the host.
extern "C" {
void keep_positive(int, const float*, float*);
void running_rows(int, int, const float*, float*);
void running_sum(int, const float*, float*);
}

namespace bench {
namespace {

constexpr Tolerance exact{};

// From -2 to 2.
float small_whole(size_t at) { return static_cast<float>(noise<uint32_t>(at) % 5) - 2; }

Problem set_up_running_sum(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.filled<float>(sizes[0], small_whole);
  const auto y = arrays.poisoned<float>(sizes[0]);
  return like_c(y, exact, running_sum, running_sum_gpu, sizes[0], x, y).against(copy_of(x, y));
}

Problem set_up_running_rows(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.filled<float>(area(sizes), small_whole);
  const auto y = arrays.poisoned<float>(area(sizes));
  return like_c(y, exact, running_rows, running_rows_gpu, sizes[0], sizes[1], x, y)
      .against(copy_of(x, y));
}

// Half of the cells are kept.
Problem set_up_keep_positive(Arrays& arrays, const Sizes& sizes) {
  const auto x = arrays.random<float>(sizes[0]);
  const auto kept = arrays.poisoned<float>(sizes[0]);
  return like_c(kept, exact, keep_positive, keep_positive_gpu, sizes[0], x, kept)
      .against(Copy{x.size() * sizeof(float) * 3 / 2});
}

}  // namespace

std::vector<Workload> scan_workloads() {
  return {
      {"running_sum", set_up_running_sum, small_lines()},
      {"running_rows", set_up_running_rows, small_planes()},
      {"keep_positive", set_up_keep_positive, small_lines()},
  };
}

}  // namespace bench

#include "measure.h"

#include <cmath>
#include <variant>

namespace bench {
namespace {

constexpr size_t band_cells = 4096;  // A multiple of 256 bytes for every type.
constexpr double longest_call_ms = 500;
constexpr double slow_call_ms = 50;
constexpr int slow_repeats = 3;

Problem set_up(const Workload& workload, const Sizes& sizes, const Row& row, size_t band) {
  Arrays arrays(row.shifts, band);
  return workload.set_up(arrays, sizes);
}

void launch_and_verify(const Problem& problem) {
  problem.launch(nullptr);
  check(cudaDeviceSynchronize());
  problem.verify();
}

// Grows the first size in steps, since a size that leaves the device idle predicts too long a time.
Sizes affordable_sizes(const Workload& workload, const Row& row) {
  constexpr int growth = 4;
  Sizes sizes = row.sizes;
  for (int divisor = 1024; divisor > 1; divisor /= growth) {
    sizes[0] = static_cast<int>(std::ceil(row.sizes[0] / std::pow(divisor, 1.0 / workload.degree)));
    const double ms = median_ms(set_up(workload, sizes, row, band_cells).launch, 1);
    if (ms * divisor <= longest_call_ms) break;
    if (ms * growth > longest_call_ms) return sizes;
  }
  return row.sizes;
}

}  // namespace

Measurement check_and_time(const Workload& workload, const Row& row) {
  Measurement result{affordable_sizes(workload, row)};
  const Problem problem = set_up(workload, result.sizes, row, band_cells);
  launch_and_verify(problem);
  result.repeats = slow_repeats;
  result.ms = median_ms(problem.launch, slow_repeats);
  if (result.ms < slow_call_ms) {
    result.repeats = usual_repeats;
    result.ms = median_ms(problem.launch, usual_repeats);
  }
  result.baseline_ms =
      std::visit([](const auto& it) { return baseline_ms(it, usual_repeats); }, problem.baseline);
  return result;
}

void check_without_bands(const Workload& workload, const Row& row) {
  launch_and_verify(set_up(workload, row.sizes, row, 0));
}

}  // namespace bench

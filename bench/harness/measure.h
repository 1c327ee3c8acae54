#pragma once

#include "rows.h"
#include "workloads.h"

namespace bench {

inline constexpr int usual_repeats = 11;

struct Measurement {
  Sizes sizes;  // The row's, unless they would take too long.
  int repeats = 0;
  double ms = 0, baseline_ms = 0;
};

// Both throw at a wrong result or a CUDA error.
Measurement check_and_time(const Workload& workload, const Row& row);
void check_without_bands(const Workload& workload, const Row& row);

}  // namespace bench

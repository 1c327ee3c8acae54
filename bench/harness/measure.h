#pragma once

#include <string>

#include "rows.h"

namespace bench {

struct Measurement {
  double ms = 0, baseline_ms = 0;
  std::string note{};

  double ratio() const { return baseline_ms / ms; }
};

// Both throw at a wrong result or a CUDA error.
Measurement check_and_time(const Row& row, Yardstick yardstick);
void check_without_bands(const Row& row);

}  // namespace bench

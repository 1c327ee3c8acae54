// How each sample is called and checked. `sizes` holds its int parameters in order.
#pragma once

#include <string>
#include <vector>

#include "problem.h"

namespace bench {

using Sizes = std::vector<int>;

struct Workload {
  std::string name;
  Problem (*set_up)(Arrays& arrays, const Sizes& sizes);
  std::vector<Sizes> small_sizes;
  int degree = 1;  // The work grows with this power of the first size.
};

std::vector<Workload> memory_workloads();
std::vector<Workload> arithmetic_workloads();

}  // namespace bench

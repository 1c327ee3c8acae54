// How each loop is called and checked. `sizes` holds its int parameters in order.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "problem.h"

namespace bench {

using Sizes = std::vector<int>;

inline size_t area(const Sizes& sizes) { return static_cast<size_t>(sizes[0]) * sizes[1]; }

struct Workload {
  std::string name;
  Problem (*set_up)(Arrays& arrays, const Sizes& sizes);
  std::vector<Sizes> small_sizes;
};

std::vector<Workload> elementwise_workloads();
std::vector<Workload> reduction_workloads();
std::vector<Workload> scan_workloads();
std::vector<Workload> arithmetic_workloads();

const Workload& workload_named(const std::string& name);

// Small sizes for loops over one axis, and over rows and columns.
std::vector<Sizes> small_lines();
std::vector<Sizes> small_planes();

}  // namespace bench

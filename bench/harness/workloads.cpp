#include "workloads.h"

#include <algorithm>
#include <map>

namespace bench {

const Workload& workload_named(const std::string& name) {
  static const auto by_name = [] {
    std::map<std::string, Workload> all;
    for (const auto& kind : {elementwise_workloads(), reduction_workloads(), scan_workloads(),
                             arithmetic_workloads()}) {
      for (const Workload& workload : kind) all.emplace(workload.name, workload);
    }
    return all;
  }();
  return by_name.at(name);
}

std::vector<Sizes> small_lines() { return {{0}, {1}, {7}, {37}, {1031}, {9001}, {300007}}; }

// A launcher picks its kernel by the length of the rows and by whether they can fill the device.
std::vector<Sizes> small_planes() {
  constexpr int few = 3;
  constexpr int most_cells = 1 << 23;
  std::vector<Sizes> planes{{1, 1}, {67, 2}, {37, 131}, {133, 35}, {132, 256}};
  for (const int length : {1, 3, 17, 33, 255, 1000, 5003, 20011, 60001, 300007}) {
    for (const int count : {few, std::min(most_cells / length, 4099)}) {
      planes.push_back({count, length});
      if (count != length) planes.push_back({length, count});
    }
  }
  return planes;
}

}  // namespace bench

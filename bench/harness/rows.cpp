#include "rows.h"

#include <functional>
#include <map>
#include <numeric>
#include <set>

namespace bench {
namespace {

std::vector<Row> memory_rows() {
  return {
      {"saxpy", {134217731}, {}, 0.97},
      {"saxpy", {134217731}, {1, 1}, 0.97},
      {"saxpy", {134217731}, {1, 2}, 0.97},
      {"blend", {536870917}, {}, 0.97},
      {"blend", {536870917}, {1, 6, 3}, 0.97},
      {"decode_pcm", {268435459}, {1, 3}, 0.95},
      {"bias_relu", {32768, 4099}, {}, 0.95},
      {"crop_add", {16384, 16381, 16411, 16397, 16383}, {}, 0.95},
      {"to_gray", {268435459}, {}, 0.92},
      {"transpose", {8191, 16385}, {}, 0.88},
      {"dot", {134217731}, {1, 2}, 0.97},
      {"column_sum", {65536, 4099}, {}, 0.92},
      {"matvec", {16384, 16387}, {}, 0.97},
      {"softmax", {65536, 2049}, {}, 0.92},
      {"softmax", {4096, 50257}, {}, 0.88},
      {"layer_norm", {131072, 768}, {}, 0.95},
      {"blur5", {12289}, {}, 0.90},
      {"diffuse7", {513}, {}, 0.82},
      {"histogram", {536870917}, {}, 0.60},
  };
}

std::vector<Row> arithmetic_rows() {
  return {
      {"sgemm", {4096, 4096, 4096}, {}, 0.95},
      {"sgemm", {4095, 4097, 4093}, {}, 0.95},
      {"sgemm", {1024, 1024, 1024}, {}, 1},
      {"linear_relu", {8192, 768, 3072}, {}, 1},
      {"batched_gemm", {256, 256, 256, 64}, {}, 1},
      {"int8_gemm", {4096, 4096, 4096}, {}, 1 / 0.5},
      {"min_plus", {4096}, {}, 1 / 2.3},
      {"conv3x3", {32, 64, 128, 56}, {}, 0.70},
  };
}

std::vector<Row> shape_rows() {
  constexpr double bar = 0.6;
  std::vector<Row> rows;
  for (const char* name : {"sgemm", "sgemm_nt", "sgemm_tn", "sgemm_tt"})
    rows.push_back({name, {2048, 2048, 2048}, {}, bar});
  for (const int n : {256, 511, 1000, 3001}) rows.push_back({"sgemm", {n, n, n}, {}, bar});
  for (const Sizes& sizes : {Sizes{64, 64, 65536}, {65536, 64, 64}, {16, 4096, 4096}})
    rows.push_back({"sgemm", sizes, {}, bar});
  return rows;
}

std::vector<Row> order_rows() {
  std::vector<Row> rows;
  for (const char* name :
       {"sgemm", "sgemm_ipj", "sgemm_jip", "sgemm_jpi", "sgemm_pij", "sgemm_pji"})
    rows.push_back({name, {4096, 4096, 4096}, {}, 0.9});
  return rows;
}

std::vector<Row> double_rows() { return {{"dgemm", {4096, 4096, 4096}, {}, 0.75}}; }

std::vector<Row> sweep_rows() {
  constexpr int least_cells = (256 << 20) / sizeof(float);
  constexpr int on_chip_cells = (512 << 10) / sizeof(float);  // Registers and L1 of one SM.
  std::vector<Row> rows;
  for (const std::string name :
       {"bias_relu", "softmax", "layer_norm", "matvec", "column_sum", "transpose"}) {
    const bool rereads = name == "softmax" || name == "layer_norm";
    for (const int length : {3, 17, 64, 255, 1000, 4097, 65537, 1048577}) {
      const double bar = rereads && length > on_chip_cells ? 0.4 : 0.5;
      rows.push_back({name, {(least_cells + length - 1) / length, length}, {}, bar});
    }
  }
  return rows;
}

std::vector<Row> spelling_rows() {
  const std::map<std::string, std::string> second{{"dot", "dot_by_pointers"},
                                                  {"column_sum", "column_sum_by_rows"},
                                                  {"matvec", "matvec_in_memory"},
                                                  {"softmax", "softmax_by_helpers"},
                                                  {"layer_norm", "layer_norm_in_double"}};
  std::vector<Row> rows;
  for (const Row& first : memory_rows()) {
    if (second.count(first.workload) == 0) continue;
    rows.push_back({second.at(first.workload), first.sizes, first.shifts, 0.9, first.workload});
  }
  return rows;
}

// Where rows are too few to fill the device the input is read twice, which caps the ratio.
std::vector<Row> scan_rows() {
  constexpr int cells = (512 << 20) / sizeof(float);
  std::vector<Row> rows = {{"running_sum", {cells + 3}, {}, 0.6},
                           {"running_sum", {cells + 3}, {1, 2}, 0.6},
                           {"keep_positive", {cells + 3}, {}, 0.4}};
  for (const int length : {3, 17, 64, 255, 1000, 4097, 65537, 1048577})
    rows.push_back({"running_rows", {cells / length, length}, {}, 0.5});
  return rows;
}

std::vector<Row> call_rows() {
  return {{"saxpy", {1000}, {}, 1 / 1.5}, {"dot", {1000}, {}, 1 / 3.0}};
}

std::vector<std::vector<int>> shifts_for(const Sizes& sizes) {
  const double volume = std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies());
  if (sizes.size() > 1 && volume > (sizes.size() == 2 ? 1e5 : 1e7)) return {{}, {1, 6, 3, 2}};
  return {{}, {1, 1, 1, 1}, {1, 6, 3, 2}, {3, 0, 13, 7}};
}

std::vector<Row> small_rows(const std::vector<Row>& timed) {
  std::set<std::string> seen;
  std::vector<Row> rows;
  for (const Row& row : timed) {
    if (!seen.insert(row.workload).second) continue;
    for (const Sizes& sizes : workload_named(row.workload).small_sizes) {
      for (const auto& shifts : shifts_for(sizes)) rows.push_back({row.workload, sizes, shifts});
    }
  }
  return rows;
}

}  // namespace

std::string label_of(const Row& row) {
  std::string label = row.workload;
  for (const int size : row.sizes) label += " " + std::to_string(size);
  if (!row.shifts.empty()) label += " ";
  for (const int shift : row.shifts) label += "+" + std::to_string(shift);
  return label;
}

std::vector<Group> timed_groups() {
  return {
      {"memory", memory_rows(), Yardstick::Baseline, Summary::GeometricMean, 0.91},
      {"sweep", sweep_rows(), Yardstick::Baseline, Summary::Mean, 0.8},
      {"spelling", spelling_rows(), Yardstick::FirstSpelling},
      {"scan", scan_rows()},
      {"call", call_rows(), Yardstick::EmptyLaunch},
      {"arithmetic", arithmetic_rows()},
      {"shapes", shape_rows(), Yardstick::Baseline, Summary::GeometricMean, 0.9},
      {"orders", order_rows(), Yardstick::Baseline, Summary::Spread, 1 / 1.05},
      {"fp64", double_rows()},
  };
}

std::vector<Group> small_groups() {
  return {
      {"memory", small_rows(memory_rows())}, {"spelling", small_rows(spelling_rows())},
      {"scan", small_rows(scan_rows())},     {"arithmetic", small_rows(arithmetic_rows())},
      {"shapes", small_rows(shape_rows())},  {"orders", small_rows(order_rows())},
      {"fp64", small_rows(double_rows())},
  };
}

}  // namespace bench

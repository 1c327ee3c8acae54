#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "measure.h"

namespace bench {
namespace {

using Filters = std::vector<std::string>;

// "saxpy 1031 +1+2"
std::string label_of(const Row& row) {
  std::string label = row.workload;
  for (const int size : row.sizes) label += " " + std::to_string(size);
  if (!row.shifts.empty()) label += " ";
  for (const int shift : row.shifts) label += "+" + std::to_string(shift);
  return label;
}

bool is_selected(const Row& row, const Filters& filters) {
  const std::string label = label_of(row);
  return filters.empty() || std::any_of(filters.begin(), filters.end(), [&](const auto& filter) {
           return label.find(filter) != std::string::npos;
         });
}

std::vector<Row> small_rows(const Workload& workload) {
  const std::vector<std::vector<int>> shifts{{}, {1, 1, 1, 1}, {1, 6, 3, 2}, {3, 0, 13, 7}};
  std::vector<Row> rows;
  for (const Sizes& sizes : workload.small_sizes) {
    for (const auto& shift : shifts) rows.push_back({workload.name, sizes, shift});
  }
  return rows;
}

void print_heading() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s\n%-40s %9s %9s %7s %6s  %-4s %s\n", device.name, "row", "ms", "baseline", "ratio",
              "bar", "met", "check");
}

void print_measurement(const Row& row, const Measurement& it) {
  const double ratio = it.baseline_ms / it.ms;
  const bool reduced = it.sizes != row.sizes;
  std::printf("%-40s %9.4f %9.4f %6.*f%% %5.1f%%  %-4s ok", label_of(row).c_str(), it.ms,
              it.baseline_ms, ratio < 0.01 ? 3 : 1, 100 * ratio, 100 * row.bar,
              !reduced && ratio >= row.bar ? "yes" : "no");
  if (reduced) std::printf(", first size REDUCED to %d", it.sizes[0]);
  if (it.repeats != usual_repeats) std::printf(", median of %d", it.repeats);
  std::printf("\n");
}

bool run_row(const Workload& workload, const Row& row, bool small) {
  try {
    if (small) {
      check_without_bands(workload, row);
    } else {
      print_measurement(row, check_and_time(workload, row));
    }
    return true;
  } catch (const std::exception& error) {
    std::printf("%-40s WRONG: %s\n", label_of(row).c_str(), error.what());
    return false;
  }
}

int run(const Filters& filters, bool small) {
  std::vector<Workload> workloads = memory_workloads();
  for (const Workload& workload : arithmetic_workloads()) workloads.push_back(workload);
  check(cudaSetDevice(0));
  if (!small) print_heading();
  int checked = 0;
  int wrong = 0;
  for (const Workload& workload : workloads) {
    for (const Row& row : small ? small_rows(workload) : all_rows()) {
      if (row.workload != workload.name || !is_selected(row, filters)) continue;
      ++checked;
      wrong += run_row(workload, row, small) ? 0 : 1;
      std::fflush(stdout);
    }
  }
  std::printf("%d checked, %d wrong\n", checked, wrong);
  if (checked == 0) return 2;
  return wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int count, char** words) {
  bench::Filters filters;
  bool small = false;
  for (const std::string& word : bench::Filters(words + 1, words + count)) {
    if (word == "--small") {
      small = true;
    } else if (word[0] == '-') {
      std::fprintf(stderr, "usage: %s [--small] [text that a row's name holds]...\n", words[0]);
      return 2;
    } else {
      filters.push_back(word);
    }
  }
  try {
    return bench::run(filters, small);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "no usable GPU: %s\n", error.what());
    return 2;
  }
}

#include "measure.h"

#include <array>
#include <cstdio>
#include <map>
#include <memory_resource>
#include <variant>
#include <vector>

#include "kernels.h"

namespace bench {
namespace {

constexpr size_t band_cells = 4096;  // A multiple of 256 bytes for every type.
constexpr int repeats = 11;

// Sets up the row, checks one launch, and returns use(problem).
template <typename Use>
auto with_checked(const Row& row, size_t band, const Use& use) {
  // One buffer serves every row, since fresh pages would cost more than all the rest of the run.
  constexpr size_t buffer_bytes = size_t{1700} << 20;
  static void* const buffer = allocate_pinned(buffer_bytes);
  std::pmr::monotonic_buffer_resource host_memory(buffer, buffer_bytes);
  Arrays arrays(host_memory, row.shifts, band);
  const Problem problem = workload_named(row.workload).set_up(arrays, row.sizes);
  problem.launch(nullptr);
  check(cudaDeviceSynchronize());
  problem.verify();
  return use(problem);
}

std::string formatted(const char* format, double first, double second) {
  std::array<char, 100> text{};
  std::snprintf(text.data(), text.size(), format, first, second);
  return text.data();
}

Measurement time_with_baseline(const Problem& problem) {
  constexpr double slow_ms = 50;
  const double once_ms = median_ms(problem.launch, 1);
  const double ms = once_ms > slow_ms ? once_ms : median_ms(problem.launch, repeats);
  return {ms, std::visit([](const auto& it) { return baseline_ms(it, repeats); }, problem.baseline),
          once_ms > slow_ms ? "timed once" : ""};
}

// A row is measured once in a run, however many lines of the table use it.
Measurement against_baseline(const Row& row) {
  static std::map<std::string, Measurement> known;
  const std::string label = label_of(row);
  if (known.count(label) == 0) known[label] = with_checked(row, band_cells, time_with_baseline);
  return known[label];
}

// The baseline is the time that the row would take at the first spelling's share of copy speed.
Measurement against_first_spelling(const Row& row) {
  const Measurement first = against_baseline({row.first_spelling, row.sizes, row.shifts});
  const Measurement second = against_baseline(row);
  return {second.ms, second.baseline_ms / first.ratio(),
          formatted("%.1f%% of copy speed, the first %.1f%%", 100 * second.ratio(),
                    100 * first.ratio())};
}

// The batches take turns, so that a busy spell of the host slows both.
Measurement time_with_empty_launch(const Problem& problem) {
  std::vector<double> calls(repeats), launches(repeats);
  for (int batch = 0; batch < repeats; ++batch) {
    calls[batch] = back_to_back_ms(problem.launch);
    launches[batch] = back_to_back_ms(launch_empty_kernel);
  }
  const double ms = median(calls), empty_ms = median(launches);
  return {ms, empty_ms, formatted("%.2f us, %.2f empty launches", 1000 * ms, ms / empty_ms)};
}

}  // namespace

Measurement check_and_time(const Row& row, Yardstick yardstick) {
  if (yardstick == Yardstick::Baseline) return against_baseline(row);
  if (yardstick == Yardstick::FirstSpelling) return against_first_spelling(row);
  return with_checked(row, band_cells, time_with_empty_launch);
}

void check_without_bands(const Row& row) {
  with_checked(row, 0, [](const Problem&) {});
}

}  // namespace bench

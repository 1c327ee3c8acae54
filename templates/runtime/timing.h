// Sums where each region's time goes, and reports that on standard error when the program ends.
// Only regions that a TimedRegion names are timed.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "messages.h"
#include "traffic.h"

namespace heddle_runtime {

struct RegionTimes {
  std::string entry, function, place;
  void (*allocate_once)() = nullptr;
  unsigned long long calls = 0, calls_on_host = 0, serial_runs = 0, copied_bytes = 0;
  double kernel_ms = 0, copy_ms = 0;
};

// The copies of one array, one way, for one cause.
struct CopyCounts {
  unsigned long long copies = 0, bytes = 0;
};

struct Timings {
  std::mutex mutex;
  std::list<RegionTimes> regions;  // In the order of the source.
  std::map<std::string, CopyCounts> causes;
  pid_t owner = getpid();
};

// Never destroyed, since the user's static destructors may call regions.
inline Timings& timings() {
  static auto* const instance = new Timings;
  return *instance;
}

inline bool is_timing = false;

// Null unless it is timed.
inline RegionTimes* times_of(const char* entry) {
  if (!is_timing) return nullptr;
  for (RegionTimes& region : timings().regions) {
    if (region.entry == entry) return &region;
  }
  return nullptr;
}

// Whether a Stopwatch of this thread runs.
inline thread_local bool is_in_timed_call = false;

inline void time_serial_runs(const char* entry, int runs) {
  if (RegionTimes* region = times_of(entry)) {
    const std::lock_guard<std::mutex> lock(timings().mutex);
    region->serial_runs += runs;
  }
}

inline void time_copy(const heddle_residence::Copy& copy) {
  RegionTimes* region = times_of(copy.label.entry);
  if (region == nullptr) return;
  const std::lock_guard<std::mutex> lock(timings().mutex);
  region->copied_bytes += copy.bytes;
  if (!is_in_timed_call) region->copy_ms += copy.ms;
  std::string cause = std::string(copy.label.array) + " of " + region->function +
                      (copy.is_upload ? ", to the device" : ", to the host");
  if (copy.place != nullptr && *copy.place != '\0')
    cause += std::string(copy.is_upload ? " after " : " for ") + copy.place;
  CopyCounts& counts = timings().causes[cause];
  ++counts.copies;
  counts.bytes += copy.bytes;
}

// Times one call, by the host's clock. All but its kernels counts as copying.
class Stopwatch {
 public:
  explicit Stopwatch(const char* entry) : region_(times_of(entry)) {
    if (is_on()) start_ = Clock::now();
    is_in_timed_call = is_on();
  }

  bool is_on() const { return region_ != nullptr; }

  // Starting the device, and the program's own earlier work on it, are not this region's cost.
  void start() {
    if (!is_on()) return;
    static_cast<void>(cudaStreamSynchronize(nullptr));
    start_ = Clock::now();
  }

  void start_kernels() {
    if (!is_on()) return;
    const std::lock_guard<std::mutex> lock(timings().mutex);
    if (const auto allocate = std::exchange(region_->allocate_once, nullptr)) allocate();
    static_cast<void>(cudaStreamSynchronize(nullptr));  // For the copies.
    kernels_start_ = Clock::now();
  }

  void end_kernels() {
    if (is_on()) kernels_ = Clock::now() - kernels_start_;
  }

  void finish() const {
    if (!is_on()) return;
    is_in_timed_call = false;
    const Milliseconds all = Clock::now() - start_;
    const std::lock_guard<std::mutex> lock(timings().mutex);
    ++region_->calls;
    region_->calls_on_host += kernels_start_ == Clock::time_point() ? 1 : 0;
    region_->kernel_ms += kernels_.count();
    region_->copy_ms += (all - kernels_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  RegionTimes* region_;
  Clock::time_point start_, kernels_start_;
  Milliseconds kernels_{0};
};

using heddle_common::times_are_real;

inline void report_region(const RegionTimes& it) {
  std::fprintf(stderr, "heddle: %10llu %14llu", it.calls, it.copied_bytes);
  if (times_are_real) std::fprintf(stderr, " %12.3f %12.3f", it.kernel_ms, it.copy_ms);
  std::fprintf(stderr, "  %s at %s", it.function.c_str(), it.place.c_str());
  if (it.calls_on_host > 0) std::fprintf(stderr, " (%llu on the host)", it.calls_on_host);
  if (it.serial_runs > 0) std::fprintf(stderr, " (%llu on one thread)", it.serial_runs);
  std::fputc('\n', stderr);
}

inline void report_large_copies(const Timings& all) {
  constexpr size_t least_bytes = size_t{64} << 10, most_rows = 20;
  std::vector<std::pair<std::string, CopyCounts>> rows;
  for (const auto& it : all.causes) {
    if (it.second.bytes >= least_bytes) rows.emplace_back(it);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.second.bytes > b.second.bytes; });
  rows.resize(std::min(rows.size(), most_rows));
  if (!rows.empty()) std::fprintf(stderr, "heddle: %10s %14s  array\n", "copies", "bytes");
  for (const auto& [cause, counts] : rows)
    std::fprintf(stderr, "heddle: %10llu %14llu  %s\n", counts.copies, counts.bytes, cause.c_str());
}

// Less than this is not worth a warning, whatever its share.
constexpr double least_wasted_ms = 1;

inline bool copying_outweighs_work(const RegionTimes& it) {
  return it.copied_bytes > 0 && it.copy_ms > it.kernel_ms && it.copy_ms > least_wasted_ms;
}

inline void report_times() {
  Timings& all = timings();
  if (all.regions.empty() || all.owner != getpid()) return;
  const std::lock_guard<std::mutex> lock(all.mutex);
  std::fprintf(stderr, "heddle: %10s %14s", "calls", "bytes copied");
  if (times_are_real) std::fprintf(stderr, " %12s %12s", "kernels, ms", "copies, ms");
  std::fputs(times_are_real ? "  region\n" : "  region (the emulator gives no times)\n", stderr);
  for (const RegionTimes& region : all.regions) report_region(region);
  report_large_copies(all);
  for (const RegionTimes& it : all.regions) {
    if (!times_are_real || !copying_outweighs_work(it)) continue;
    std::fprintf(stderr,
                 "%s: warning: '%s' spends %.1f times as long on copies as in its kernels\n",
                 it.place.c_str(), it.function.c_str(), it.copy_ms / it.kernel_ms);
  }
}

}  // namespace heddle_runtime

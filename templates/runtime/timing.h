// Sums where each region's time goes, and reports that on standard error when the program ends.
// Only regions that a TimedRegion names are timed.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <list>
#include <mutex>
#include <string>
#include <utility>

namespace heddle_runtime {

struct RegionTimes {
  std::string entry, function, place;
  void (*allocate_once)() = nullptr;
  unsigned long long calls = 0, calls_on_host = 0, serial_runs = 0, copied_bytes = 0;
  double kernel_ms = 0, copy_ms = 0;
};

struct Timings {
  std::mutex mutex;
  std::list<RegionTimes> regions;  // In the order of the source.
  pid_t owner = getpid();
};

// Never destroyed, since the user's static destructors may call regions.
inline Timings& timings() {
  static auto* const instance = new Timings;
  return *instance;
}

// Times one call, by the host's clock. All but its kernels counts as copying.
class Stopwatch {
 public:
  explicit Stopwatch(const char* entry) {
    for (RegionTimes& region : timings().regions) {
      if (region.entry == entry) region_ = &region;
    }
  }

  // Starting the device, and the program's own earlier work on it, are not this region's cost.
  void start() {
    if (region_ != nullptr) static_cast<void>(cudaStreamSynchronize(nullptr));
    start_ = Clock::now();
  }

  void start_kernels() {
    if (region_ != nullptr) {
      const std::lock_guard<std::mutex> lock(timings().mutex);
      if (const auto allocate = std::exchange(region_->allocate_once, nullptr)) allocate();
      // A copy from pageable memory returns before it has arrived.
      static_cast<void>(cudaStreamSynchronize(nullptr));
    }
    kernels_start_ = Clock::now();
  }

  void end_kernels() { kernels_ = Clock::now() - kernels_start_; }

  void finish(size_t copied_bytes, unsigned long long serial_runs) const {
    if (region_ == nullptr) return;
    const Milliseconds all = Clock::now() - start_;
    const std::lock_guard<std::mutex> lock(timings().mutex);
    ++region_->calls;
    region_->calls_on_host += kernels_start_ == Clock::time_point() ? 1 : 0;
    region_->serial_runs += serial_runs;
    region_->copied_bytes += copied_bytes;
    region_->kernel_ms += kernels_.count();
    region_->copy_ms += (all - kernels_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  RegionTimes* region_ = nullptr;
  Clock::time_point start_ = Clock::now(), kernels_start_;
  Milliseconds kernels_{0};
};

#ifdef HEDDLE_EMULATOR
constexpr bool times_are_real = false;
#else
constexpr bool times_are_real = true;
#endif

inline void report_region(const RegionTimes& it) {
  std::fprintf(stderr, "heddle: %10llu %14llu", it.calls, it.copied_bytes);
  if (times_are_real) std::fprintf(stderr, " %12.3f %12.3f", it.kernel_ms, it.copy_ms);
  std::fprintf(stderr, "  %s at %s", it.function.c_str(), it.place.c_str());
  if (it.calls_on_host > 0) std::fprintf(stderr, " (%llu on the host)", it.calls_on_host);
  if (it.serial_runs > 0) std::fprintf(stderr, " (%llu on one thread)", it.serial_runs);
  std::fputc('\n', stderr);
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
  for (const RegionTimes& it : all.regions) {
    if (!times_are_real || !copying_outweighs_work(it)) continue;
    std::fprintf(stderr,
                 "%s: warning: '%s' spends %.1f times as long on copies as in its kernels; select "
                 "the loop around its calls, or try --managed-heap\n",
                 it.place.c_str(), it.function.c_str(), it.copy_ms / it.kernel_ms);
  }
}

}  // namespace heddle_runtime

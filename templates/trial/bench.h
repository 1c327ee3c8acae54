// Times a function, and sets that beside the machine's limits and the original C.
#pragma once

#include <optional>
#include <string>

#include "original.h"
#include "timing.h"

namespace heddle_trial {

// What the function must do, whatever the kernel does.
struct Demand {
  double bytes = 0;
  double floats = 0;  // Operations.
  double doubles = 0;
  double integers = 0;
  bool is_exact = true;
};

// Each input is read once and each output written once. A hull may have gaps, which the count of
// accesses shows.
inline Demand demand_of(const Problem& problem, const Case& it, const Layout& layout) {
  constexpr int64_t fuel = int64_t{1} << 28;
  Probe counts(problem, it);
  const bool is_counted = counts.run(problem.subject.count, fuel) == Outcome::Done;
  if (!is_counted) counts.run(problem.subject.estimate, 0);
  const std::vector<double>& tallies = counts.tallies;
  Demand demand = {0, tallies[FloatOperations], tallies[DoubleOperations],
                   tallies[IntegerOperations],
                   is_counted && tallies[Guesses] == 0 && tallies[UnknownTrips] == 0};
  for (const size_t at : problem.with_role(Role::Array)) {
    for (const bool is_store : {false, true}) {
      if (!(is_store ? problem[at].is_written : problem[at].is_input)) continue;
      const Span hull = is_store ? layout.written[at] : layout.hulls[at];
      const double accessed = tallies[Accesses + 2 * at + (is_store ? 1 : 0)] *
                              static_cast<double>(problem[at].element_bytes);
      const bool is_bound = accessed != 0 && tallies[UnknownTrips] == 0;
      demand.bytes += std::min(static_cast<double>(hull.bytes()), is_bound ? accessed : INFINITY);
    }
  }
  return demand;
}

// In bytes a second, read and written together.
inline double copy_speed() {
  static const double speed = [] {
    constexpr size_t bytes = size_t{1} << 29;
    const DeviceMemory from = allocate(bytes);
    const DeviceMemory to = allocate(bytes);
    // The host's pages exist only once they are written.
    clock().copy(from.get(), to.get(), bytes);
    return 2e3 * bytes / time_of([&] { clock().copy(to.get(), from.get(), bytes); }).milliseconds;
  }();
  return speed;
}

inline double operations_a_second(bool in_double) {
  const DeviceMemory sink = allocate(sizeof(double));
  double operations = 0;
  const Time time = time_of([&] { operations = clock().multiply_add(in_double, sink.get()); });
  return 1e3 * operations / time.milliseconds;
}

inline double cost_of(const Problem& problem, Case it) {
  return appraise(problem, it, INFINITY) ? it.cost : 0;
}

// Halves the first size that matters until the C ends soon. That is usually the outermost loop's,
// so the inner ones still use the caches as they would.
inline Case shortened(const Problem& problem, Case it, double most) {
  for (const Number least : {8, 1}) {
    for (const size_t at : problem.with_role(Role::Size)) {
      for (double cost = cost_of(problem, it); cost > most && it[at].value >= 2 * least;) {
        Case half = it;
        half[at].value = std::floor(it[at].value / 2);
        const double half_cost = cost_of(problem, half);
        if (half_cost == 0 || half_cost > 0.9 * cost) break;
        it = half;
        cost = half_cost;
      }
    }
  }
  return it;
}

inline double steps_of(const Problem& problem, const Case& it) {
  Probe probe(problem, it);
  probe.run(problem.subject.estimate, 0);
  return probe.tallies[Steps];
}

// To three digits, and never with an exponent.
inline std::string rounded(double value) {
  const int digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : 1;
  const double unit = std::pow(10.0, digits - 3);
  return formatted("%.*f", std::max(3 - digits, 0), std::round(value / unit) * unit);
}

inline std::string against_original(const Problem& problem, const Case& whole,
                                    const Layout& whole_layout, double milliseconds) {
  const Case it = shortened(problem, whole, 0x1p31);
  const bool is_whole = describe(problem, it) == describe(problem, whole);
  const Layout layout = is_whole ? whole_layout : given_layout(problem, it);
  Buffers buffers = first_values(problem, it, layout);
  constexpr int most_seconds = 60;
  constexpr double steady_milliseconds = 50;
  double least = INFINITY;
  for (int run = 0; run < 3 && (run == 0 || least < steady_milliseconds); ++run) {
    const OriginalResult result = OriginalCall::run(problem, it, layout, buffers, {most_seconds});
    if (result.outcome == Outcome::TooLong) return formatted("did not end in %d s", most_seconds);
    if (result.outcome != Outcome::Done)
      return "faults on these inputs; pin them with --arg or --range";
    least = std::min(least, result.milliseconds);
  }
  if (!is_whole) least *= steps_of(problem, whole) / steps_of(problem, it);
  const std::string text =
      rounded(least) + " ms, so the gain is " + rounded(least / milliseconds) + "x";
  return is_whole ? text : "about " + text + " (scaled from " + describe(problem, it) + ")";
}

// Prints a line, and returns the least time in seconds that the machine needs for these operations.
inline double report_arithmetic(const Demand& demand, double seconds) {
  const char* about = demand.is_exact ? "" : "about ";
  const double operations = demand.floats + demand.doubles;
  if (operations == 0) {
    std::printf("  arithmetic  0 FLOP/s");
    if (demand.integers != 0) {
      std::printf("; on integers %s%s, %s, whose peak is not measured", about,
                  with_prefix(demand.integers, "op").c_str(),
                  with_prefix(demand.integers / seconds, "op/s").c_str());
    }
    std::puts("");
    return 0;
  }
  const double least = (demand.floats == 0 ? 0 : demand.floats / operations_a_second(false)) +
                       (demand.doubles == 0 ? 0 : demand.doubles / operations_a_second(true));
  std::printf("  arithmetic  %s%s, %s GFLOP/s: %.1f%% of the peak of %s GFLOP/s\n", about,
              with_prefix(operations, "FLOP").c_str(), rounded(operations / seconds / 1e9).c_str(),
              100 * least / seconds, rounded(operations / least / 1e9).c_str());
  return least;
}

inline int bench(const Problem& problem) {
  const Case it = given_case(problem);
  const Layout layout = given_layout(problem, it);
  const Time time = time_of(DeviceCall(problem, it, first_values(problem, it, layout)), nullptr);
  const std::string kernels = joined(take_launched_kernels(problem.subject));
  const double seconds = time.milliseconds / 1000;
  std::printf("%s with %s, on %s\n", problem.subject.name, describe(problem, it).c_str(),
              clock().name());
  const std::string calls =
      time.calls == 1 ? "in one call" : formatted("the median of %d calls", time.calls);
  std::printf("  time        %.4f ms, %s\n", time.milliseconds, calls.c_str());
  if (!kernels.empty()) std::printf("  kernels     %s\n", kernels.c_str());

  const Demand demand = demand_of(problem, it, layout);
  const double least_for_memory = demand.bytes / copy_speed();
  std::printf("  memory      %s, %s GB/s: %.1f%% of a copy's %s GB/s\n",
              with_prefix(demand.bytes, "B").c_str(), rounded(demand.bytes / seconds / 1e9).c_str(),
              100 * least_for_memory / seconds, rounded(copy_speed() / 1e9).c_str());
  const double least_for_arithmetic = report_arithmetic(demand, seconds);
  std::printf("  ceiling     %.1f%% of the limit that %s sets\n",
              100 * std::max(least_for_memory, least_for_arithmetic) / seconds,
              least_for_memory >= least_for_arithmetic ? "memory" : "arithmetic");
  std::printf("  original C  %s\n",
              against_original(problem, it, layout, time.milliseconds).c_str());
  return 0;
}

}  // namespace heddle_trial

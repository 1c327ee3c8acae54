// What bench and tune share: the case that the user gave, and its time.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "draw.h"
#include "memory.h"

namespace heddle_trial {

inline const Clock& clock() { return *the_trial().clock; }

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct Time {
  double milliseconds = 0;
  int calls = 0;  // That it is the median of.
};

template <typename Enqueue>
Time time_of(const Enqueue& enqueue) {
  constexpr double slow_milliseconds = 200;
  const Work work = {[](const void* closure) { (*static_cast<const Enqueue*>(closure))(); },
                     &enqueue};
  std::vector<double> times(1);
  clock().time(work, times.data(), 1);
  if (times[0] < slow_milliseconds) {
    times.resize(11);
    clock().time(work, times.data(), static_cast<int>(times.size()));
  }
  finish();
  return {median(times), static_cast<int>(times.size())};
}

inline Time time_of(const DeviceCall& call, void* launcher) {
  return time_of([&] {
    if (const int status = call.enqueue(launcher); status != 0) finish(status);
  });
}

// Scalars that are not sizes need no pin.
inline Case given_case(const Problem& problem) {
  Case it = {std::vector<Argument>(problem.count()), Data::Fine, problem.request.seed};
  for (size_t at = 0; at < problem.count(); ++at) {
    if (!problem.is_array(at)) it[at].value = is_float(problem.scalar(at)) ? 0.5 : 1;
  }
  if (const char* misfit = apply_pins(problem, it)) {
    throw BadRequest(formatted("the options give '%s' no value that it can take", misfit));
  }
  return it;
}

inline Layout given_layout(const Problem& problem, const Case& it) {
  Layout layout = layout_of(problem, it, int64_t{1} << 36);
  if (layout.outcome != Outcome::Done) {
    throw BadRequest(
        formatted("with %s, '%s' overflows, divides by zero, leaves an array or never ends",
                  describe(problem, it).c_str(), problem.subject.name));
  }
  std::string missing;
  for (const size_t at : problem.with_role(Role::Array)) {
    if (layout.is_foreseen || known_extent(problem, it, at)) continue;
    missing += formatted(" --size %s=CELLS", problem[at].name);
  }
  if (missing.empty()) return layout;
  throw BadRequest(formatted("the cells that '%s' touches cannot be foreseen, so it needs:%s",
                             problem.subject.name, missing.c_str()));
}

// "1.61 GB"
inline std::string with_prefix(double amount, const char* unit) {
  constexpr std::array prefixes = {"", "k", "M", "G", "T", "P"};
  size_t at = 0;
  for (; amount >= 999.5 && at + 1 < prefixes.size(); ++at) amount /= 1000;
  return formatted("%.3g %s%s", amount, prefixes[at], unit);
}

}  // namespace heddle_trial

// The rows of the table: the sizes at which speed is judged, and the bar for each.
#pragma once

#include <string>
#include <vector>

#include "workloads.h"

namespace bench {

struct Row {
  std::string workload;
  Sizes sizes;
  std::vector<int> shifts;       // Of each array from a 256-byte boundary, in cells.
  double bar = 0;                // The least baseline time / time that is good enough.
  std::string first_spelling{};  // The workload that this one spells a second way, if any.
};

// "saxpy 1031 +1+2"
std::string label_of(const Row& row);

// What a row's time is set against.
enum class Yardstick { Baseline, FirstSpelling, EmptyLaunch };

// A mean is that of the rows' ratios. The spread is the shortest time over the longest.
enum class Summary { None, Mean, GeometricMean, Spread };

struct Group {
  std::string name;
  std::vector<Row> rows;
  Yardstick yardstick = Yardstick::Baseline;
  Summary summary = Summary::None;
  double bar = 0;  // For the summary.
};

std::vector<Group> timed_groups();

// The same workloads at their small sizes, each at several shifts.
std::vector<Group> small_groups();

}  // namespace bench

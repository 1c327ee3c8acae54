// How much memory some cells take up as loops move them.
#pragma once

#include <vector>

namespace heddle::cost {

struct Run {
  double step = 0;  // In bytes.
  double count = 1;
};

// The bytes of the whole units, such as sectors, that hold `width` bytes at each of the offsets and
// wherever the runs take those. Pieces are taken to start at a unit's start.
double footprint(std::vector<double> offsets, std::vector<Run> runs, double width, double unit);

}  // namespace heddle::cost

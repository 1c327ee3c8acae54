#include "generator/parallelize/nests/placement.h"

#include <algorithm>

namespace heddle {

void Placement::add(const Placement& more) {
  ir::append(code, more.code);
  is_parallel |= more.is_parallel;
  has_pooled_sums |= more.has_pooled_sums;
  has_independent_work |= more.has_independent_work;
  serial_depth = std::max(serial_depth, more.serial_depth);
  messages.insert(messages.end(), more.messages.begin(), more.messages.end());
  caveats.insert(caveats.end(), more.caveats.begin(), more.caveats.end());
}

}  // namespace heddle

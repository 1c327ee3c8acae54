#include "generator/schedule/dot_layout.h"

#include <algorithm>

namespace heddle {
namespace {

// 8 x 8 accumulators need one operand load for every 16 updates, and leave registers for three
// blocks on a multiprocessor.
constexpr int per_thread = 8;
constexpr int lanes_along_columns = 8;
constexpr int warps_a_side = 2;
constexpr int longest_run = 4;
constexpr int greatest_depth = 16;
constexpr int least_depth = 2;

}  // namespace

DotLayout dot_layout_for(const ir::Dot& dot, const Target& target) {
  int run = longest_run;
  for (const ir::DotOperand& operand : dot.operands) {
    run = std::min(run, target.vector_bytes / operand.value.type.element_bytes());
  }
  DotLayout layout{{run, target.warp_lanes / lanes_along_columns, per_thread / run, warps_a_side},
                   {run, lanes_along_columns, per_thread / run, warps_a_side},
                   greatest_depth};

  int bytes_a_step = 0;
  for (const ir::DotOperand& operand : dot.operands) {
    const int padded = layout.axis(operand.side).per_block() + 2 * run;
    bytes_a_step += padded * operand.value.type.element_bytes();
  }
  while (layout.depth > least_depth &&
         pipeline_stages * layout.depth * bytes_a_step > target.static_shared_bytes) {
    layout.depth /= 2;
  }
  return layout;
}

}  // namespace heddle

// The launches in which one thread runs a whole nest, because a proof or a guard failed.
//
//   if apart(x, y): kernel        reported: else: say that x overlaps y; in_order
//   else: in_order          =>    refused:  else: return an error
//
// Where the device makes the test, the kernel is always launched, and leaves a mark if it goes on
// to its loops. A nest with no iterations is never slow.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/support/diagnostics.h"
#include "generator/target/target.h"
#include "ir/program.h"

namespace heddle {

struct SlowKernel {
  std::set<std::string> rivals;  // The kernels that run in its place where a guard holds.
  bool is_gated = false;         // It makes its guard's test itself.
};

using SlowKernels = std::map<std::string, SlowKernel>;

// `said` is what the passes said of the program.
SlowKernels slow_kernels_of(const ir::Program& lowered, const Diagnostics& said);

// The array through which a drop-in's messages name their places. The user's file defines it, so
// that a line which only moves there changes no kernel's text.
struct PlaceTable {
  std::string name;
  std::vector<std::string> places;
};

struct SlowPathPolicy {
  PlaceTable* reports_to = nullptr;  // Only a drop-in program reports.
  bool refuses = false;
};

ir::Program with_slow_paths_handled(ir::Program lowered, const SlowKernels& slow,
                                    SlowPathPolicy policy, const Target& target);

// "blur.c:12". It has no folder, so that emitted text is the same in every checkout.
std::string short_place(const ir::SourceLocation& location);

}  // namespace heddle

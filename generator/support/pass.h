#pragma once

#include <string_view>

#include "generator/support/diagnostics.h"
#include "generator/target/target.h"
#include "generator/target/tuning.h"
#include "ir/program.h"

namespace heddle {

// All that a pass is given beside the IR. A pass that reports an error ends the pipeline.
struct PassContext {
  const Target& target;
  Diagnostics& diagnostics;
  bool strict_fp = false;  // No float operation may be regrouped, fused or made atomic.
  bool assume_no_overlap = false;
  Tuning tuning;
  std::string_view pass;  // The name of the one that runs, for its remarks.
};

using PassFunction = ir::Program (*)(ir::Program, const PassContext&);

struct Pass {
  std::string_view name;
  PassFunction run;
};

}  // namespace heddle

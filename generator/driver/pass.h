#pragma once

#include "generator/driver/diagnostics.h"
#include "generator/target/target.h"
#include "ir/program.h"

namespace heddle {

// All that a pass is given beside the IR. A pass that reports an error ends the pipeline.
struct PassContext {
  const Target& target;
  Diagnostics& diagnostics;
};

using PassFunction = ir::Program (*)(ir::Program, const PassContext&);

}  // namespace heddle

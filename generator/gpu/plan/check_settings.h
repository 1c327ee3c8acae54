// Holds the user's tuning settings to the target's limits. What depends on a kernel's cells, such
// as the room for its tiles, is checked where that kernel is laid out.
#pragma once

#include <string>

#include "generator/support/pass.h"

namespace heddle {

ir::Program check_settings(ir::Program program, const PassContext& context);

void refuse_settings(const ir::SourceLocation& location, std::string reason,
                     const PassContext& context);

// Remarks on each setting that no kernel with a root operation takes.
void remark_unused_settings(const ir::Program& program, const PassContext& context);

}  // namespace heddle

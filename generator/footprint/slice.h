#pragma once

#include "ir/stmt.h"

namespace heddle::footprint {

// Keeps the reports and what steers them, and nothing else. A loop whose iterations all report the
// same cells becomes its first iteration. A ForLoop that carries no variable from one iteration to
// the next comes out with Binding::Parallel, for shorten_loops().
ir::Block slice(const ir::Block& body);

}  // namespace heddle::footprint

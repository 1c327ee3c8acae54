// A kernel keeps what the passes have said of it, and of the kernels that it came from.
#pragma once

#include <cstddef>
#include <vector>

#include "generator/support/pass.h"

namespace heddle {

// Those that the running pass has made at `location`, after the first `heard` diagnostics.
std::vector<ir::Remark> remarks_at(const ir::SourceLocation& location, size_t heard,
                                   const PassContext& context);

// Gives the kernels in `heirs`, which take the place of `parent`, its remarks and the `fresh` ones.
// A fresh one that some of them hold already is theirs alone.
ir::Block with_remarks(const ir::Block& heirs, const ir::Kernel& parent,
                       const std::vector<ir::Remark>& fresh);

}  // namespace heddle

// Whether the host can work out, before the kernels run, the values that will steer them.
#pragma once

#include <optional>

#include "generator/driver/diagnostics.h"
#include "ir/program.h"

namespace heddle::footprint {

// Names a value in `sliced` that the host could get wrong: one loaded from an array that `normal`
// stores to, or a float whose bits may differ on the device.
std::optional<Note> unforeseeable_value(const ir::Function& normal, const ir::Block& sliced);

}  // namespace heddle::footprint

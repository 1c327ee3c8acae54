#include "generator/cpu/cpu_passes.h"

namespace heddle {

std::span<const Pass> cpu_passes() { return {}; }

}  // namespace heddle

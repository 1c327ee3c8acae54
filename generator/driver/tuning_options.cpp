#include "generator/driver/tuning_options.h"

namespace heddle {

std::span<const Option> tuning_options() { return {}; }

}  // namespace heddle

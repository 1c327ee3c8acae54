// Makes drop-in glue into a file that needs nothing of heddle's.
#pragma once

#include <string>
#include <string_view>

#include "generator/target/target.h"

namespace heddle {

// Puts the runtime in place of the glue's `#include "heddle_drop_in.h"`. The result builds with a
// plain `nvcc -c`, links with others of its kind, and keeps no statistics.
std::string self_contained(std::string_view glue, Platform platform);

}  // namespace heddle

// Keeps compiled objects in the user's cache folder, named by all that went into them.
#pragma once

#include <functional>
#include <string_view>

#include "generator/harness/files.h"

namespace heddle {

// Returns the object made from `inputs` by an earlier run. Failing that, calls `build`, which must
// write `fresh`, and returns that. A cache that cannot be used only costs time.
Path cached_object(std::string_view inputs, const Path& fresh, const std::function<void()>& build);

}  // namespace heddle

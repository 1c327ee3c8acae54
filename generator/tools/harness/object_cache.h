// Keeps compiled objects in the user's cache folder, named by all that went into them.
#pragma once

#include <functional>
#include <string_view>

#include "generator/support/files.h"

namespace heddle {

// Puts at `fresh` the object that an earlier run made from `inputs`, or else calls `build` to write
// it. Returns `fresh`. A cache that is damaged or cannot be used only costs time.
Path cached_object(std::string_view inputs, const Path& fresh, const std::function<void()>& build);

}  // namespace heddle

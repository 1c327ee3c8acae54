#pragma once

#include <string>
#include <string_view>

namespace heddle {

// What `diff -u` would print for two versions of the file at `path`: nothing if they are equal.
std::string unified_diff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace heddle

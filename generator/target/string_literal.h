#pragma once

#include <string>
#include <string_view>

namespace heddle {

// Any bytes, such as a file's name, as a literal of C and C++.
std::string string_literal(std::string_view text);

}  // namespace heddle

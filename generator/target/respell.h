#pragma once

#include <string>
#include <string_view>

#include "generator/target/target.h"

namespace heddle {

// Support code is written against CUDA's runtime. For HIP this renames its calls, types and header.
std::string respelled(std::string_view support_code, Platform platform);

}  // namespace heddle

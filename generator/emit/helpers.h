#pragma once

#include <string>
#include <string_view>

#include "generator/target/target.h"

namespace heddle {

// The namespace heddle, with those helpers from templates/ that `code` needs. Empty if it needs
// none.
std::string helpers_for(std::string_view code, const Target& target);

// Those helpers of `source` that `code` needs.
std::string helpers_from(std::string_view source, std::string_view code);

// In these files a blank line ends a helper, and each comes after those that it uses.
namespace templates {
extern const std::string_view cuda_primitives, hip_primitives, runtime_primitives, wave_check;
extern const std::string_view helpers, range_helpers;
extern const std::string_view team_helpers;
extern const std::string_view scan_helpers;
extern const std::string_view step_helpers;
}  // namespace templates

}  // namespace heddle

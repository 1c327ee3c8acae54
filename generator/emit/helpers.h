#pragma once

#include <string>
#include <string_view>

namespace heddle {

// The namespace heddle, with those helpers from templates/ that `code` needs. Empty if it needs
// none.
std::string helpers_for(std::string_view code);

// In these files a blank line ends a helper, and each comes after those that it uses.
namespace templates {
extern const std::string_view vendor_primitives;
extern const std::string_view helpers;
extern const std::string_view team_helpers;
extern const std::string_view scan_helpers;
}  // namespace templates

}  // namespace heddle

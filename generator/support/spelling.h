#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace heddle {

// The known name that `typed` is likeliest to be a slip for, if any is close.
std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> known);

}  // namespace heddle

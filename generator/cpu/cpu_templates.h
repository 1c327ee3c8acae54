#pragma once

#include <string_view>

namespace heddle::templates {

extern const std::string_view cpu_prelude, cpu_lanes, cpu_strict_fp;
extern const std::string_view cpu_helpers;  // Laid out as emit/helpers.h asks.
extern const std::string_view cpu_counts, cpu_watch, cpu_float_mode, cpu_drop_in;

}  // namespace heddle::templates

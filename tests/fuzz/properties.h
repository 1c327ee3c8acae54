// What both fuzz targets ask of a parser.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "generator/target/settings.h"

namespace heddle {

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "This does not hold: %s\n", property);
  std::abort();
}

inline void require_whole_settings(const Tuning& tuning) {
  for (const Setting& setting : all_settings) {
    if (setting.first == nullptr) continue;
    const int first = tuning.*setting.first;
    const int second = setting.second != nullptr ? tuning.*setting.second : first;
    require((first == 0 && second == 0) || (first > 0 && second > 0),
            "a setting is absent, or all its numbers are positive");
  }
}

}  // namespace heddle

// Which sizes matter, as `#pragma heddle expect(..)` and --expect say it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source_location.h"

namespace heddle {

struct Expectation {
  std::string name;
  std::optional<int64_t> least, most;
  ir::SourceLocation location;  // None for an option.
};

// Adds those of `cols <= 4096, size == 3`, one for each name. Returns what is wrong, or "".
std::string read_expectations(std::string_view text, std::vector<Expectation>& all);

}  // namespace heddle

// Which sizes matter, as `#pragma heddle expect(..)` and --expect say it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/support/diagnostics.h"
#include "ir/program.h"
#include "ir/source_location.h"

namespace heddle {

struct Expectation {
  std::string name;
  std::optional<int64_t> least, most;
  ir::SourceLocation location;  // None for an option.
};

// Adds those of `cols <= 4096, size == 3`, one for each name. Returns what is wrong, or "".
std::string read_expectations(std::string_view text, std::vector<Expectation>& all);

// Gives it to each function with such a parameter, in place of any that it had on that. Returns an
// error if there is none, unless other code `may_use` the name, or if the parameter cannot meet it.
std::optional<Diagnostic> set_expectation(const Expectation& it,
                                          std::span<ir::Function* const> functions, bool may_use);

}  // namespace heddle

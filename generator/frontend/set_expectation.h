#pragma once

#include <optional>
#include <span>

#include "generator/frontend/expectations.h"
#include "generator/support/diagnostics.h"
#include "ir/program.h"

namespace heddle {

// Gives it to each function with such a parameter, in place of any that it had on that. Returns an
// error if there is none, unless other code `may_use` the name, or if the parameter cannot meet it.
std::optional<Diagnostic> set_expectation(const Expectation& it,
                                          std::span<ir::Function* const> functions, bool may_use);

}  // namespace heddle

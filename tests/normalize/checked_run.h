#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/run_pass.h"

namespace heddle {

// Runs the passes and returns the resulting text. Fails the test unless the function stores the
// same values before and after, for every way to give its scalar parameters one of `values` with
// which it was defined before. There must be such a way.
std::string checked_run(const std::vector<PassFunction>& passes, const std::string& ir_text,
                        const std::vector<int64_t>& values = {-2, 0, 1, 3, 4});

// The passes that bring pointers, loops, variables and subscripts to their normal form.
std::vector<PassFunction> normalization();

}  // namespace heddle

// Runs passes on IR written as text; ir/parse.h gives the grammar.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generator/support/pass.h"

namespace heddle {

struct PassResult {
  ir::Program program;
  std::string text;
  Diagnostics diagnostics;
};

// Parses, then runs the passes in order, with the verifier before and after each. Stops after one
// that reports an error.
PassResult run_passes(const std::vector<PassFunction>& passes, std::string_view ir_text,
                      const Target& target = default_target(), const Tuning& tuning = {});
PassResult run_pass(PassFunction pass, std::string_view ir_text,
                    const Target& target = default_target());

// `ir_text` laid out as the printer does it, to compare with PassResult::text.
std::string canonical(std::string_view ir_text);

// The parser skips the lines that show a plan.
std::string without_plans(const std::string& ir_text);

}  // namespace heddle

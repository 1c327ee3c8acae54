// Expressions and conditions for people.
#pragma once

#include <string>
#include <vector>

#include "ir/rewrite.h"

namespace heddle {

// On one line: C, less the conversions that keep a value.
std::string plain_text(const ir::Expr& expr);

struct Claim {
  ir::Expr test;
  bool holds = true;
};

// The operands of a chain of which all must be so or, if not `all`, any.
std::vector<Claim> parts_of(const Claim& claim, bool all);

// "x overlaps y". `definitions` has the values of the launcher's spans.
std::string in_words(const Claim& claim, const ir::Substitution& definitions);

}  // namespace heddle

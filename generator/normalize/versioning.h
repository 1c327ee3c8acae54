// Keeps a loop in two forms: one that is easy to analyse, and the original for the rare arguments
// with which the two differ.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "ir/stmt.h"

namespace heddle {

inline constexpr std::string_view fallback_comment = "Unsigned arithmetic may wrap around here.";

inline ir::Stmt versioned(const ir::Expr& never_wraps, ir::Block plain, ir::Block original) {
  const ir::SourceLocation location = original.front().location();
  original.insert(original.begin(), ir::make(ir::Comment{std::string(fallback_comment)}));
  return ir::make(
      ir::IfThenElse{never_wraps, std::move(plain), std::move(original), ir::BranchRole::NoWrap},
      location);
}

// Whether a branch is such an original, whose speed is not worth a warning.
inline bool is_fallback(const ir::Block& branch) {
  return std::ranges::any_of(branch, [](const ir::Stmt& stmt) {
    return stmt.as<ir::Comment>() && stmt.as<ir::Comment>()->text == fallback_comment;
  });
}

}  // namespace heddle

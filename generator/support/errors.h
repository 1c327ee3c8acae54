// How the user is told of a mistake.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generator/support/diagnostics.h"

namespace heddle {

// A mistake in the command line, or in a file that stands for a part of it.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `advice` names a change that would help.
inline Diagnostic error_at(ir::SourceLocation location, std::string code, std::string message,
                           std::string advice = {}) {
  Diagnostic error{Severity::Error, std::move(location), std::move(message), {}, std::move(code)};
  if (!advice.empty()) error.notes.push_back({{}, std::move(advice)});
  return error;
}

// `notes` say why.
inline Diagnostic one_thread_warning(ir::SourceLocation loop, std::vector<Note> notes) {
  return {Severity::Warning, std::move(loop), "this loop runs on one thread", std::move(notes),
          "one-thread"};
}

// The known name that `typed` is likeliest to be a slip for, if any is close.
std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> known);

}  // namespace heddle

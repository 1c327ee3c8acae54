// The flags that gcc takes from a function's source, and Clang ignores.
//
//   #pragma GCC optimize("wrapv")        __attribute__((optimize("-frounding-math")))
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <vector>

#include "generator/frontend/reading.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

// `literal` is a quoted list such as "O2,no-wrapv", and `option` a flag such as -fwrapv.
inline void follow_gcc_options(llvm::StringRef literal, llvm::StringRef option, bool& is_on) {
  for (llvm::StringRef word : llvm::split(literal.trim('"'), ',')) {
    word.consume_front("-f");
    const bool is_negated = word.consume_front("no-");
    if (word == option.drop_front(2)) is_on = !is_negated;
  }
}

inline bool is_on_by_pragma(size_t token, llvm::StringRef option, const Transcript& transcript) {
  bool is_on = false;
  std::vector<bool> pushed;
  for (const Pragma& pragma : transcript.pragmas) {
    if (pragma.space != "GCC" || pragma.next_token > token) continue;
    if (pragma.has_any({"push_options"})) pushed.push_back(is_on);
    if (pragma.has_any({"reset_options"})) is_on = false;
    if (pragma.has_any({"pop_options"}) && !pushed.empty()) {
      is_on = pushed.back();
      pushed.pop_back();
    }
    if (!pragma.has_any({"optimize"})) continue;
    // The parentheses are optional.
    for (const Clause& clause : pragma.clauses) {
      follow_gcc_options(clause.name, option, is_on);
      for (const std::string& it : clause.arguments) follow_gcc_options(it, option, is_on);
    }
  }
  return is_on;
}

inline bool has_gcc_option(const clang::FunctionDecl& function, llvm::StringRef option,
                           const Reading& reading) {
  const Transcript& transcript = reading.transcript;
  const auto ends_head = [&](size_t token) {
    using namespace clang::tok;
    return llvm::is_contained({semi, l_brace, r_brace, eof}, transcript.kind_of(token));
  };
  return llvm::any_of(function.redecls(), [&](const clang::FunctionDecl* declaration) {
    const std::optional<size_t> name = transcript.token_at(declaration->getLocation());
    if (!name) return false;
    bool is_on = is_on_by_pragma(*name, option, transcript);
    size_t token = *name;
    while (token > 0 && !ends_head(token - 1)) --token;
    for (bool is_in_attribute = false; !ends_head(token); ++token) {
      const SeenToken& it = transcript.tokens[token];
      if (it.name != nullptr) is_in_attribute = it.name->getName().trim('_') == "optimize";
      if (!is_in_attribute || it.kind != clang::tok::string_literal) continue;
      llvm::SmallString<64> buffer;
      const clang::SourceLocation spelled =
          reading.context.getSourceManager().getSpellingLoc(it.where);
      follow_gcc_options(reading.preprocessor.getSpelling(spelled, buffer), option, is_on);
    }
    return is_on;
  });
}

// `owner` or a function that `code` calls, if it has the option.
inline const clang::FunctionDecl* find_gcc_option(const clang::FunctionDecl& owner,
                                                  const clang::Stmt& code, llvm::StringRef option,
                                                  const Reading& reading) {
  const clang::FunctionDecl* function = &owner;
  const auto calls_one = [&](const clang::Stmt& stmt) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&stmt);
    function = call != nullptr ? call->getDirectCallee() : nullptr;
    return function != nullptr && function->hasBody() && has_gcc_option(*function, option, reading);
  };
  return has_gcc_option(owner, option, reading) || reaches(code, calls_one) ? function : nullptr;
}

}  // namespace heddle::frontend

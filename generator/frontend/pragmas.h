// The words of a pragma, and what those of `#pragma heddle` ask for.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/frontend/expectations.h"
#include "generator/target/tuning.h"

namespace clang {
class Lexer;
}  // namespace clang

namespace heddle::frontend {

// A word of a pragma, and the tokens in the parentheses after it: `for`, `private(i, j)`.
struct Clause {
  std::string name;
  clang::SourceLocation where;
  std::vector<std::string> arguments;
  bool has_macro = false;  // Only the directives that the compiler obeys are expanded.
};

struct Pragma {
  std::string space;  // The first word: "heddle", "omp".
  clang::SourceLocation where;
  std::vector<Clause> clauses;
  size_t next_token = 0;

  const Clause* find(std::string_view name) const {
    const auto found = llvm::find_if(clauses, [&](const Clause& it) { return it.name == name; });
    return found == clauses.end() ? nullptr : &*found;
  }

  bool has_any(std::initializer_list<std::string_view> names) const {
    return llvm::any_of(names, [&](std::string_view name) { return find(name) != nullptr; });
  }
};

// Sorts the tokens of a pragma into its clauses.
struct ClauseReader {
  std::vector<Clause> clauses;
  int depth = 0;  // Of parentheses.

  void add(const std::string& token, clang::SourceLocation where);
};

using IsMacro = llvm::function_ref<bool(llvm::StringRef name)>;

// Reads to the end of the line. `lexer` must be a raw one.
std::vector<Clause> read_clauses(clang::Lexer& lexer, IsMacro is_macro);

struct PragmaFault {
  clang::SourceLocation where;
  std::string message;
};

struct Marking {
  std::string launcher;  // Empty for none.
  Tuning tuning;
  std::vector<Expectation> expected;
  std::optional<PragmaFault> fault;  // The first.
};

Marking read_marking(const Pragma& pragma, bool is_before_loop);

}  // namespace heddle::frontend

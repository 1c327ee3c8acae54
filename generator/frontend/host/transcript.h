// What the parser was given, which the AST does not keep: the tokens, and the pragmas between them.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include <clang/AST/Stmt.h>
#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "generator/frontend/directive_words.h"
#include "generator/frontend/pragmas.h"

namespace heddle::frontend {

struct SeenToken {
  clang::SourceLocation where;
  clang::tok::TokenKind kind{};
  const clang::IdentifierInfo* name = nullptr;
};

// Tokens from `first` to `last`, both included.
struct TokenSpan {
  size_t first = 0, last = 0;

  bool encloses(const Pragma& pragma) const {
    return first < pragma.next_token && pragma.next_token <= last;
  }
};

// Macros are expanded. Of a system header there are only the directives, each with its next token.
struct Transcript {
  std::vector<SeenToken> tokens;
  llvm::DenseMap<clang::SourceLocation, size_t> token_numbers{0};
  std::vector<Pragma> pragmas;
  Obeyed obeyed;

  bool ends_in_directive() const {
    return !pragmas.empty() && pragmas.back().next_token == tokens.size() &&
           obeyed.has(pragmas.back().space);
  }

  std::optional<size_t> token_at(clang::SourceLocation where) const {
    const auto found = token_numbers.find(where);
    return found == token_numbers.end() ? std::nullopt : std::optional(found->second);
  }

  clang::tok::TokenKind kind_of(size_t token) const {
    return token < tokens.size() ? tokens[token].kind : clang::tok::eof;
  }

  // With the semicolon that Clang leaves out of most statements.
  std::optional<TokenSpan> span_of(const clang::Stmt& stmt) const {
    const std::optional<size_t> first = token_at(stmt.getBeginLoc());
    const std::optional<size_t> last = token_at(stmt.getEndLoc());
    if (!first || !last) return std::nullopt;
    const bool is_open =
        kind_of(*last) != clang::tok::semi && kind_of(*last + 1) == clang::tok::semi;
    return TokenSpan{*first, is_open ? *last + 1 : *last};
  }

  llvm::ArrayRef<Pragma> pragmas_before(const clang::Stmt& stmt) const {
    const std::optional<size_t> first = token_at(stmt.getBeginLoc());
    if (!first) return {};
    const auto found = std::ranges::equal_range(pragmas, *first, {}, &Pragma::next_token);
    return {std::to_address(found.begin()), found.size()};
  }
};

// Where each name is written, in code or in a pragma.
class Mentions {
 public:
  explicit Mentions(const Transcript& transcript) : transcript_(transcript) {}

  // A pragma counts with the token after it.
  bool has(llvm::StringRef name, TokenSpan span) {
    if (tokens_.empty()) read();
    const std::set<size_t>& tokens = tokens_[name];
    const auto next = tokens.lower_bound(span.first);
    return next != tokens.end() && *next <= span.last;
  }

 private:
  void read() {
    for (const auto& [number, token] : llvm::enumerate(transcript_.tokens)) {
      if (token.name != nullptr) tokens_[token.name->getName()].insert(number);
    }
    for (const Pragma& pragma : transcript_.pragmas) {
      for (const Clause& clause : pragma.clauses) {
        for (const std::string& word : clause.arguments) tokens_[word].insert(pragma.next_token);
      }
    }
  }

  const Transcript& transcript_;
  llvm::StringMap<std::set<size_t>> tokens_;
};

}  // namespace heddle::frontend

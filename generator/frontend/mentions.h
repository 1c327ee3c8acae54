// Where each name is written, in code or in a pragma.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <set>

#include "generator/frontend/host/transcript.h"

namespace heddle::frontend {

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

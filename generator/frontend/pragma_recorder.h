// Adds pragmas to a Transcript, as the preprocessor meets them. Of those in system headers, only
// the directives that the compiler obeys count.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <string>
#include <utility>
#include <vector>

#include "generator/frontend/directive_words.h"
#include "generator/frontend/host/transcript.h"

namespace heddle::frontend {

class PragmaRecorder : public clang::PPCallbacks {
 public:
  PragmaRecorder(clang::Preprocessor& preprocessor, const std::vector<std::string>& flags,
                 Transcript& transcript)
      : preprocessor_(preprocessor), transcript_(transcript) {
    transcript.obeyed = obeyed_under(flags);
  }

  void PragmaDirective(clang::SourceLocation where,
                       clang::PragmaIntroducerKind introducer) override {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    if (introducer == clang::PIK___pragma) return;
    std::vector<Clause> clauses =
        clauses_ahead(*static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer()));
    if (clauses.empty()) return;
    const std::string space = clauses.front().name;
    clauses.erase(clauses.begin());
    if (transcript_.obeyed.has(space)) {
      clauses = expanded_clauses();
    } else if (sources.isInSystemHeader(where)) {
      return;
    }
    transcript_.pragmas.push_back(
        {space, sources.getExpansionLoc(where), std::move(clauses), transcript_.tokens.size()});
  }

 private:
  // Reads with a lexer of its own, and leaves the pragma to the parser's handler.
  std::vector<Clause> clauses_ahead(const clang::Lexer& current) const {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    const auto is_macro = [&](llvm::StringRef name) { return preprocessor_.isMacroDefined(name); };
    clang::Lexer ahead(sources.getLocForStartOfFile(sources.getMainFileID()),
                       preprocessor_.getLangOpts(), current.getBuffer().begin(),
                       current.getBufferLocation(), current.getBuffer().end());
    std::vector<Clause> clauses = read_clauses(ahead, is_macro);
    // The text of a `_Pragma` lies in no file, so only its own lexer can say where a word is.
    for (Clause& clause : clauses) {
      const auto offset = clause.where.getRawEncoding() - ahead.getFileLoc().getRawEncoding();
      clause.where = current.getSourceLocation(current.getBuffer().begin() + offset);
    }
    return clauses;
  }

  // Takes the pragma's tokens, and leaves the parser an empty one.
  std::vector<Clause> expanded_clauses() {
    ClauseReader reader;
    clang::Token token{};
    preprocessor_.LexUnexpandedToken(token);
    for (preprocessor_.Lex(token); !token.isOneOf(clang::tok::eod, clang::tok::eof);
         preprocessor_.Lex(token)) {
      reader.add(preprocessor_.getSpelling(token), token.getLocation());
    }
    preprocessor_.EnterToken(token, /*IsReinject=*/true);
    return std::move(reader.clauses);
  }

  clang::Preprocessor& preprocessor_;
  Transcript& transcript_;
};

}  // namespace heddle::frontend

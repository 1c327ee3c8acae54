// A team often starts by having one thread print a line, such as the number of threads. The rest
// of its work can still move, if a team prints that line in its place.
//
//   parallel { master puts(".."); WORK }
//     =>    if (!ENTRY(..)) { .. } else { parallel { master puts(".."); } }
#pragma once

#include <optional>
#include <string>

#include "generator/frontend/reading.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

struct Greeting {
  const clang::Stmt* stmt = nullptr;  // Null if there is none.
  std::string replay;                 // On one line.
};

// Whether it prints, and neither uses nor changes anything of the program's own.
inline bool only_prints(const clang::Stmt& stmt) {
  return isa<clang::Expr>(stmt) && !holds(&stmt, [](const clang::Stmt& it) {
           if (isa<clang::StmtExpr, clang::CXXThisExpr, clang::LambdaExpr, clang::SourceLocExpr>(
                   it))
             return true;
           const auto* name = dyn_cast<clang::DeclRefExpr>(&it);
           if (name == nullptr) return false;
           const std::string word = name->getDecl()->getNameAsString();
           const clang::FunctionDecl* function = name->getDecl()->getAsFunction();
           const bool is_only_declared = function != nullptr && !function->hasBody();
           return !(is_only_declared || is_in_system_header(*name->getDecl())) ||
                  !llvm::is_contained({"printf", "fprintf", "puts", "fputs", "stdout", "stderr",
                                       "cout", "cerr", "endl", "operator<<", "omp_get_num_threads"},
                                      word);
         });
}

inline Greeting greeting_of(const clang::Stmt& team, const Reading& reading) {
  const Transcript& transcript = reading.transcript;
  const auto has_only = [&](const clang::Stmt& stmt, std::initializer_list<llvm::StringRef> words) {
    const llvm::ArrayRef<Pragma> pragmas = transcript.pragmas_before(stmt);
    return pragmas.size() == 1 && pragmas[0].space == "omp" && transcript.obeyed.has("omp") &&
           llvm::all_of(pragmas[0].clauses,
                        [&](const Clause& it) { return llvm::is_contained(words, it.name); });
  };
  const auto* block = dyn_cast<clang::CompoundStmt>(&team);
  if (block == nullptr || !has_only(team, {"parallel", "private", "shared", "default"})) return {};
  const auto* first = llvm::find_if_not(block->body(), llvm::IsaPred<clang::DeclStmt>);
  if (first == block->body_end() || !has_only(**first, {"master", "single", "nowait"}) ||
      !only_prints(**first))
    return {};
  const clang::SourceManager& sources = reading.context.getSourceManager();
  const std::optional<TokenSpan> span = transcript.span_of(**first);
  // A macro of the user's may mean otherwise on another line.
  for (size_t at = span ? span->first : 1; span && at <= span->last; ++at) {
    const clang::SourceLocation where = transcript.tokens[at].where;
    if (where.isMacroID() && !sources.isInSystemMacro(where)) return {};
  }
  const llvm::StringRef text =
      clang::Lexer::getSourceText(sources.getExpansionRange((*first)->getSourceRange()), sources,
                                  reading.context.getLangOpts());
  if (!span || text.empty() || text.contains('\n')) return {};
  return {*first, R"(_Pragma("omp parallel") { _Pragma("omp master") )" + text.str() + "; }"};
}

}  // namespace heddle::frontend

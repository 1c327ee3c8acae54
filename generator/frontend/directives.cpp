#include "generator/frontend/directives.h"

#include <fmt/core.h>

#include "generator/frontend/construct_names.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

namespace tok = clang::tok;

// Finds the constructs of one function.
class Directives::Reader {
 public:
  explicit Reader(Directives& all) : all_(all) {}

  void read(const clang::FunctionDecl& function) {
    for (const clang::FunctionDecl* it : function.redecls()) {
      const std::optional<size_t> name = all_.transcript_.token_at(it->getLocation());
      if (name && all_.varied_tokens_.contains(*name)) {
        add({.obstacle = "the compiler may call a variant of this function"}, it->getLocation(),
            *function.getBody(), nullptr);
      }
    }
    read(function.getBody(), {}, nullptr);
    for (Construct* construct : found_) {
      for (const clang::VarDecl* array : construct->borrowed) {
        if (!used_as_original_.contains(array)) continue;
        construct->directive.obstacle =
            fmt::format("the device cannot make a copy of '{}'", array->getNameAsString());
      }
    }
  }

 private:
  // A pragma before `taken` is the parent's.
  void read(const clang::Stmt* stmt, clang::SourceLocation taken, const Construct* outer) {
    if (stmt == nullptr) return;
    const bool is_section = outer != nullptr && outer->directive.has_sections;
    if (outer != nullptr) all_.around_[stmt] = outer;
    if (is_section) outer = add({.joins_team = true}, outer->where, *stmt, outer);
    if (stmt->getBeginLoc() != taken) outer = add_before(stmt->getBeginLoc(), *stmt, outer);
    // A directive at the end of a block governs nothing, but its block must hold it.
    if (llvm::isa<clang::CompoundStmt>(stmt)) add_before(stmt->getEndLoc(), *stmt, outer);
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(stmt)) note_use(*name, outer);
    for (const clang::Stmt* child : stmt->children()) {
      // A lambda is read as a function, for whichever thread calls it.
      if (!llvm::isa<clang::LambdaExpr>(stmt)) read(child, stmt->getBeginLoc(), outer);
    }
    if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(stmt)) {
      for (const clang::Expr* capture : lambda->capture_inits()) read(capture, {}, outer);
    }
  }

  void note_use(const clang::DeclRefExpr& name, const Construct* outer) {
    for (; outer != nullptr; outer = outer->outer) {
      if (llvm::is_contained(outer->borrowed, name.getDecl())) return;
    }
    used_as_original_.insert(name.getDecl());
  }

  const Construct* add_before(clang::SourceLocation where, const clang::Stmt& stmt,
                              const Construct* outer) {
    const std::optional<size_t> token = all_.transcript_.token_at(where);
    if (!token) return outer;
    for (auto [it, end] = all_.before_token_.equal_range(*token); it != end; ++it) {
      const clang::Stmt* governed = &stmt;
      while (llvm::isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(governed)) {
        for (const clang::Stmt* child : governed->children()) governed = child;
      }
      outer = add(it->second.first, it->second.second, *governed, outer);
    }
    return outer;
  }

  const Construct* add(Directive directive, clang::SourceLocation where, const clang::Stmt& stmt,
                       const Construct* outer) {
    directive.voids_promises |= all_.sets_team_size_;
    if (directive.is_offloaded && all_.holds_data_ && !is_in_data(outer))
      directive.obstacle = "its arrays may have copies on a device already";
    Construct& construct = all_.constructs_.emplace_back(std::move(directive), where, &stmt, outer);
    look_up_names(construct, all_.thread_privates_, all_.directives_in(stmt), all_.context_);
    all_.governing_[&stmt].push_back(&construct);
    return found_.emplace_back(&construct);
  }

  static bool is_in_data(const Construct* outer) {
    return outer != nullptr && (outer->directive.holds_data || is_in_data(outer->outer));
  }

  Directives& all_;
  std::vector<Construct*> found_;
  llvm::DenseSet<const clang::Decl*> used_as_original_;
};

Directives::Directives(const Transcript& transcript, clang::ASTContext& context)
    : transcript_(transcript), context_(context) {
  for (const Pragma& pragma : transcript.pragmas) {
    if (std::optional<Directive> directive = directive_of(pragma, transcript.obeyed)) {
      holds_data_ |= directive->holds_data;
      before_token_.emplace(pragma.next_token, std::pair(std::move(*directive), pragma.where));
    }
    if (pragma.space != "omp" || !transcript.obeyed.openmp) continue;
    if (const Clause* list = pragma.find("threadprivate")) {
      for (const std::string& name : names_in(*list)) thread_privates_.insert(name);
    }
    if (!pragma.has_any({"variant"})) continue;
    for (size_t token = pragma.next_token;
         !llvm::is_contained({tok::semi, tok::l_brace, tok::eof}, transcript.kind_of(token));
         ++token)
      varied_tokens_.insert(token);
  }
  if (!transcript.obeyed.has("omp")) return;
  read_attributes();
  sets_team_size_ = llvm::any_of(transcript.tokens, [](const SeenToken& it) {
    return it.name != nullptr && it.name->isStr("omp_set_num_threads");
  });
}

// `[[omp::directive(..)]]`, of which the transcript has only the names.
void Directives::read_attributes() {
  const std::vector<SeenToken>& tokens = transcript_.tokens;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != tok::l_square || transcript_.kind_of(at + 1) != tok::l_square) continue;
    const clang::SourceLocation where = tokens[at].where;
    Directive directive{.obstacle = "write it as a pragma, not as an attribute"};
    for (int depth = 0; at < tokens.size() && (depth > 0 || tokens[at].kind == tok::l_square);
         ++at) {
      if (tokens[at].kind == tok::l_square) ++depth;
      if (tokens[at].kind == tok::r_square) --depth;
      if (tokens[at].name != nullptr)
        directive.words_read.push_back(tokens[at].name->getName().str());
    }
    if (llvm::is_contained(directive.words_read, "omp"))
      before_token_.emplace(at, std::pair(std::move(directive), where));
  }
}

void Directives::read(const clang::FunctionDecl& function) {
  if (before_token_.empty() && varied_tokens_.empty()) return;
  const auto [words_read, is_new] = words_read_.try_emplace(&function);
  if (!is_new) return;
  for (const Directive* it : directives_in(*function.getBody()))
    words_read->second.insert(it->words_read.begin(), it->words_read.end());
  Reader(*this).read(function);
}

std::vector<const Directive*> Directives::directives_in(const clang::Stmt& stmt) const {
  std::vector<const Directive*> found;
  const std::optional<TokenSpan> span = transcript_.span_of(stmt);
  if (!span) return found;
  for (auto it = before_token_.lower_bound(span->first);
       it != before_token_.end() && it->first <= span->last; ++it)
    found.push_back(&it->second.first);
  return found;
}

llvm::ArrayRef<const Construct*> Directives::governing(const clang::Stmt* stmt) const {
  return listed_for(governing_, stmt);
}

bool Directives::may_read(const clang::VarDecl& variable) const {
  const auto found = words_read_.find(variable.getDeclContext());
  return found != words_read_.end() && found->second.contains(variable.getNameAsString());
}

bool Directives::is_said_parallel(const clang::Stmt& loop) const {
  return llvm::any_of(transcript_.pragmas_before(loop), [](const Pragma& it) {
    return it.space == "heddle" && it.has_any({"parallel"});
  });
}

}  // namespace heddle::frontend

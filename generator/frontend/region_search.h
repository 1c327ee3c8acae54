// Finds the regions of a function: the longest runs of statements that have a meaning on the
// device and hold a loop. All else is host code.
//
//   float* t = malloc(..);  [ for (..) t[i] = ..;  for (..) a[i] = t[i]; ]  free(t);
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "generator/frontend/byte_order.h"
#include "generator/frontend/call_sites.h"
#include "generator/frontend/flow/endings.h"
#include "generator/frontend/region_policy.h"
#include "generator/frontend/team_greeting.h"
#include "ir/rewrite.h"

namespace heddle::frontend {

inline Translator translator_for(const Reading& reading) {
  return {reading.context, reading.accesses, reading.directives, reading.locate,
          reading.is_partial};
}

struct Regions {
  std::vector<Piece> pieces;
  std::vector<Untranslated> host_loops;
};

class RegionSearch {
 public:
  // Without `sites`, regions are found whether or not a call could be put around them.
  RegionSearch(const clang::FunctionDecl& owner, const CallSites* sites, const RegionPolicy& policy,
               const Reading& reading)
      : owner_(owner),
        sites_(sites),
        policy_(policy),
        reading_(reading),
        transcript_(reading.transcript) {}

  Regions in_body() && {
    search_inside(*owner_.getBody());
    return std::move(*this).result();
  }

  Regions in_statement(const clang::Stmt& stmt) && {
    search({&stmt}, nullptr);
    return std::move(*this).result();
  }

 private:
  using Run = llvm::ArrayRef<const clang::Stmt*>;

  // `block` holds the statements, or is null for the body of a loop or a branch without braces.
  void search(Run statements, const clang::Stmt* block) {
    std::vector<const clang::Stmt*> run;
    const auto end_run = [&] { place(std::exchange(run, {}), block); };
    for (const clang::Stmt* stmt : statements) {
      while (llvm::isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(stmt)) {
        if (!llvm::isa<clang::AttributedStmt>(stmt)) end_run();
        for (const clang::Stmt* child : stmt->children()) stmt = child;
      }
      run.push_back(stmt);
      // What fails alone may need a declaration before it, such as a lambda's.
      if (may_leave_host(*stmt) && (translates({stmt}) || (run.size() > 1 && translates(run)))) {
        continue;
      }
      run.pop_back();
      end_run();
      place({stmt}, block);
    }
    end_run();
  }

  void search_inside(const clang::Stmt& stmt) {
    if (!reaches(stmt, repeats)) return;
    if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(&stmt)) {
      search(std::vector<const clang::Stmt*>(block->body_begin(), block->body_end()), block);
      return;
    }
    for (const clang::Stmt* inner : statements_in(stmt)) {
      if (llvm::isa_and_nonnull<clang::CompoundStmt>(inner)) {
        search_inside(*inner);
      } else if (inner != nullptr) {
        search({inner}, nullptr);
      }
    }
  }

  // Makes a region of the run or, failing that, of its parts.
  void place(Run run, const clang::Stmt* block) {
    while (!run.empty() && is_scalar_code(run.front()) &&
           !llvm::isa<clang::DeclStmt>(run.front())) {
      run = run.drop_front();
    }
    while (!run.empty() && is_scalar_code(run.back())) run = run.drop_back();
    if (llvm::none_of(run, [](const clang::Stmt* it) { return reaches(*it, repeats); })) return;
    for (size_t i = 0; i < run.size(); ++i) {
      if (may_leave_host(*run[i]) && !is_needed_after(*run[i], *run.back(), block)) continue;
      place(run.take_front(i), block);
      place(run.drop_front(i + 1), block);
      return;
    }
    if (policy_.leaves_to_callee(run)) return;
    if (!policy_.may_be_region(run)) return divide(run, block);
    try {
      add_region(run, block);
    } catch (const Refusal& refusal) {
      if (run.size() == 1) {
        leave_on_host(*run.front(), refusal.diagnostic);
      } else {
        divide(run, block);
      }
    }
  }

  void divide(Run run, const clang::Stmt* block) {
    if (run.size() > 1) {
      for (const clang::Stmt* stmt : run) place({stmt}, block);
    } else if (can_enter(*run.front())) {
      search_inside(*run.front());
    }
  }

  void add_region(Run run, const clang::Stmt* block) {
    const bool is_plain_call = sites_ != nullptr && !owner_.isTemplateInstantiation();
    const Greeting greeting =
        is_plain_call && run.size() == 1 ? greeting_of(*run.front(), reading_) : Greeting();
    TranslatedFunction translated =
        translator_for(reading_).translate_region(owner_, run, greeting.stmt);
    for (const clang::Stmt* stmt : run) check_byte_order(*stmt, reading_);
    const ir::Block& body = translated.function.body;
    if (!ir::contains_stmt<ir::While>(body) && !ir::contains_stmt<ir::ForLoop>(body)) return;
    Piece piece;
    if (sites_ != nullptr) piece.call_site = sites_->around(run, block != nullptr, translated);
    if (greeting.stmt != nullptr) piece.call_site->remainder = greeting.replay;
    translated.function.location = reading_.locate(run.front()->getBeginLoc());
    piece.function = translated.function;
    policy_.describe(piece, run, translated);
    if ((run.size() > 1 || policy_.has_parts(*run.front())) && sites_ != nullptr &&
        sites_->may_have_parts(piece.is_free)) {
      RegionSearch finer(owner_, sites_, policy_, reading_);
      finer.divide(run, block);
      if (finer.found_.host_loops.empty() || piece.is_free)
        piece.parts = std::move(finer.found_.pieces);
    }
    found_.pieces.push_back(std::move(piece));
  }

  // A construct moves whole or not at all: its own threads run what is left on the host. Nothing
  // may come between the statements that certain directives govern, in any build.
  bool can_enter(const clang::Stmt& stmt) const {
    return reading_.directives.governing(&stmt).empty() &&
           llvm::none_of(transcript_.pragmas_before(stmt),
                         [](const Pragma& it) {
                           return it.has_any({"collapse", "ordered", "tile", "sections"});
                         }) &&
           (llvm::isa<clang::CompoundStmt>(stmt) || !statements_in(stmt).empty());
  }

  void leave_on_host(const clang::Stmt& stmt, Diagnostic reason) {
    if (!reading_.directives.governing(&stmt).empty() || reason.code == needs_team)
      reason.severity = Severity::Warning;
    const bool stays = is_loop(stmt) || (!can_enter(stmt) && holds(&stmt, is_loop));
    const size_t own = found_.host_loops.size();
    const size_t pieces = found_.pieces.size();
    if (stays) found_.host_loops.push_back({reason, reading_.locate(stmt.getBeginLoc())});
    if (can_enter(stmt)) search_inside(stmt);
    // What keeps an inner loop on the host is reported once, for the outermost.
    const auto shares_reason = [&](const Untranslated& it) {
      return it.reason.severity == Severity::Error && it.reason.message == reason.message;
    };
    if (stays && found_.pieces.size() > pieces &&
        llvm::none_of(llvm::drop_begin(found_.host_loops, own + 1), shares_reason))
      found_.host_loops[own].reason.severity = Severity::Warning;
  }

  // Loops that print or read are expected beside those that move.
  Regions result() && {
    for (Untranslated& it : found_.host_loops) {
      const bool is_host_code =
          it.reason.code == "host-only-code" || it.reason.code == "unknown-call";
      if (is_host_code && !found_.pieces.empty() && !reading_.request.is_strict)
        it.reason.severity = Severity::Warning;
    }
    return std::move(found_);
  }

  bool translates(Run run) const {
    if (!policy_.may_be_region(run)) return false;
    try {
      translator_for(reading_).translate_region(owner_, run);
      return true;
    } catch (const Refusal&) {
      return false;
    }
  }

  // A region's text is put in braces, which end the scope of what it declares.
  static bool may_leave_host(const clang::Stmt& stmt) {
    const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&stmt);
    return declarations == nullptr ||
           llvm::all_of(declarations->decls(), [](const clang::Decl* it) {
             const auto* variable = llvm::dyn_cast<clang::VarDecl>(it);
             return variable != nullptr && variable->getIdentifier() != nullptr &&
                    variable->needsDestruction(it->getASTContext()) == clang::QualType::DK_none;
           });
  }

  // Goes by tokens, which also show the uses in types, in clauses and in other instantiations.
  bool is_needed_after(const clang::Stmt& stmt, const clang::Stmt& last,
                       const clang::Stmt* block) const {
    const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&stmt);
    if (declarations == nullptr || block == nullptr) return false;
    const std::optional<size_t> from = transcript_.token_at(last.getEndLoc());
    const std::optional<size_t> to = transcript_.token_at(block->getEndLoc());
    if (!from || !to || *to < *from) return true;
    return llvm::any_of(declarations->decls(), [&](const clang::Decl* decl) {
      return reading_.mentions.has(llvm::cast<clang::VarDecl>(decl)->getName(), {*from + 1, *to});
    });
  }

  // At a region's edge, this is cheaper on the host, and is right there wherever the arrays lie.
  static bool is_scalar_code(const clang::Stmt* stmt) {
    if (!reaches(*stmt, repeats) && holds(stmt, [](auto& it) { return never_returns(&it); }))
      return true;
    return !holds(stmt, [](const clang::Stmt& it) {
      const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&it);
      return is_loop(it) || llvm::isa<clang::ArraySubscriptExpr, clang::CallExpr>(it) ||
             (unary != nullptr && unary->getOpcode() == clang::UO_Deref);
    });
  }

  // The bodies and branches, some of which may be null.
  static std::vector<const clang::Stmt*> statements_in(const clang::Stmt& stmt) {
    using llvm::dyn_cast;
    if (const auto* it = dyn_cast<clang::IfStmt>(&stmt)) return {it->getThen(), it->getElse()};
    if (const auto* it = dyn_cast<clang::ForStmt>(&stmt)) return {it->getBody()};
    if (const auto* it = dyn_cast<clang::WhileStmt>(&stmt)) return {it->getBody()};
    if (const auto* it = dyn_cast<clang::DoStmt>(&stmt)) return {it->getBody()};
    if (const auto* it = dyn_cast<clang::CXXForRangeStmt>(&stmt)) return {it->getBody()};
    if (const auto* it = dyn_cast<clang::SwitchStmt>(&stmt)) return {it->getBody()};
    const auto* attempt = dyn_cast<clang::CXXTryStmt>(&stmt);
    if (attempt == nullptr) return {};
    std::vector<const clang::Stmt*> blocks{attempt->getTryBlock()};
    for (unsigned i = 0; i < attempt->getNumHandlers(); ++i) {
      blocks.push_back(attempt->getHandler(i)->getHandlerBlock());
    }
    return blocks;
  }

  const clang::FunctionDecl& owner_;
  const CallSites* sites_;
  const RegionPolicy& policy_;
  const Reading& reading_;
  const Transcript& transcript_;
  Regions found_;
};

}  // namespace heddle::frontend

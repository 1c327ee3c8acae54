// Finds the functions and blocks that the user's pragmas and options select.
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include <map>
#include <utility>

#include "generator/frontend/import_callees.h"
#include "generator/frontend/reading.h"
#include "generator/frontend/region_policy.h"
#include "generator/frontend/syntax.h"
#include "generator/target/settings.h"

namespace heddle::frontend {
namespace {

namespace tok = clang::tok;

class FunctionCollector {
 public:
  std::vector<const clang::FunctionDecl*> collect(const clang::ASTContext& context) && {
    for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) add(decl);
    return std::move(functions_);
  }

 private:
  void add(const clang::Decl* decl) {
    if (decl == nullptr || decl->isImplicit() || is_in_system_header(*decl)) return;
    if (!seen_.insert(decl).second) return;
    if (const auto* function = dyn_cast<clang::FunctionDecl>(decl)) {
      functions_.push_back(function);
    } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(decl)) {
      add(befriended->getFriendDecl());
    } else if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(decl)) {
      add_template(*functions);
    } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(decl)) {
      add_template(*classes);
    } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::RecordDecl>(decl)) {
      for (const clang::Decl* member : llvm::cast<clang::DeclContext>(decl)->decls()) add(member);
    }
  }

  template <typename Template>
  void add_template(const Template& pattern) {
    add(pattern.getTemplatedDecl());
    for (const auto* instance : pattern.specializations()) {
      for (const clang::Decl* declaration : instance->redecls()) add(declaration);
    }
  }

  llvm::DenseSet<const clang::Decl*> seen_;
  std::vector<const clang::FunctionDecl*> functions_;
};

bool has_body(const clang::FunctionDecl& function) {
  return function.doesThisDeclarationHaveABody() && function.getBody() != nullptr &&
         !function.isDefaulted();
}

bool starts_loop(tok::TokenKind kind) {
  return kind == tok::kw_for || kind == tok::kw_while || kind == tok::kw_do;
}

class Selector {
 public:
  Selector(const std::vector<const clang::FunctionDecl*>& functions, const Reading& reading,
           Diagnostics& diagnostics)
      : reading_(reading), transcript_(reading.transcript), diagnostics_(diagnostics) {
    for (const clang::FunctionDecl* function : functions) {
      if (function->isTemplateInstantiation()) continue;
      if (const auto name = transcript_.token_at(function->getLocation())) {
        declared_at_.emplace(*name, function);
      }
      if (has_body(*function)) definitions_.push_back({function});
    }
    for (const clang::FunctionDecl* function : functions) {
      if (!has_body(*function) || function->isDependentContext()) continue;
      const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
      if (Definition* written = definition_of(pattern != nullptr ? *pattern : *function)) {
        written->instances.push_back(function);
      }
    }
  }

  const std::vector<Definition>& definitions() const { return definitions_; }

  // Returns whether anything is marked. If not, each function with a loop is selected, and under
  // drop-in each that may call one.
  bool select() {
    for (const Pragma& pragma : transcript_.pragmas) {
      if (pragma.space == "heddle") mark(pragma);
      Definition* around = pragma.space == "scop" ? definition_around(pragma) : nullptr;
      if (around != nullptr) around->is_selected = true;
    }
    for (Definition& definition : definitions_) {
      definition.is_selected |= llvm::any_of(aliases_of(*definition.written), [&](const auto& it) {
        return llvm::is_contained(reading_.request.functions, it);
      });
    }
    const bool is_marked = llvm::any_of(definitions_, is_wanted);
    for (Definition& definition : definitions_) {
      if (!is_marked) choose(definition);
      if (!is_excluded(*definition.written, reading_.request)) continue;
      definition.is_selected = false;
      definition.blocks.clear();
    }
    return is_marked;
  }

  static bool is_wanted(const Definition& definition) {
    return definition.is_selected || !definition.blocks.empty();
  }

 private:
  bool is_in_main_file(clang::SourceLocation where) const {
    const clang::SourceManager& sources = reading_.context.getSourceManager();
    return sources.isWrittenInMainFile(sources.getExpansionLoc(where));
  }

  void choose(Definition& definition) const {
    const auto has = [&](StmtTest test) {
      return llvm::any_of(definition.instances, [&](const clang::FunctionDecl* it) {
        return holds(it->getBody(), test);
      });
    };
    // Another input's function has no body yet.
    const auto may_repeat = [](const clang::Stmt& it) {
      const clang::FunctionDecl* callee = callee_of(it);
      return repeats(it) || (callee != nullptr && !is_in_system_header(*callee));
    };
    const bool has_loop = !definition.written->isMain() && has(repeats);
    definition.choice = has_loop ? Choice::ByDefault : Choice::AsCaller;
    definition.is_selected = is_in_main_file(definition.written->getLocation()) &&
                             (has_loop || (reading_.request.wants_calls && has(may_repeat)));
  }

  Definition* definition_of(const clang::FunctionDecl& function) {
    const auto found = llvm::find_if(definitions_, [&](const Definition& it) {
      return it.written->getCanonicalDecl() == function.getCanonicalDecl();
    });
    return found == definitions_.end() ? nullptr : &*found;
  }

  Definition* definition_around(const Pragma& pragma) {
    for (Definition& definition : definitions_) {
      const std::optional<TokenSpan> body = transcript_.span_of(*definition.written->getBody());
      if (body && body->encloses(pragma)) return &definition;
    }
    return nullptr;
  }

  // The function that the next declaration declares, if it is one.
  const clang::FunctionDecl* function_after(const Pragma& pragma) const {
    for (size_t token = pragma.next_token;; ++token) {
      if (const auto found = declared_at_.find(token); found != declared_at_.end()) {
        return found->second;
      }
      if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace, tok::eof},
                             transcript_.kind_of(token))) {
        return nullptr;
      }
    }
  }

  void fail(clang::SourceLocation where, std::string message) {
    diagnostics_.report(error_at(reading_.locate(where), "bad-pragma", std::move(message)));
  }

  void mark(const Pragma& pragma) {
    const tok::TokenKind next = transcript_.kind_of(pragma.next_token);
    auto [launcher, tuning, expected, fault] = read_marking(pragma, starts_loop(next));
    if (fault) fail(fault->where, fault->message);
    if (fault || (pragma.clauses.size() == 1 && pragma.has_any({"parallel"}))) return;
    for (Expectation& it : expected) it.location = reading_.locate(pragma.find("expect")->where);
    Definition* around = definition_around(pragma);
    if (around != nullptr && (starts_loop(next) || next == tok::l_brace)) {
      around->blocks.push_back({pragma.next_token, launcher, tuning, expected});
      return;
    }
    const clang::FunctionDecl* function = around == nullptr ? function_after(pragma) : nullptr;
    if (Definition* definition = function != nullptr ? definition_of(*function) : nullptr) {
      definition->is_selected = true;
      definition->tuning = filled_from(tuning, definition->tuning);
      llvm::append_range(definition->expected, expected);
      if (!launcher.empty()) definition->launcher = launcher;
    } else if (function == nullptr || is_in_main_file(pragma.where)) {
      // A header may mark a function that only one of the inputs defines.
      fail(pragma.where,
           "'#pragma heddle' must come right before a function that this file defines, a loop or "
           "a block");
    }
  }

  const Reading& reading_;
  const Transcript& transcript_;
  Diagnostics& diagnostics_;
  std::vector<Definition> definitions_;
  std::map<size_t, const clang::FunctionDecl*> declared_at_;  // By the token of the name.
};

}  // namespace

std::vector<const clang::FunctionDecl*> declared_functions(const clang::ASTContext& context) {
  return FunctionCollector().collect(context);
}

void select_functions(Reading& reading, const OtherInputs& others, ParsedFile& parsed,
                      Diagnostics& diagnostics) {
  const auto functions = declared_functions(reading.context);
  if (reading.request.wants_calls) parsed.routines = routines_of(functions, reading);
  const CallGraph graph(functions, reading);
  if (reading.request.wants_calls) parsed.input.uses = graph.uses();
  Selector selector(functions, reading, diagnostics);
  const bool is_marked = selector.select();
  reading.is_partial = reading.request.partial || !is_marked;
  std::vector<const clang::Stmt*> code;
  for (const Definition& it :
       llvm::make_filter_range(selector.definitions(), Selector::is_wanted)) {
    for (const clang::FunctionDecl* instance : it.instances) code.push_back(instance->getBody());
  }
  parsed.imports = import_callees(code, reading, others);

  std::vector<Candidate>& candidates = parsed.candidates;
  for (const Definition& definition : selector.definitions()) {
    if (!Selector::is_wanted(definition)) {
      candidates.push_back({.aliases = aliases_of(*definition.written), .is_wanted = false});
      continue;
    }
    candidates.push_back(translate_definition(definition, graph, reading));
    candidates.back().aliases = aliases_of(*definition.written);
    candidates.back().is_marked = is_marked;
    candidates.back().is_quiet = definition.choice == Choice::AsCaller;
    for (Piece& piece : candidates.back().pieces) {
      piece.is_unmarked = !is_marked;
      piece.is_quiet = candidates.back().is_quiet;
      piece.has_known_callers = !is_marked && graph.is_private(*definition.written);
      piece.function_key = graph.key_of(*definition.written);
    }
    candidates.back().body = definition.written->getBody()->getBeginLoc().getRawEncoding();
  }
  if (reading.request.wants_announcements)
    parsed.input.announcements = announce_accesses(selector.definitions(), candidates, reading);
}

}  // namespace heddle::frontend

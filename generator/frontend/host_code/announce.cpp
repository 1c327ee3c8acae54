// Decides which of a file's functions announce their own accesses, and gathers their edits.
// Any function may go without: its callers then speak for it, or settle everything before the call.
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <tuple>

#include "generator/frontend/host_code/announcer.h"
#include "generator/support/template_files.h"
#include "generator/target/string_literal.h"

namespace heddle::frontend {
namespace {

void visit_sites(std::vector<Piece>& pieces, llvm::function_ref<void(CallSite&)> visit) {
  for (Piece& piece : pieces) {
    if (piece.call_site) visit(*piece.call_site);
    visit_sites(piece.parts, visit);
  }
}

// After longjmp, or a jump to a computed label, no cleanup has run.
bool defies_frames(const clang::Stmt& stmt) {
  const clang::FunctionDecl* callee = callee_of(stmt);
  const auto* declarations = dyn_cast<clang::DeclStmt>(&stmt);
  const auto* attributed = dyn_cast<clang::AttributedStmt>(&stmt);
  return isa<clang::IndirectGotoStmt, clang::AddrLabelExpr>(stmt) ||
         (callee != nullptr && callee->hasAttr<clang::ReturnsTwiceAttr>()) ||
         (declarations != nullptr && isa<clang::LabelDecl>(*declarations->decl_begin())) ||
         (attributed != nullptr && isa<clang::ReturnStmt>(attributed->getSubStmt()) &&
          clang::hasSpecificAttr<clang::MustTailAttr>(attributed->getAttrs()));
}

class FileAnnouncer {
 public:
  FileAnnouncer(const std::vector<Definition>& definitions, std::vector<Candidate>& candidates,
                const Reading& reading)
      : reading_(reading),
        facts_{reading,
               {},
               [this](const clang::FunctionDecl& it) { return following(it); },
               [this](const clang::VarDecl& it) { return escapes(it); },
               [this](const clang::Stmt& it) { return may_reach_device(it); }} {
    for (const auto& [definition, candidate] : llvm::zip(definitions, candidates)) {
      for (const clang::FunctionDecl* it : definition.instances) add(*it, definition, candidate);
    }
  }

  HostEdits announce() && {
    while (!announce_each()) followings_.clear();
    HostEdits result;
    std::set<std::tuple<const ir::SourceFile*, size_t, size_t, std::string>> made;
    std::map<const Definition*, size_t> rooms;
    for (const Function& it : functions_) {
      if (it.announced)
        rooms[it.definition] = std::max(rooms[it.definition], it.announced->standing_steps);
    }
    for (Function& function : functions_) {
      if (!function.announced) continue;
      std::vector<HostEdit>& edits = function.announced->edits;
      edits.push_back({HostEdit::Kind::Frame, function.body,
                       fmt::format(" heddle_enter({}, {});",
                                   short_place_of(function.decl->getBody()->getEndLoc(), reading_),
                                   rooms[function.definition])});
      for (HostEdit& edit : edits) {
        edit.function = function.body;
        edit.inclusion = function.sites->common().inclusion;
        // Instantiations share their frame and their braces.
        const auto* file = edit.inclusion ? edit.inclusion->file.get() : nullptr;
        if (made.emplace(file, edit.offset, edit.statement, edit.text).second)
          result.edits.push_back(edit);
      }
      visit_sites(function.candidate->pieces, [&](CallSite& site) {
        site.is_announced |=
            site.instantiation == function.sites->common().instantiation &&
            (!site.end || function.announced->announced_statements.contains(site.begin));
      });
    }
    result.prologue = prologue();
    result.epilogue = epilogue();
    return result;
  }

 private:
  struct Function {
    const clang::FunctionDecl* decl;
    const Definition* definition;
    Candidate* candidate;
    std::optional<CallSites> sites;  // Nothing if it cannot have a frame.
    size_t body = 0;                 // Just past its opening brace.
    std::optional<Announced> announced;
  };

  void add(const clang::FunctionDecl& decl, const Definition& definition, Candidate& candidate) {
    Function& function = functions_.emplace_back(Function{&decl, &definition, &candidate});
    by_decl_[&decl] = &function;
    const clang::Stmt* body = decl.getBody();
    std::set<size_t> starts;
    visit_sites(candidate.pieces, [&](const CallSite& site) {
      with_regions_.insert(body);
      if (site.end) starts.insert(site.begin);
    });
    try {
      function.sites.emplace(definition, decl, reading_);
    } catch (const Refusal&) {
      return;
    }
    const Transcript& transcript = reading_.transcript;
    visit_all(starts.empty() ? nullptr : body, [&](const clang::Stmt& it) {
      const std::optional<size_t> token = transcript.token_at(it.getBeginLoc());
      if (token && starts.contains(function.sites->gap_before(*token).value_or(0)))
        facts_.region_starts.insert(&it);
    });
    const std::optional<TokenSpan> braces = transcript.span_of(*body);
    // An inline function of C that is not static must not name a static one.
    const bool is_shared_inline = reading_.context.getLangOpts().CPlusPlus == 0 &&
                                  decl.isInlined() && decl.isExternallyVisible();
    if (!isa<clang::CompoundStmt>(body) || !braces || body->getBeginLoc().isMacroID() ||
        body->getEndLoc().isMacroID() || !function.sites->gap_after(braces->first) ||
        is_shared_inline || decl.hasAttr<clang::NakedAttr>() || holds(body, defies_frames)) {
      function.sites.reset();
      return;
    }
    function.body = *function.sites->gap_after(braces->first);
  }

  // Returns false if one has to go without, which its callers must then know.
  bool announce_each() {
    for (Function& it : functions_) {
      it.announced.reset();
      if (!speaks_for_itself(following(*it.decl))) continue;
      const bool is_alone = it.definition->instances.size() == 1;
      it.announced =
          Announcer(*it.decl, *it.sites, is_alone ? "" : it.sites->common().instantiation, facts_)
              .announce();
      if (it.announced) continue;
      it.sites.reset();
      return false;
    }
    return true;
  }

  static bool speaks_for_itself(Following how) {
    return how == Following::Either || how == Following::Call;
  }

  Following following(const clang::FunctionDecl& decl) {
    if (const auto found = followings_.find(&decl); found != followings_.end())
      return found->second;
    const Function* function = by_decl_.lookup(&decl);
    const clang::Stmt& body = *decl.getBody();
    Following how = Following::Either;
    if (leaves_work_running(body)) {
      how = Following::Unseen;
    } else if (function == nullptr || !function->sites) {
      how = with_regions_.contains(&body) ? Following::Unseen : Following::Inline;
    } else if (may_reach_device(body)) {
      how = Following::Call;
    } else if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(decl)) {
      how = Following::Inline;
    }
    followings_[&decl] = how;
    if (how == Following::Either && is_better_plain(decl)) how = Following::Inline;
    return followings_[&decl] = how;
  }

  // Announcements in an accessor would slow the loops that call it.
  bool is_better_plain(const clang::FunctionDecl& decl) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&decl);
    if ((method != nullptr && method->isVirtual()) || decl.isVariadic()) return false;
    const llvm::DenseSet<const clang::VarDecl*> registered;
    const Surroundings anywhere{reading_.context,
                                reading_.transcript,
                                registered,
                                facts_.region_starts,
                                facts_.following,
                                facts_.escapes,
                                [](const clang::VarDecl&) { return true; }};
    const Summary summary = Summarizer(anywhere, true).of_code(decl.getBody());
    if (!summary.is_exact() || summary.calls_seen) return false;
    if (summary.announcement.script.empty() && !summary.writes) return true;
    return !is_exported(decl) && !reaches(*decl.getBody(), is_loop) &&
           !taken_.contains(decl.getCanonicalDecl());
  }

  bool is_exported(const clang::FunctionDecl& decl) const {
    return !decl.isWeak() && !decl.isMain() &&
           !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(decl) &&
           reading_.context.GetGVALinkageForFunction(&decl) == clang::GVA_StrongExternal;
  }

  // Tasks, and the directives that wait for them or share out a caller's team.
  bool leaves_work_running(const clang::Stmt& body) const {
    const Transcript& transcript = reading_.transcript;
    const std::optional<TokenSpan> span = transcript.span_of(body);
    return span && llvm::any_of(transcript.pragmas, [&](const Pragma& pragma) {
             return transcript.obeyed.has(pragma.space) && span->encloses(pragma) &&
                    !is_self_contained(pragma) && !holds(&body, [&](const clang::Stmt& it) {
                      return llvm::any_of(transcript.pragmas_before(it), is_self_contained) &&
                             transcript.span_of(it).value_or(TokenSpan{}).encloses(pragma);
                    });
           });
  }

  bool may_reach_device(const clang::Stmt& code) const {
    return reaches(code, [&](const clang::Stmt& it) {
      if (with_regions_.contains(&it) || facts_.region_starts.contains(&it)) return true;
      if (!isa<clang::CallExpr>(it)) return false;
      const clang::FunctionDecl* callee = callee_of(it);
      if (callee == nullptr)
        return !isa<clang::CXXPseudoDestructorExpr>(cast<clang::CallExpr>(it).getCallee());
      if (is_in_system_header(*callee) || callee->getBuiltinID() != 0 || callee->isTrivial())
        return false;
      const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
      const clang::FunctionDecl* definition = callee->getDefinition();
      return (method != nullptr && method->isVirtual()) || definition == nullptr ||
             !reading_.transcript.token_at(definition->getLocation());
    });
  }

  bool escapes(const clang::VarDecl& variable) {
    const auto* owner =
        llvm::dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
    return owner == nullptr || escapes_.try_emplace(owner, *owner).first->second.has(variable);
  }

  // The functions that are named other than to be called.
  static llvm::DenseSet<const clang::Decl*> taken_functions(const clang::ASTContext& context) {
    llvm::DenseSet<const clang::Decl*> taken;
    llvm::DenseSet<const clang::Stmt*> called;
    const auto note = [&](const clang::Stmt& it) {
      if (const auto* call = dyn_cast<clang::CallExpr>(&it))
        called.insert(call->getCallee()->IgnoreParenImpCasts());
      const auto* name = dyn_cast<clang::DeclRefExpr>(&it);
      if (name != nullptr && isa<clang::FunctionDecl>(name->getDecl()) && !called.contains(name))
        taken.insert(name->getDecl()->getCanonicalDecl());
    };
    for (const clang::FunctionDecl* it : declared_functions(context))
      visit_all(it->getBody(), note);
    for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) {
      if (const auto* it = dyn_cast<clang::VarDecl>(decl)) visit_all(it->getInit(), note);
    }
    return taken;
  }

  // Where the text may mean something else than was read, it announces nothing.
  std::string prologue() const {
    std::vector<std::string> doubts;
    if (!reading_.other_compiler.empty()) doubts.push_back("(" + reading_.other_compiler + ")");
    for (const Pragma& it : reading_.transcript.pragmas) {
      if ((it.space == "omp" && !reading_.transcript.obeyed.openmp) ||
          (it.space == "acc" && !reading_.transcript.obeyed.openacc))
        ir::append_once(doubts, it.space == "omp" ? "defined _OPENMP" : "defined _OPENACC");
    }
    std::string text;
    if (!doubts.empty())
      text = fmt::format("#if {}\n#define HEDDLE_IS_SILENT\n#endif\n", fmt::join(doubts, " || "));
    text.append(template_text("runtime/frames.inc"))
        .append(template_text("runtime/announcing.inc"));
    std::set<std::string> markers;
    for (const Function& it : functions_) {
      if (it.announced) markers.insert(it.announced->markers.begin(), it.announced->markers.end());
    }
    for (const std::string& marker : markers) text += fmt::format("heddle_may_find({})\n", marker);
    return text;
  }

  // Tells callers in other files, and those that go by an address, which functions are seen.
  std::string epilogue() {
    std::string text;
    const clang::SourceManager& sources = reading_.context.getSourceManager();
    const uint64_t file = llvm::xxh3_64bits(sources.getBufferData(sources.getMainFileID()));
    for (const Function& it : functions_) {
      const clang::FunctionDecl& decl = *it.decl;
      const bool is_harmless = it.sites && following(decl) == Following::Inline;
      if (is_exported(decl) && (it.announced || is_harmless))
        text += fmt::format("heddle_is_seen({})\n", marker_of(decl));
      const auto* method = dyn_cast<clang::CXXMethodDecl>(&decl);
      if (it.announced && !decl.isWeak() && !isa<clang::CXXDestructorDecl>(decl) &&
          (taken_.contains(decl.getCanonicalDecl()) ||
           (method != nullptr && method->isVirtual()))) {
        text += fmt::format("heddle_is_seen_at({}, \"{:x}\")\n", string_literal(link_name_of(decl)),
                            (file + text.size()) & UINT32_MAX);
      }
    }
    return text.empty() ? text : "\n" + text;
  }

  const Reading& reading_;
  FileFacts facts_;
  std::deque<Function> functions_;
  llvm::DenseMap<const clang::FunctionDecl*, const Function*> by_decl_;
  llvm::DenseSet<const clang::Stmt*> with_regions_;  // Bodies.
  llvm::DenseSet<const clang::Decl*> taken_ = taken_functions(reading_.context);
  llvm::DenseMap<const clang::FunctionDecl*, Following> followings_;
  std::map<const clang::FunctionDecl*, Escapes> escapes_;
};

}  // namespace

HostEdits announce_accesses(const std::vector<Definition>& definitions,
                            std::vector<Candidate>& candidates, const Reading& reading) {
  if (reading.context.getTypeSize(reading.context.LongTy) != 64) return {};
  return FileAnnouncer(definitions, candidates, reading).announce();
}

}  // namespace heddle::frontend

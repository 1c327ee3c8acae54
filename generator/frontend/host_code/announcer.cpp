#include "generator/frontend/host_code/announcer.h"

#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "generator/target/string_literal.h"

namespace heddle::frontend {
namespace {

// Whether control can come into it from outside.
bool has_entrance(const clang::Stmt* stmt, bool is_in_switch = false) {
  if (stmt == nullptr || isa<clang::LambdaExpr>(stmt)) return false;
  return isa<clang::LabelStmt>(stmt) || (!is_in_switch && isa<clang::SwitchCase>(stmt)) ||
         llvm::any_of(stmt->children(), [&](const clang::Stmt* it) {
           return has_entrance(it, is_in_switch || isa<clang::SwitchStmt>(stmt));
         });
}

const clang::Stmt* without_labels(const clang::Stmt* stmt) {
  while (isa<clang::LabelStmt, clang::SwitchCase>(stmt)) {
    for (const clang::Stmt* child : stmt->children()) stmt = child;
  }
  return stmt;
}

std::vector<const clang::VarDecl*> automatic_variables(const clang::Stmt* stmt) {
  std::vector<const clang::VarDecl*> variables;
  if (const auto* declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(stmt)) {
    for (const clang::Decl* decl : declarations->decls()) {
      const auto* it = dyn_cast<clang::VarDecl>(decl);
      if (it != nullptr && it->hasLocalStorage()) variables.push_back(it);
    }
  }
  return variables;
}

bool keeps_temporary(const clang::VarDecl& variable) {
  return holds(variable.getInit(), [](const clang::Stmt& it) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&it);
    return temporary != nullptr && temporary->getExtendingDecl() != nullptr &&
           temporary->getType().isDestructedType() != clang::QualType::DK_none;
  });
}

bool ends_with_work(const clang::VarDecl* variable) {
  return variable->getType().isDestructedType() != clang::QualType::DK_none ||
         variable->hasAttr<clang::CleanupAttr>() || keeps_temporary(*variable);
}

bool declares_work(const clang::Stmt* stmt) {
  return llvm::any_of(automatic_variables(stmt), ends_with_work);
}

Summary unseen_code() { return {.announcement = {"unseen"}, .calls_unseen = true}; }

}  // namespace

std::string short_place_of(clang::SourceLocation where, const Reading& reading) {
  const ir::SourceLocation at =
      reading.locate(reading.context.getSourceManager().getExpansionLoc(where));
  return string_literal(
      fmt::format("{}:{}", llvm::sys::path::filename(at.file->name).str(), at.line));
}

Announcer::Announcer(const clang::FunctionDecl& function, const CallSites& sites,
                     std::string instantiation, const FileFacts& facts)
    : function_(function),
      sites_(sites),
      instantiation_(std::move(instantiation)),
      facts_(facts),
      transcript_(facts.reading.transcript) {}

std::optional<Announced> Announcer::announce() && {
  find_large_arrays();
  if (!enter_block(*cast<clang::CompoundStmt>(function_.getBody()))) return std::nullopt;
  return std::move(announced_);
}

// A variable that is returned may be the caller's, and live on.
void Announcer::find_large_arrays() {
  visit_all(function_.getBody(), [&](const clang::Stmt& stmt) {
    if (!isa<clang::ReturnStmt>(stmt) || !function_.getReturnType()->isRecordType()) return;
    visit_all(&stmt, [&](const clang::Stmt& it) { returned_.insert(variable_named(&it)); });
  });
  if (!facts_.may_reach_device(*function_.getBody())) return;
  visit_all(function_.getBody(), [&](const clang::Stmt& stmt) {
    const auto* block = dyn_cast<clang::CompoundStmt>(&stmt);
    if (block == nullptr) return;
    // No jump may pass a variable with a cleanup.
    for (const clang::Stmt* child : llvm::reverse(block->body())) {
      if (has_entrance(child)) break;
      for (const clang::VarDecl* it : automatic_variables(child)) {
        if (is_large_array(*it) && !returned_.contains(it) && it->getIdentifier() != nullptr &&
            it->getStorageClass() != clang::SC_Register)
          registered_.insert(it);
      }
    }
  });
}

bool Announcer::visit(const clang::Stmt* stmt, bool needs_braces) {
  if (stmt == nullptr) return true;
  stmt = without_labels(stmt);
  const std::optional<size_t> start = start_of(*stmt);
  if (!start) {
    const auto* block = dyn_cast<clang::CompoundStmt>(stmt);
    return block != nullptr && enter_block(*block);
  }
  announced_.announced_statements.insert(*start);
  const auto* attributed = dyn_cast<clang::AttributedStmt>(stmt);
  const clang::Stmt& plain = attributed != nullptr ? *attributed->getSubStmt() : *stmt;
  // Beside input or output, an announcement for each trip costs nothing, and fetches less.
  if (is_loop(plain) && !has_entrance(stmt)) {
    const Summary all = Summarizer(surroundings_at(*start), true).of_code(stmt);
    if (all.is_exact() && !all.calls_seen && !all.has_io)
      return put_before(stmt, *start, all, needs_braces);
  }
  // The threads of a construct know nothing of what this one holds.
  const bool is_closed = llvm::any_of(transcript_.pragmas_before(plain), [&](const Pragma& it) {
    return transcript_.obeyed.has(it.space) ||
           ((it.space == "omp" || it.space == "acc") && !facts_.may_reach_device(plain));
  });
  const size_t edits = announced_.edits.size();
  if (!is_closed && enter(plain, *start, needs_braces)) return true;
  announced_.edits.resize(edits);
  return put_whole(stmt, *start, needs_braces);
}

bool Announcer::enter(const clang::Stmt& stmt, size_t start, bool needs_braces) {
  const auto put_header = [&](Run parts) {
    return llvm::none_of(parts, declares_work) &&
           put_before(&stmt, start, summarize(parts, start), needs_braces);
  };
  if (const auto* it = dyn_cast<clang::CompoundStmt>(&stmt)) return enter_block(*it);
  if (const auto* it = dyn_cast<clang::IfStmt>(&stmt)) {
    return put_header({it->getInit(), it->getConditionVariableDeclStmt(), it->getCond()}) &&
           visit(it->getThen(), true) && visit(it->getElse(), true);
  }
  if (const auto* it = dyn_cast<clang::SwitchStmt>(&stmt)) {
    return put_header({it->getInit(), it->getConditionVariableDeclStmt(), it->getCond()}) &&
           visit(it->getBody(), true);
  }
  if (const auto* it = dyn_cast<clang::CXXTryStmt>(&stmt)) {
    return enter_block(*it->getTryBlock()) &&
           llvm::all_of(llvm::seq(it->getNumHandlers()), [&](unsigned at) {
             return visit(it->getHandler(at)->getHandlerBlock(), true);
           });
  }
  return enter_loop(stmt, start, needs_braces);
}

bool Announcer::enter_loop(const clang::Stmt& loop, size_t start, bool needs_braces) {
  if (const auto* it = dyn_cast<clang::ForStmt>(&loop)) {
    return it->getConditionVariable() == nullptr && !declares_work(it->getInit()) &&
           put_before(&loop, start, summarize(it->getInit(), start), needs_braces) &&
           put_in_header(it->getCond()) && put_in_header(it->getInc()) &&
           visit(it->getBody(), true);
  }
  if (const auto* it = dyn_cast<clang::WhileStmt>(&loop)) {
    return it->getConditionVariable() == nullptr && put_in_header(it->getCond()) &&
           visit(it->getBody(), true);
  }
  if (const auto* it = dyn_cast<clang::DoStmt>(&loop))
    return visit(it->getBody(), true) && put_in_header(it->getCond());
  const auto* range = dyn_cast<clang::CXXForRangeStmt>(&loop);
  if (range == nullptr || declares_work(range->getInit()) || declares_work(range->getRangeStmt()) ||
      declares_work(range->getLoopVarStmt()))
    return false;
  // Its trips have no text of their own, so all are announced at once.
  const Summary header = Summarizer(surroundings_at(start), true).of_range(*range);
  const auto* element = range->getLoopVariable();
  const bool only_points = element->getType()->isReferenceType() && header.is_exact() &&
                           !holds(element->getInit(), [](const clang::Stmt& it) {
                             return isa<clang::MaterializeTemporaryExpr>(it);
                           });
  return !header.calls_seen && (only_points || !facts_.may_reach_device(loop)) &&
         put_before(&loop, start, header, needs_braces) && visit(range->getBody(), true);
}

// Statements that come from one macro are announced together.
bool Announcer::enter_block(const clang::CompoundStmt& block) {
  const std::vector<const clang::Stmt*> all(block.body_begin(), block.body_end());
  for (size_t first = 0, last = 0; first < all.size(); first = last) {
    for (last = first + 1; last < all.size() && !start_of(*all[last]);) ++last;
    std::vector<const clang::Stmt*> run(all.begin() + static_cast<ptrdiff_t>(first),
                                        all.begin() + static_cast<ptrdiff_t>(last));
    run.front() = without_labels(run.front());
    const std::optional<size_t> start = start_of(*run.front());
    if (!start || !(run.size() == 1 ? visit(run.front(), false) : put_whole(run, *start, false)) ||
        !watch_variables(run, *start))
      return false;
  }
  return true;
}

bool Announcer::put_whole(Run run, size_t start, bool needs_braces) {
  if (llvm::any_of(run, [](const clang::Stmt* it) { return has_entrance(it); })) return false;
  const bool may_leave_early = run.size() > 1 && llvm::any_of(run, declares_work);
  const std::optional<size_t> end = end_of(*run.back());
  announced_.announced_statements.erase(
      announced_.announced_statements.upper_bound(start),
      announced_.announced_statements.lower_bound(std::max(end.value_or(SIZE_MAX), start + 1)));
  return put_before(run, start, may_leave_early ? unseen_code() : summarize(run, start),
                    needs_braces);
}

bool Announcer::put_before(Run run, size_t start, const Summary& summary, bool needs_braces) {
  std::string text = text_of(summary, *run.front());
  if (text.empty()) return true;
  if (!instantiation_.empty())
    text = fmt::format("if constexpr ({}) {{ {}; }}", instantiation_, text);
  add(HostEdit::Kind::BeforeStatement, start, start, text + (instantiation_.empty() ? "; " : " "));
  if (!needs_braces) return true;
  const std::optional<size_t> end = end_of(*run.back());
  if (!end) return false;
  add(HostEdit::Kind::Brace, start, start, "{ ");
  add(HostEdit::Kind::AfterStatement, *end, start, " }");
  return true;
}

bool Announcer::put_in_header(const clang::Expr* part) {
  if (part == nullptr) return true;
  const std::optional<size_t> start = start_of(*part);
  std::string text = text_of(summarize(part, start.value_or(0)), *part);
  if (text.empty() || !start) return text.empty();
  if (!instantiation_.empty())
    text = fmt::format("[&] {{ if constexpr ({}) {{ {}; }} }}()", instantiation_, text);
  add(HostEdit::Kind::BeforeStatement, *start, *start, text + ", ");
  return true;
}

// A cleanup that is declared after a variable runs just before that ends, however its scope is
// left.
bool Announcer::watch_variables(Run run, size_t start) {
  const std::optional<size_t> end = end_of(*run.back());
  for (const clang::Stmt* stmt : run) {
    for (const clang::VarDecl* variable : automatic_variables(stmt)) {
      const bool is_registered = registered_.contains(variable);
      if (!is_registered && !ends_with_work(variable)) continue;
      if (!end || (variable->hasAttr<clang::CleanupAttr>() && has_entrance(function_.getBody())))
        return false;
      const bool has_name =
          variable->getIdentifier() != nullptr && sites_.can_name(*variable, *end);
      Surroundings around = surroundings_at(*end);
      around.can_name = [](const clang::VarDecl&) { return false; };
      Summary ending =
          Summarizer(around, true).of_destruction(*variable, returned_.contains(variable));
      if (!has_name || ending.calls_seen || ending.calls_unseen || keeps_temporary(*variable) ||
          variable->hasAttr<clang::CleanupAttr>())
        ending = unseen_code();
      if (!is_registered && ending.announcement.script.empty()) continue;
      const std::string name = has_name ? variable->getNameAsString() : "heddle_here";
      const std::string applies = instantiation_.empty() ? "1" : "(" + instantiation_ + ")";
      const bool is_cxx = facts_.reading.context.getLangOpts().CPlusPlus != 0;
      add(HostEdit::Kind::AfterStatement, *end, start,
          fmt::format(
              R"( heddle_local({}_{:x}, {}, {}, {}, {}, "{}");)", name,
              llvm::xxh3_64bits(fmt::format("{} {} {}", start, announced_.edits.size(), applies)) >>
                  40U,
              applies, is_cxx ? "__builtin_addressof(" + name + ")" : "&" + name,
              is_registered && has_name ? "sizeof " + name : "0", place_of(*stmt),
              ending.announcement.script));
    }
  }
  return true;
}

Surroundings Announcer::surroundings_at(size_t offset) const {
  return {facts_.reading.context,
          transcript_,
          registered_,
          facts_.region_starts,
          facts_.following,
          facts_.escapes,
          [this, offset](const clang::VarDecl& it) { return sites_.can_name(it, offset); }};
}

// A callee that speaks for itself is followed only if its result is needed for an address.
Summary Announcer::summarize(Run parts, size_t offset) const {
  const Surroundings around = surroundings_at(offset);
  Summary with_calls = Summarizer(around, false).of_code(parts);
  if (with_calls.is_exact() || !with_calls.calls_seen) return with_calls;
  Summary inlined = Summarizer(around, true).of_code(parts);
  return inlined.is_exact() ? inlined : with_calls;
}

std::string Announcer::text_of(const Summary& summary, const clang::Stmt& stmt) {
  const Announcement& said = summary.announcement;
  std::vector<std::string> calls;
  if (summary.calls_seen) {
    std::vector<std::string> tests;
    if (summary.calls_unseen || summary.may_call_unseen) tests.emplace_back("heddle_is_alert");
    for (const std::string& marker : summary.markers)
      tests.push_back(fmt::format("heddle_finds({}, {})", marker, place_of(stmt)));
    // Each must be tested, since it also settles.
    calls.push_back(fmt::format("heddle_calls({}, {})",
                                tests.empty() ? "1" : llvm::join(tests, " & "),
                                said.standing_steps > 0 ? 1 : 0));
  } else if (summary.calls_unseen || summary.may_call_unseen || summary.enters_frames) {
    calls.emplace_back("heddle_calls(0, 0)");
  }
  if (!said.script.empty()) {
    const bool is_urgent =
        summary.is_urgent || (summary.may_reach_device && said.standing_steps > 0);
    std::string arguments;
    for (const std::string& it : said.arguments) arguments += ", (long)" + it;
    calls.push_back(fmt::format("{}({}, {}, {}{})", is_urgent ? "heddle_urgent" : "heddle_host",
                                place_of(stmt), string_literal(said.script), said.arguments.size(),
                                arguments));
  }
  announced_.markers.insert(summary.markers.begin(), summary.markers.end());
  announced_.standing_steps = std::max(announced_.standing_steps, said.standing_steps);
  return llvm::join(calls, ", ");
}

std::string Announcer::place_of(const clang::Stmt& stmt) const {
  return short_place_of(stmt.getBeginLoc().isValid() ? stmt.getBeginLoc() : function_.getLocation(),
                        facts_.reading);
}

// Clang's own loop pragmas are attributes, but have no token.
std::optional<size_t> Announcer::start_of(const clang::Stmt& stmt) const {
  const std::optional<size_t> token = transcript_.token_at(stmt.getBeginLoc());
  const auto* attributed = dyn_cast<clang::AttributedStmt>(&stmt);
  if (!token && attributed != nullptr) return start_of(*attributed->getSubStmt());
  return token ? sites_.gap_before(*token) : std::nullopt;
}

std::optional<size_t> Announcer::end_of(const clang::Stmt& stmt) const {
  const auto* attributed = dyn_cast<clang::AttributedStmt>(&stmt);
  const auto span = transcript_.span_of(attributed != nullptr ? *attributed->getSubStmt() : stmt);
  return span ? sites_.gap_after(span->last) : std::nullopt;
}

void Announcer::add(HostEdit::Kind kind, size_t offset, size_t statement, std::string text) {
  announced_.edits.push_back({kind, offset, std::move(text), statement});
}

}  // namespace heddle::frontend

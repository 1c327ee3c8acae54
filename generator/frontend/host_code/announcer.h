// Puts announcements in one function: before each statement that touches memory, or before the
// outermost loop whose accesses have known bounds.
//
//   u[i] = 0;     =>    heddle_host("a.c:7", "$0 $1 4 * + 4 write", 2, (long)u, (long)i); u[i] = 0;
//   step(u);      =>    heddle_calls(1, 0); step(u);
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "generator/frontend/call_sites.h"
#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {

// What is known of all the functions of a file.
struct FileFacts {
  const Reading& reading;
  llvm::DenseSet<const clang::Stmt*> region_starts;
  std::function<Following(const clang::FunctionDecl&)> following;
  std::function<bool(const clang::VarDecl&)> escapes;
  std::function<bool(const clang::Stmt&)> may_reach_device;
};

struct Announced {
  std::vector<HostEdit> edits;  // But for the frame.
  std::set<std::string> markers;
  size_t standing_steps = 0;              // Of the statement that has most.
  std::set<size_t> announced_statements;  // Where they start. The others lie within one.
};

class Announcer {
 public:
  // `instantiation` is as in CallSite.
  Announcer(const clang::FunctionDecl& function, const CallSites& sites, std::string instantiation,
            const FileFacts& facts);

  // Nothing if some statement could run unannounced.
  std::optional<Announced> announce() &&;

 private:
  using Run = llvm::ArrayRef<const clang::Stmt*>;

  // These return false if the text has no place for what they must say.
  bool visit(const clang::Stmt* stmt, bool needs_braces);
  bool enter(const clang::Stmt& stmt, size_t start, bool needs_braces);
  bool enter_block(const clang::CompoundStmt& block);
  bool enter_loop(const clang::Stmt& loop, size_t start, bool needs_braces);
  bool put_whole(Run run, size_t start, bool needs_braces);
  bool put_before(Run run, size_t start, const Summary& summary, bool needs_braces);
  bool put_in_header(const clang::Expr* part);
  bool watch_variables(Run run, size_t start);

  void find_large_arrays();
  Surroundings surroundings_at(size_t offset) const;
  Summary summarize(Run parts, size_t offset) const;
  std::string text_of(const Summary& summary, const clang::Stmt& stmt);
  std::string place_of(const clang::Stmt& stmt) const;
  std::optional<size_t> start_of(const clang::Stmt& stmt) const;
  std::optional<size_t> end_of(const clang::Stmt& stmt) const;
  void add(HostEdit::Kind kind, size_t offset, size_t statement, std::string text);

  const clang::FunctionDecl& function_;
  const CallSites& sites_;
  std::string instantiation_;
  const FileFacts& facts_;
  const Transcript& transcript_;
  llvm::DenseSet<const clang::VarDecl*> registered_, returned_;
  Announced announced_;
};

std::string short_place_of(clang::SourceLocation where, const Reading& reading);

}  // namespace heddle::frontend

// From C and C++ source files to plain IR functions: one for each selected function, or for each
// of its instantiations and regions.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/frontend/drop_in.h"
#include "generator/frontend/expectations.h"
#include "generator/support/diagnostics.h"
#include "generator/target/tuning.h"
#include "ir/program.h"
#include "ir/source_location.h"

namespace heddle {

// A loop statement of the user's, whether or not anything translates it.
struct WrittenLoop {
  ir::SourceLocation begin, end;  // Of its first and last tokens.
  std::string function;
  ir::SourceLocation function_location;
  bool is_selectable = true;    // By --function, which takes no lambda and no local class's member.
  std::optional<size_t> outer;  // The loop around it, among the input's.
  double trips = 0;             // A guess, unless its test has a constant.
  int operations = 0;           // Of one trip, less those of its inner loops and callees.
};

// A call of one of the user's functions.
struct WrittenCall {
  std::string caller, callee;
  std::optional<size_t> loop;  // The innermost around it, among the input's.
};

// A mention of one of the user's functions. Both are named as in Piece::function_key.
struct FunctionUse {
  std::string function;
  std::string caller;  // Empty where its address is taken.
};

struct Caller;

// How a project's build compiles one file.
struct BuildCommand {
  std::vector<std::string> compiler;  // With the flags that suit no other. Empty for CC or CXX.
  std::vector<std::string> flags;     // Each is one word.
};

struct FrontendRequest {
  std::vector<std::string> files;
  std::vector<std::string> flags;      // The user's compiler flags.
  std::vector<std::string> functions;  // Selected by name.
  std::vector<std::string> excluded;   // Functions that stay on the host.
  bool partial = false;
  bool wants_launchers = true;
  bool wants_calls = false;                          // In the user's text, for drop-in.
  bool wants_announcements = false;                  // Of the host's accesses, beside the calls.
  std::map<std::string, BuildCommand> own_commands;  // Of a file, from its build.
  bool wants_callers = false;                        // Beside launchers; see caller.h.
  std::vector<Expectation> expected;  // For every function that has such a parameter.
  bool is_strict = false;  // A marked function may leave a loop on the host only around another.

  std::vector<std::string> flags_of(const std::string& file) const;
};

struct InputFile {
  std::shared_ptr<const ir::SourceFile> source;
  Language language{};
  std::vector<std::string> headers;  // The user's own, by the paths that they were found under.
  std::vector<std::string> system_headers;
  std::vector<WrittenLoop> loops;  // Its own, and those headers'.
  // Lines that keep the macros of its flags, such as __OPTIMIZE__, for a build with other flags.
  std::string flag_macros;
  std::vector<WrittenCall> calls;
  std::vector<FunctionUse> uses;  // Only under drop-in.
  // Lines to put around its text. Through them, calls reach the globals of callees in other inputs.
  std::string prologue, epilogue;
  HostEdits announcements;  // Under drop-in.
};

// What becomes one launcher: a function, an instantiation, a marked block or a region.
struct Piece {
  std::string name;                      // Of the function that it is from.
  size_t owner = 0;                      // That function's place in Translation::selected.
  size_t input = 0;                      // Its place in Translation::inputs.
  std::optional<ir::Function> function;  // Nothing stands for a function that has no pieces.
  std::optional<CallSite> call_site;     // Nothing if it is for a public launcher.
  std::string needs_name;                // "a template", if it lacks a name for that launcher.
  // Smaller regions to call instead, for where one loop works out the subscripts of the next.
  std::vector<Piece> parts;
  Tuning tuning;                         // From its pragma.
  std::shared_ptr<const Caller> caller;  // Of a whole function, on request.

  // Of a whole piece, where nothing is marked.
  bool is_unmarked = false;
  bool is_quiet =
      false;  // It is of `main` or of a function with no loop, where host code is usual.
  bool has_known_callers = false;  // No file but the inputs can call its function.
  std::string function_key;        // That function's name across the inputs.
  // Of it and of its parts.
  bool is_free = false;  // It may be divided, or left to the host, where that is faster.
  bool callees_have_regions = false;
  std::vector<size_t> calls;  // Those that it takes in, among its input's uses.
};

// Those of the pieces, and of their parts.
std::vector<ir::Function*> functions_of(std::span<Piece> pieces);

// A refusal, as it is also reported.
struct HostCode {
  std::string function;
  size_t input = 0;
  Diagnostic reason;
  ir::SourceLocation loop;  // None if it is the whole function that stays on the host.
};

struct Translation {
  std::vector<InputFile> inputs;
  std::vector<std::string> selected;  // The functions' names: by input, then in source order.
  std::vector<Piece> functions;       // In the same order.
  bool partial = false;               // As requested, or because no function was marked.
  bool has_marks = false;
  std::vector<HostCode> host_code;
};

// The result is whole only if no error was reported.
Translation translate(const FrontendRequest& request, Diagnostics& diagnostics);

// Reports an error or, in a partial translation, a warning that `function` stays on the host.
void report_refusal(Diagnostic refusal, const std::string& function, bool partial,
                    Diagnostics& diagnostics);

}  // namespace heddle

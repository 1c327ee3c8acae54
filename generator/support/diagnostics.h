#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/source_location.h"

namespace heddle {

enum class Severity : uint8_t {
  Error,    // A refusal.
  Warning,  // The result is right, but the user should know how it was reached.
  Notice,   // Something that the user asserted was relied on. Printed as a note.
  Remark,   // What a pass did or declined to do. Shown on request.
};

// Points at a related place or, with no location, names a change that would help.
struct Note {
  ir::SourceLocation location;
  std::string message;
};

struct Diagnostic {
  Severity severity{};
  ir::SourceLocation location;
  std::string message;
  std::vector<Note> notes;
  // Stable. Those of errors and warnings are explained in docs/diagnostics.md.
  std::string code;
  bool is_declined = false;  // Of a remark: it says what was not done.
};

// As a compiler prints it: "file:line:column: error: ..", the source line and a caret.
std::string render(const Diagnostic& diagnostic);

class Diagnostics {
 public:
  void report(Diagnostic diagnostic);
  void remark(const ir::SourceLocation& location, std::string message);
  void decline(const ir::SourceLocation& location, std::string message);

  const std::vector<Diagnostic>& all() const { return all_; }
  bool has_errors() const;

 private:
  std::vector<Diagnostic> all_;
};

}  // namespace heddle

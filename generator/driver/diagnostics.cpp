#include "generator/driver/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace heddle {
namespace {

std::string_view line_at(const ir::SourceLocation& location) {
  std::string_view text = location.file->text;
  for (int line = 1; line < location.line; ++line) {
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

// Keeps tabs and counts characters, not bytes, so that the caret lines up.
std::string padding_under(std::string_view text) {
  std::string padding;
  for (const char byte : text) {
    const bool continues_character = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (!continues_character) padding += byte == '\t' ? '\t' : ' ';
  }
  return padding;
}

std::string render_message(const ir::SourceLocation& location, std::string_view kind,
                           std::string_view message) {
  if (!location.file) return fmt::format("heddle: {}: {}\n", kind, message);
  const std::string_view line = line_at(location);
  return fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {}^\n", location.file->name,
                     location.line, location.column, kind, message, location.line, line,
                     padding_under(line.substr(0, std::max(location.column - 1, 0))));
}

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Notice: return "note";
    case Severity::Remark: return "remark";
  }
  return {};
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  const std::string code = diagnostic.code.empty() ? "" : " [" + diagnostic.code + "]";
  std::string text =
      render_message(diagnostic.location, name_of(diagnostic.severity), diagnostic.message + code);
  for (const Note& note : diagnostic.notes) {
    text += render_message(note.location, "note", note.message);
  }
  return text;
}

void Diagnostics::report(Diagnostic diagnostic) { all_.push_back(std::move(diagnostic)); }

void Diagnostics::remark(const ir::SourceLocation& location, std::string message) {
  report({Severity::Remark, location, std::move(message)});
}

bool Diagnostics::has_errors() const {
  return std::ranges::any_of(
      all_, [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; });
}

}  // namespace heddle

#include "generator/support/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "generator/support/files.h"

namespace heddle {
namespace {

constexpr size_t widest_excerpt = 200;

// Lines end where Clang ends them: at LF, CRLF or CR.
std::string_view line_at(const ir::SourceLocation& location) {
  std::string_view text = location.file->text;
  for (int line = 1; line < location.line; ++line) {
    const auto end = std::ranges::find_if(text, [](char it) { return it == '\r' || it == '\n'; });
    if (end == text.end()) return {};
    text.remove_prefix(end - text.begin());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

struct Excerpt {
  std::string text;
  size_t caret = 0;
};

// Of a long line, the part around the column. Control characters would act on the terminal.
Excerpt excerpt_at(const ir::SourceLocation& location) {
  const std::string_view line = line_at(location);
  const size_t caret = std::min<size_t>(std::max(location.column - 1, 0), line.size());
  const bool is_cut = line.size() > widest_excerpt && caret > widest_excerpt / 2;
  size_t begin = is_cut ? caret - widest_excerpt / 2 : 0;
  size_t end = std::min(begin + widest_excerpt, line.size());
  while (begin > 0 && continues_character(line[begin])) --begin;
  while (end < line.size() && continues_character(line[end])) ++end;
  if (!is_cut && line.starts_with(byte_order_mark)) begin = byte_order_mark.size();
  const std::string opening = is_cut ? "..." : "";
  std::string text = opening + std::string(line.substr(begin, end - begin));
  std::ranges::replace_if(text, [](unsigned char it) { return it < ' ' && it != '\t'; }, '?');
  return {end < line.size() ? text + "..." : text, opening.size() + std::max(caret, begin) - begin};
}

// Keeps tabs and counts characters, not bytes, so that the caret lines up.
std::string padding_under(std::string_view text) {
  std::string padding;
  for (const char byte : text) {
    if (!continues_character(byte)) padding += byte == '\t' ? '\t' : ' ';
  }
  return padding;
}

std::string render_message(const ir::SourceLocation& location, std::string_view kind,
                           std::string_view message) {
  if (!location.file) return fmt::format("heddle: {}: {}\n", kind, message);
  const auto [line, caret] = excerpt_at(location);
  return fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {}^\n", location.file->name,
                     location.line, location.column, kind, message, location.line, line,
                     padding_under(line.substr(0, caret)));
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

void Diagnostics::decline(const ir::SourceLocation& location, std::string message) {
  report({Severity::Remark, location, std::move(message), {}, {}, true});
}

bool Diagnostics::has_errors() const {
  return std::ranges::any_of(
      all_, [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; });
}

}  // namespace heddle

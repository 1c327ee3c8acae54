#include "generator/emit/code_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/target/string_literal.h"

namespace heddle {
namespace {

constexpr size_t line_limit = 100;
constexpr size_t block_indent = 2;
constexpr size_t hanging_indent = 4;
constexpr size_t deepest_alignment = 56;  // Further right, too little room is left.
constexpr size_t least_gain = 10;

constexpr char gap_mark = '\x01';
constexpr char tight_hang_mark = '\x03';  // The plain hang lies between these two.
constexpr char group_begin = '\x04';
constexpr char group_end = '\x05';

bool is_break(char mark) { return mark >= gap_mark && mark <= tight_hang_mark; }
bool takes_room(char mark) { return mark < tight_hang_mark || mark > group_end; }

// How wide the text is, unbroken, up to the next place where its own group or an outer one breaks.
size_t width_to_next_break(std::string_view text) {
  size_t width = 0;
  int depth = 0;
  int shallowest = 0;
  for (const char mark : text) {
    if (mark == group_begin) ++depth;
    if (mark == group_end) shallowest = std::min(shallowest, --depth);
    if (is_break(mark) && depth <= shallowest) break;
    if (takes_room(mark)) ++width;
  }
  return width;
}

// With `hangs_early`, what must be broken anyway starts on a new line.
std::vector<std::string> broken(std::string_view marked, size_t indent, bool hangs_early) {
  std::vector<std::string> lines;
  std::string current(indent, ' ');
  size_t margin = indent;
  std::vector<size_t> alignments = {indent + hanging_indent};
  const auto new_line = [&](size_t column) {
    lines.push_back(current);
    current.assign(column, ' ');
    margin = column;
  };
  for (size_t at = 0; at < marked.size(); ++at) {
    const char mark = marked[at];
    if (mark == group_begin) {
      alignments.push_back(current.size() <= deepest_alignment ? current.size()
                                                               : margin + hanging_indent);
    } else if (mark == group_end) {
      alignments.pop_back();
    } else if (!is_break(mark)) {
      current += mark;
    } else {
      const std::string space = takes_room(mark) ? " " : "";
      const size_t width = width_to_next_break(marked.substr(at + 1));
      const size_t column = mark == gap_mark ? alignments.back() : margin + hanging_indent;
      // What must be broken anyway starts where it is, unless a new line gives it much more room.
      const size_t far = mark == gap_mark ? column + least_gain
                         : hangs_early    ? 0
                                          : deepest_alignment;
      const bool helps =
          column + width <= line_limit || current.size() > std::min(far, deepest_alignment);
      if (current.size() + space.size() + width > line_limit && helps && column < current.size()) {
        new_line(column);
      } else {
        current += space;
      }
    }
  }
  lines.push_back(current);
  return lines;
}

}  // namespace

std::string layout::group(std::string_view text) {
  return group_begin + std::string(text) + group_end;
}

std::string layout::joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : "," + gap) + item;
  return group(text);
}

std::string layout::whole(std::string text) {
  std::erase(text, tight_hang_mark);
  std::ranges::replace_if(text, is_break, ' ');
  return text;
}

std::string layout::list(std::string_view open, const std::vector<std::string>& items,
                         std::string_view close) {
  return group(std::string(open) + tight_hang + joined(items) + std::string(close));
}

void CodeWriter::line(std::string_view marked) {
  std::vector<std::string> lines = broken(marked, indent_, false);
  if (lines.size() > 2) {
    std::vector<std::string> hung = broken(marked, indent_, true);
    if (hung.size() < lines.size()) lines = std::move(hung);
  }
  for (const std::string& it : lines) add_code(it);
}

// A directive numbers the lines after it upwards, so each line needs its own.
void CodeWriter::add_code(const std::string& line) {
  if (attribution_.file) {
    directive(
        fmt::format("#line {} {}", attribution_.line, string_literal(attribution_.file->name)));
  }
  text_ += line + '\n';
}

void CodeWriter::attribute_to(const ir::SourceLocation& location) {
  if (attribution_.file && !location.file) directive("#line 1 \"<heddle>\"");
  attribution_ = location;
}

void CodeWriter::comment(std::string_view text) {
  const auto add = [&](std::string_view part) {
    text_ += fmt::format("{:{}}// {}\n", "", indent_, part);
  };
  const size_t room = line_limit - std::min(indent_ + 3, line_limit / 2);
  while (text.size() > room && text.rfind(' ', room) != std::string_view::npos) {
    const size_t cut = text.rfind(' ', room);
    add(text.substr(0, cut));
    text.remove_prefix(cut + 1);
  }
  add(text);
}

void CodeWriter::directive(std::string_view text) { text_ += std::string(text) + '\n'; }

void CodeWriter::blank_line() {
  if (!text_.empty() && !text_.ends_with("{\n") && !text_.ends_with("\n\n")) text_ += '\n';
}

void CodeWriter::open(const std::string& head) {
  line(head + " {");
  indent_ += block_indent;
}

void CodeWriter::reopen(const std::string& head) {
  indent_ -= block_indent;
  open("} " + head);
}

void CodeWriter::close(std::string_view after) {
  indent_ -= block_indent;
  line("}" + std::string(after));
}

bool CodeWriter::fits_on_one_line(std::string_view marked) const {
  return indent_ + std::ranges::count_if(marked, takes_room) <= line_limit;
}

std::string in_unnamed_namespace(const std::string& code) {
  return code.empty() ? "" : "\nnamespace {\n\n" + code + "}  // namespace\n";
}

}  // namespace heddle

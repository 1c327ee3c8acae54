#include "generator/tools/harness/emulated_text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>

#include "generator/tools/harness/run_program.h"

namespace heddle {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";

std::string replace_primitives(std::string_view text) {
  constexpr std::string_view opening = "// Vendor primitives: begin.";
  constexpr std::string_view closing = "// Vendor primitives: end.";
  const size_t begin = text.find(opening);
  if (begin == npos) return std::string(text);
  const size_t end = text.find(closing, begin);
  if (end == npos) throw HarnessError("the block of vendor primitives has no end");
  const auto lines = std::ranges::count(text.substr(begin, end - begin), '\n');
  return fmt::format("{}#include \"emulated_primitives.h\"{}{}", text.substr(0, begin),
                     std::string(lines, '\n'), text.substr(end + closing.size()));
}

// The length of the comment or literal that `text` starts with, or 0.
size_t prose_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] != '"' && text[0] != '\'') return 0;
  for (size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 0;
}

// Positions stay as they are, so what is found in the result can be cut from the original.
std::string code_only(std::string text) {
  for (size_t at = 0; at < text.size();) {
    const size_t length = prose_length(std::string_view(text).substr(at));
    text.replace(at, length, length, ' ');
    at += std::max<size_t>(length, 1);
  }
  return text;
}

// The first `wanted` from `at` on that is inside no parentheses opened since.
size_t find_outside_parentheses(std::string_view code, std::string_view wanted, size_t at) {
  for (int depth = 0; at < code.size() && depth >= 0; ++at) {
    if (depth == 0 && code.substr(at).starts_with(wanted)) return at;
    if (code[at] == '(') ++depth;
    if (code[at] == ')') --depth;
  }
  throw HarnessError(fmt::format("a '{}' is missing from the CUDA text", wanted));
}

// The name that ends at `end`, blanks aside.
std::string_view name_before(std::string_view code, size_t end) {
  end = code.substr(0, end).find_last_not_of(blanks) + 1;
  size_t begin = end;
  for (; begin > 0; --begin) {
    const auto letter = static_cast<unsigned char>(code[begin - 1]);
    const bool is_ascii = letter < 0x80;
    if (is_ascii && !std::isalnum(letter) && letter != '_' && letter != '$') break;
  }
  if (begin == end) throw HarnessError("a kernel's name is missing from the CUDA text");
  return code.substr(begin, end - begin);
}

// The arguments of each kernel's __launch_bounds__, on one line.
class LaunchBounds {
 public:
  explicit LaunchBounds(std::string_view code) {
    constexpr std::string_view keyword = "__global__";
    for (size_t at = code.find(keyword); at != npos; at = code.find(keyword, at)) {
      at = find_outside_parentheses(code, "(", at);
      std::string arguments;
      if (name_before(code, at) == "__launch_bounds__") {
        const size_t end = find_outside_parentheses(code, ")", at + 1);
        arguments = code.substr(at + 1, end - at - 1);
        std::ranges::replace(arguments, '\n', ' ');
        at = find_outside_parentheses(code, "(", end + 1);
      }
      by_place_[name_before(code, at)][at] = arguments;
    }
    constexpr std::string_view instance = "\nconstexpr auto ";
    for (size_t at = code.find(instance); at != npos; at = code.find(instance, at + 1))
      add_instance(code, at);
  }

  // The regions of one function have kernels of the same names, each before its own launcher.
  std::string for_launch(std::string_view kernel, size_t at) {
    const std::map<size_t, std::string>& namesakes = by_place_[kernel];
    const auto later = namesakes.upper_bound(at);
    return later == namesakes.begin() ? "" : std::prev(later)->second;
  }

 private:
  // `constexpr auto NAME = TEMPLATE<VALUES>;` follows its template, whose bounds it fills in.
  void add_instance(std::string_view code, size_t at) {
    const auto list_after = [&](size_t from) {
      const size_t open = code.find('<', from);
      llvm::SmallVector<llvm::StringRef> items;
      llvm::StringRef(code).slice(open + 1, code.find('>', open)).split(items, ',');
      return items;
    };
    if (code.find('<', at) > code.find(';', at)) return;
    std::string arguments = for_launch(name_before(code, code.find('<', at)), at);
    if (arguments.empty()) return;
    const auto names = list_after(code.rfind("template <", at));
    const auto values = list_after(at);
    for (const auto [name, value] : llvm::zip(names, values)) {
      const std::regex word(fmt::format("\\b{}\\b", name_before(name, name.size())));
      arguments = std::regex_replace(arguments, word, value.trim().str());
    }
    by_place_[name_before(code, code.find('=', at))][at] = arguments;
  }

  std::map<std::string_view, std::map<size_t, std::string>> by_place_;
};

std::string replace_launches(const std::string& text) {
  const std::string code = code_only(text);
  LaunchBounds bounds(code);
  std::string result;
  size_t copied = 0;
  for (size_t open = code.find("<<<"); open != npos; open = code.find("<<<", copied)) {
    const std::string_view name = name_before(code, open);
    const size_t name_begin = name.data() - code.data();
    const size_t shape_begin = open + 3;
    const size_t close = find_outside_parentheses(code, ">>>", shape_begin);
    result += fmt::format(
        "{}::heddle_emulator::Launch({}, {{\"{}\", {}}}, {})",
        text.substr(copied, name_begin - copied), text.substr(name_begin, open - name_begin), name,
        bounds.for_launch(name, open), text.substr(shape_begin, close - shape_begin));
    copied = close + 3;
  }
  return result + text.substr(copied);
}

std::string name_cooperative_kernels(std::string text) {
  constexpr std::string_view call = "heddle::launch_together(";
  const std::string code = code_only(text);
  LaunchBounds bounds(code);
  for (size_t at = code.rfind(call); at != npos; at = code.substr(0, at).rfind(call)) {
    const size_t comma = find_outside_parentheses(code, ",", at + call.size());
    const std::string_view name = name_before(code, comma);
    text.insert(comma, fmt::format(", {{\"{}\", {}}}", name, bounds.for_launch(name, at)));
  }
  return text;
}

std::string point_at_dynamic_shared(std::string text) {
  constexpr std::string_view keywords = "extern __shared__";
  const std::string code = code_only(text);
  for (size_t at = code.rfind(keywords); at != npos; at = code.substr(0, at).rfind(keywords)) {
    const size_t extent = find_outside_parentheses(code, "[]", at);
    const std::string_view name = name_before(code, extent);
    const size_t begin = name.data() - code.data();
    text.insert(find_outside_parentheses(code, ";", extent),
                " = ::heddle_emulator::DynamicShared()");
    text.replace(begin, extent + 2 - begin, fmt::format("(*{})", name));
    text.erase(at, keywords.size());
  }
  return text;
}

}  // namespace

std::string emulated_text(std::string_view kernel_text) {
  return name_cooperative_kernels(
      replace_launches(point_at_dynamic_shared(replace_primitives(kernel_text))));
}

}  // namespace heddle

#include "generator/tools/output/depfile.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

// Make has no way to quote some letters, but a wildcard matches them. Ninja finds no such file, and
// so runs the command in every build.
std::string with_wildcards(std::string path) {
  if (!llvm::Regex("[\n;|=]|\\\\([#:]|$)").match(path)) return path;
  const auto is_special = [](char c) { return llvm::StringRef("\n;|=\\[").contains(c); };
  std::ranges::replace_if(path, is_special, '?');
  return path;
}

std::string escaped(const std::string& path) {
  std::string text;
  size_t backslashes = 0;
  for (const char c : with_wildcards(path)) {
    if (c == ' ' || c == '\t') text.append(backslashes + 1, '\\');
    if (c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text;
}

// Make takes a target with a bare '%' for a pattern. Ninja does not know the escape, and so runs
// the command in every build.
std::string escaped_target(const std::string& path) {
  return llvm::join(llvm::split(escaped(path), '%'), "\\%");
}

// Ninja would stop at an escaped '%' here. As a pattern the name matches itself, given a recipe.
std::string empty_rule(const std::string& name) {
  return "\n" + name + (name.find('%') == std::string::npos ? ":\n" : ":\n\t\n");
}

// Ninja and CMake drop "folder/.." from a path, which leads astray if the folder is a link.
std::string without_detours(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  return normal == path || same_file(normal, path) ? normal : canonical(path);
}

}  // namespace

std::string depfile_text(const std::string& target, const std::vector<std::string>& sources,
                         const std::vector<std::string>& headers) {
  std::string rule = escaped_target(target) + ":";
  std::string empty_rules;
  std::set<std::string> listed;
  for (const std::vector<std::string>* paths : {&sources, &headers}) {
    for (const std::string& path : *paths) {
      const auto [name, is_new] = listed.insert(escaped(without_detours(path)));
      if (!is_new) continue;
      rule += " \\\n  " + *name;
      if (paths == &headers) empty_rules += empty_rule(*name);
    }
  }
  return rule + "\n" + empty_rules;
}

bool is_own_depfile(std::string_view text) {
  // As depfile_text lays it out: one rule with a path a line, then a rule for each header.
  const std::string path = R"(([^\\ ]|\\.)+)";
  const llvm::Regex continued("^  " + path + R"( \\$)");
  const llvm::Regex last("^  " + path + "$");
  const llvm::Regex header_rule("^(" + path + ":|\t)?$");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(text).split(lines, '\n');
  if (!lines.front().ends_with(": \\")) return false;
  const auto* line = std::find_if_not(lines.begin() + 1, lines.end(),
                                      [&](llvm::StringRef it) { return continued.match(it); });
  return line != lines.end() && last.match(*line) &&
         std::all_of(line + 1, std::cend(lines),
                     [&](llvm::StringRef it) { return header_rule.match(it); });
}

}  // namespace heddle

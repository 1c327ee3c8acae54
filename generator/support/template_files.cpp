#include "generator/support/template_files.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "ir/internal_error.h"

namespace heddle {

std::string_view template_text(std::string_view name) {
  const auto found = std::ranges::find(all_templates(), name, &TemplateFile::name);
  if (found == all_templates().end()) throw ir::InternalError("no template " + std::string(name));
  return found->text;
}

std::vector<TemplateFile> templates_in(std::string_view folder) {
  std::vector<TemplateFile> files;
  for (const auto& [name, text] : all_templates()) {
    if (name.starts_with(folder)) files.push_back({name.substr(folder.size()), text});
  }
  return files;
}

std::string with_includes(const std::string& name, std::set<std::string>& seen) {
  if (!seen.insert(name).second) return "";
  std::string text;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(template_text(name)).rtrim(), '\n')) {
    if (line.consume_front("#include \"")) {
      text += with_includes(name.substr(0, name.rfind('/') + 1) + line.drop_back().str(), seen);
    } else if (line != "#pragma once") {
      text.append(line) += '\n';
    }
  }
  return text;
}

}  // namespace heddle

// The files of templates/, which are compiled into heddle.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct TemplateFile {
  std::string_view name;  // "runtime/hull.h"
  std::string_view text;
};

std::span<const TemplateFile> all_templates();

std::string_view template_text(std::string_view name);

// Their names leave out `folder`, which ends in a slash.
std::vector<TemplateFile> templates_in(std::string_view folder);

// A file with the text of those that it includes from its folder, but for any in `seen`, which
// gains the others.
std::string with_includes(const std::string& name, std::set<std::string>& seen);

}  // namespace heddle

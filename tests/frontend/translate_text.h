#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generator/frontend/frontend.h"

namespace heddle {

struct Outcome {
  Translation translation;
  std::string messages;            // As the user sees them.
  std::vector<std::string> names;  // Of the functions that were translated.
};

using NamedText = std::pair<std::string, std::string>;

// Writes the files, translates those that are not headers, and verifies each function.
Outcome translate_files(const std::vector<NamedText>& files, FrontendRequest request = {});

// Expects the function `f` of `source` to become `ir_text`.
void expect_ir(const std::string& source, std::string_view ir_text,
               const std::string& file = "in.c");

}  // namespace heddle

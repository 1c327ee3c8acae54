#pragma once

#include <string>

namespace heddle {

struct ExplainOptions {
  bool json = false;
  std::string html;  // Empty for no page, and "-" for standard output.
};

}  // namespace heddle

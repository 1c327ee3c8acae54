// The IR as text, for dumps and tests. parse.h reads it back, and gives its grammar.
#pragma once

#include <string>

#include "ir/program.h"

namespace heddle::ir {

// Source locations and remarks are left out, and plans are not read back.
std::string to_text(const Program& program);
std::string to_text(const Function& function);
std::string to_text(const Block& block);
std::string to_text(const Expr& expr);
std::string to_text(const Type& type);

}  // namespace heddle::ir

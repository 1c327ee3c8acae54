// Which helpers of templates/ a piece of IR is printed with.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "generator/emit/function_printer.h"

namespace heddle {

// Without "heddle::". Those that these use in turn are left to the Linker.
using HelperNames = std::set<std::string, std::less<>>;

HelperNames helpers_of(const ir::Function& function, const PrintStyle& style);
HelperNames helpers_of(const ir::Program& program, const PrintStyle& style);

}  // namespace heddle

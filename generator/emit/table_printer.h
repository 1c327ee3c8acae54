#pragma once

#include <string>

#include "generator/emit/code_writer.h"
#include "ir/program.h"

namespace heddle {

// Whether the host function holds the table itself. Otherwise it stands before the kernels.
bool holds_table(const ir::Function& host, const ir::ConstantTable& table);

// "`qualifier`const float `name`[3] = {..};"
void print_table(const ir::ConstantTable& table, const std::string& qualifier,
                 const std::string& name, CodeWriter& out);

}  // namespace heddle

#pragma once

#include <functional>

#include "generator/tools/explain/report.h"
#include "ir/program.h"

namespace heddle::explain {

// Gives the line of the listing that has the statement at a place.
using LineOf = std::function<size_t(const ir::SourceLocation&)>;

// Fills in the accesses and the shared bytes of a GPU kernel. A block whose shape is chosen at
// launch is taken at its widest.
void describe_memory(const ir::Function& kernel, const LineOf& line_of, const Target& target,
                     KernelReport& report);

}  // namespace heddle::explain

#pragma once

#include <map>
#include <string>

#include "generator/tools/explain/report.h"
#include "ir/program.h"

namespace heddle::explain {

// When a launcher picks each of its kernels, and in what shape. By the kernel's name.
std::map<std::string, LaunchReport> launches_of(const ir::Function& launcher,
                                                const ir::Function& as_written);

}  // namespace heddle::explain

// The files of the CPU target. They mirror those of emit/gpu_file.h.
#pragma once

#include "generator/emit/gpu_file.h"

namespace heddle {

std::string emit_cpu_source(const std::vector<ir::Program>& programs, const FileStyle& style);
std::string emit_cpu_header(const std::vector<ir::Program>& programs, const FileStyle& style);
std::string emit_cpu_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style);

}  // namespace heddle

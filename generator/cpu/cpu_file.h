// The files of the CPU target. They mirror those of emit/gpu_file.h.
#pragma once

#include "generator/emit/gpu_file.h"

namespace heddle {

// The namespace heddle, with the helpers that `code` needs. Empty if it needs none.
Prelude cpu_prelude(Linker linker);

std::string emit_cpu_source(const std::vector<ir::Program>& programs, const FileStyle& style);
std::string emit_cpu_header(const std::vector<ir::Program>& programs, const FileStyle& style);

// Stands alone. A region's footprint comes from written_spans.h.
std::string emit_cpu_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style,
                             const std::vector<ir::Program>& appended);

}  // namespace heddle

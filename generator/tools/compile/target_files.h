// The emitted files, in the target's language.
#pragma once

#include <string>
#include <vector>

#include "generator/emit/gpu_file.h"
#include "generator/tools/options/options.h"

namespace heddle {

std::string emit_source(const std::vector<ir::Program>& programs, const Options& options);
std::string emit_header(const std::vector<ir::Program>& programs, const Options& options);
std::string emit_drop_in_source(const std::vector<DropInRegion>& regions, const Options& options,
                                const std::vector<ir::Program>& appended = {});
Prelude prelude_of(const Linker& linker, const Target& target);

}  // namespace heddle

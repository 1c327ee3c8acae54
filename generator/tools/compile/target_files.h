// The emitted files, as the options ask for them.
#pragma once

#include <string>
#include <vector>

#include "generator/emit/source_files.h"
#include "generator/tools/options/options.h"

namespace heddle {

inline FileStyle style_of(const Options& options) {
  return {options.suffix, options.strict_fp, options.line_directives, options.helpers_include};
}

inline std::string emit_source(const std::vector<ir::Program>& programs, const Options& options) {
  return emit_source(programs, style_of(options), *options.target);
}

inline std::string emit_header(const std::vector<ir::Program>& programs, const Options& options) {
  return emit_header(programs, style_of(options), *options.target);
}

}  // namespace heddle

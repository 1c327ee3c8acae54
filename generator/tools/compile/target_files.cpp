#include "generator/tools/compile/target_files.h"

#include "generator/cpu/cpu_file.h"

namespace heddle {
namespace {

bool is_for_cpu(const Options& options) { return options.target->platform == Platform::Cpu; }

FileStyle style_of(const Options& options) {
  return {options.suffix, options.strict_fp, options.line_directives, options.helpers_include};
}

}  // namespace

std::string emit_source(const std::vector<ir::Program>& programs, const Options& options) {
  return is_for_cpu(options) ? emit_cpu_source(programs, style_of(options))
                             : emit_gpu_source(programs, style_of(options), *options.target);
}

std::string emit_header(const std::vector<ir::Program>& programs, const Options& options) {
  return is_for_cpu(options) ? emit_cpu_header(programs, style_of(options))
                             : emit_gpu_header(programs, style_of(options), *options.target);
}

std::string emit_drop_in_source(const std::vector<DropInRegion>& regions, const Options& options,
                                const std::vector<ir::Program>& appended) {
  return is_for_cpu(options)
             ? emit_cpu_drop_in(regions, style_of(options), appended)
             : emit_gpu_drop_in(regions, style_of(options), *options.target, appended);
}

Prelude prelude_of(const Linker& linker, const Target& target) {
  return target.platform == Platform::Cpu ? cpu_prelude(linker) : gpu_prelude(linker, target);
}

}  // namespace heddle

#include "generator/cpu/cpu_file.h"

#include "ir/internal_error.h"

namespace heddle {

std::string emit_cpu_source(const std::vector<ir::Program>&, const FileStyle&) {
  throw ir::InternalError("not built yet");
}
std::string emit_cpu_header(const std::vector<ir::Program>&, const FileStyle&) {
  throw ir::InternalError("not built yet");
}
std::string emit_cpu_drop_in(const std::vector<DropInRegion>&, const FileStyle&) {
  throw ir::InternalError("not built yet");
}

}  // namespace heddle

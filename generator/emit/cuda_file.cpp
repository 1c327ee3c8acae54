#include "generator/emit/cuda_file.h"

#include <fmt/core.h>

#include "generator/emit/function_printer.h"
#include "generator/emit/helpers.h"

namespace heddle {
namespace {

using namespace ir;

std::string kernels_of(const Program& program) {
  CodeWriter out;
  for (const Function& kernel : program.kernels) {
    print_kernel(kernel, out);
    out.blank_line();
  }
  return out.text();
}

std::string launcher_of(const Program& program, const std::string& head) {
  CodeWriter out;
  print_launcher(program.host, head, out);
  return out.text();
}

std::string in_unnamed_namespace(const std::string& code) {
  return code.empty() ? "" : "\nnamespace {\n\n" + code + "}  // namespace\n";
}

std::string source_file(const std::string& more_includes, const std::string& code) {
  return fmt::format(
      "{}\n#include <cuda_runtime.h>\n#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n"
      "#include <string.h>\n{}{}{}",
      generated_first_line, more_includes, in_unnamed_namespace(helpers_for(code)), code);
}

std::string entry_of(const DropInRegion& region) {
  std::string parameters;
  std::string host_arguments;
  std::string device_arguments;
  int number = 0;
  for (const Parameter& parameter : region.program.host.parameters) {
    const std::string name = fmt::format("argument{}", ++number);
    const std::string type = declared_type(parameter);
    const bool is_pointer = parameter.var.type.is_pointer();
    const std::string typed = is_pointer ? fmt::format("({}){}", type, name) : name;
    parameters +=
        fmt::format("{}{} {}", number > 1 ? ", " : "", is_pointer ? "const void*" : type, name);
    host_arguments += ", " + typed;
    device_arguments += (is_pointer ? "region.on_device(" + typed + ")" : name) + ", ";
  }
  return fmt::format(
      "\nextern \"C\" int {0}({1}) {{\n"
      "  heddle_runtime::Region region(\"{2}\");\n"
      "  return region.run([&] {{ {0}_parts::footprint(region{3}); }},\n"
      "                    [&] {{ return {0}_parts::launch({4}nullptr); }});\n"
      "}}\n",
      region.entry, parameters, region.program.host.name, host_arguments, device_arguments);
}

// A namespace for each region, since static functions of two files may have one name.
std::string parts_of(const DropInRegion& region) {
  CodeWriter footprint;
  print_host_function(region.footprint, "void footprint", footprint);
  return fmt::format(
      "namespace {0}_parts {{\n\n{1}{2}\n{3}\n"
      "const heddle_runtime::Registration registration(\"{4}\");\n\n"
      "}}  // namespace {0}_parts\n\n",
      region.entry, kernels_of(region.program), launcher_of(region.program, "cudaError_t launch"),
      footprint.text(), region.program.host.name);
}

}  // namespace

std::string emit_cuda_source(const std::vector<Program>& programs, std::string_view suffix) {
  std::string code;
  for (const Program& program : programs) {
    const std::string head =
        fmt::format("extern \"C\" cudaError_t {}{}", program.host.name, suffix);
    code += in_unnamed_namespace(kernels_of(program)) + "\n" + launcher_of(program, head);
  }
  return source_file("", code);
}

std::string emit_cuda_header(const std::vector<Program>& programs, std::string_view suffix) {
  CodeWriter out;
  for (const Program& program : programs) {
    out.comment(fmt::format("Enqueues the work of {}() on `stream`. Pointers are device pointers.",
                            program.host.name));
    for (const std::string& caveat : program.caveats) out.comment(caveat);
    print_launcher_declaration(program.host,
                               fmt::format("cudaError_t {}{}", program.host.name, suffix), out);
    out.blank_line();
  }
  return fmt::format(
      "{}\n#pragma once\n\n#include <cuda_runtime_api.h>\n#include <stdbool.h>\n#include "
      "<stddef.h>\n"
      "#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}"
      "#ifdef __cplusplus\n}}\n#endif\n",
      generated_first_line, out.text());
}

std::string emit_drop_in_source(const std::vector<DropInRegion>& regions) {
  std::string code;
  for (const DropInRegion& region : regions) {
    code += in_unnamed_namespace(parts_of(region)) + entry_of(region);
  }
  return source_file("\n#include \"heddle_drop_in.h\"\n", code);
}

}  // namespace heddle

#include "generator/emit/gpu_file.h"

#include <fmt/core.h>

#include "generator/emit/function_printer.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

const Dialect& dialect_of(const Target& target) {
  return target.platform == Platform::Hip ? hip_dialect : cuda_dialect;
}

PrintStyle print_style(const FileStyle& style, const Target& target) {
  return {dialect_of(target), style.line_directives};
}

std::string source_file(const std::string& more_includes, const std::string& code,
                        const HelperNames& used, const FileStyle& style, const Target& target) {
  Prelude own = gpu_prelude(Linker(used), target);
  if (!style.helpers.empty()) own = {inclusion_of(gpu_prelude({}, target), style.helpers, own)};
  // Where the code opens with a namespace of its own, the helpers join it.
  const std::string opening = "\nnamespace {\n\n";
  const std::string body = code.starts_with(opening)
                               ? opening + own.helpers + code.substr(opening.size())
                               : in_unnamed_namespace(own.helpers) + code;
  return fmt::format("{}\n{}{}{}", generated_first_line, own.directives, more_includes, body);
}

Expr traced(const Expr& guard) {
  const auto* both = guard.as<Binary>();
  if (both && both->op == BinaryOp::And) return all_of({traced(both->left), traced(both->right)});
  return call(bool_type, Intrinsic::TracedGuard, {guard});
}

// Has each test that leads to an in-order kernel tell HEDDLE_TRACE when it fails.
Block with_traced_guards(const Block& body) {
  return rewrite_stmts(body, [](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    const auto* fallback =
        branch && branch->else_body.size() == 1 ? branch->else_body.front().as<Launch>() : nullptr;
    if (!fallback || !fallback->is_last_resort) return {stmt};
    return {map_operands(stmt, traced)};
  });
}

Expr with_copies_known(const Expr& expr) {
  const auto* it = expr.as<Call>();
  if (!it || it->intrinsic != Intrinsic::AllocationOf) return expr;
  return call(expr.type(), Intrinsic::CopyOf, {it->arguments.front(), expr});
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
      "  heddle_runtime::Region region(\"{2}\");\n{5}"
      "  return region.run([&] {{ {0}_parts::footprint(region{3}); }},\n"
      "                    [&] {{ return {0}_parts::launch({4}nullptr); }});\n"
      "}}\n",
      region.entry, parameters, region.program.host.name, host_arguments, device_arguments,
      region.computes_floats ? "  region.computes_floats();\n" : "");
}

// A namespace for each region, since static functions of two files may have one name.
std::string parts_of(const DropInRegion& region, const PrintStyle& style) {
  CodeWriter footprint;
  print_host_function(region.footprint, "void footprint", style, footprint);
  return fmt::format(
      "namespace {0}_parts {{\n\n{1}{2}\n{3}\n"
      "const heddle_runtime::Registration registration(\"{4}\");\n\n"
      "}}  // namespace {0}_parts\n\n",
      region.entry, kernels_of(region.program, style),
      launcher_of(region.program.host, fmt::format("{}Error_t launch", style.dialect.prefix),
                  style),
      footprint.text(), region.program.host.name);
}

}  // namespace

std::string emit_gpu_source(const std::vector<Program>& programs, const FileStyle& style,
                            const Target& target) {
  const PrintStyle printing = print_style(style, target);
  std::string code;
  HelperNames used;
  for (const Program& program : programs) {
    const std::string head = fmt::format("extern \"C\" {}Error_t {}{}", printing.dialect.prefix,
                                         program.host.name, style.suffix);
    code += in_unnamed_namespace(kernels_of(program, printing)) + "\n" +
            launcher_of(program.host, head, printing);
    used.merge(helpers_of(program, printing));
  }
  return source_file("", code, used, style, target);
}

std::string emit_gpu_header(const std::vector<Program>& programs, const FileStyle& style,
                            const Target& target) {
  const PrintStyle printing = print_style(style, target);
  CodeWriter out;
  for (const Program& program : programs) {
    out.comment(fmt::format("Enqueues the work of {}() on `stream`. Pointers are device pointers.",
                            program.host.name));
    for (const Caveat& caveat : program.caveats) out.comment(caveat.text);
    print_launcher_declaration(
        program.host,
        fmt::format("{}Error_t {}{}", printing.dialect.prefix, program.host.name, style.suffix),
        printing, out);
    out.blank_line();
  }
  return fmt::format(
      "{}\n#pragma once\n\n#include <{}>\n#include <stdbool.h>\n#include "
      "<stddef.h>\n"
      "#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}"
      "#ifdef __cplusplus\n}}\n#endif\n",
      generated_first_line, printing.dialect.api_header, out.text());
}

std::string emit_gpu_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style,
                             const Target& target, const std::vector<Program>& appended) {
  const PrintStyle printing = print_style(style, target);
  std::string code;
  HelperNames used;
  for (DropInRegion region : regions) {
    region.program.host = with_plain_parameters(region.program.host);
    region.program.host.body =
        with_traced_guards(rewrite_exprs(region.program.host.body, with_copies_known));
    region.footprint = with_plain_parameters(region.footprint);
    code += in_unnamed_namespace(parts_of(region, printing)) + entry_of(region);
    used.merge(helpers_of(region.program, printing));
    used.merge(helpers_of(region.footprint, printing));
  }
  for (const Program& program : appended) used.merge(helpers_of(program, printing));
  return source_file(
      "\n#include \"heddle_drop_in.h\"\n\n"
      "#define HEDDLE_GUARD(...) ((__VA_ARGS__) || (heddle_runtime::guard_failed(#__VA_ARGS__), "
      "false))\n",
      code, used, style, target);
}

}  // namespace heddle

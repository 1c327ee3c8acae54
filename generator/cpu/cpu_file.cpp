#include "generator/cpu/cpu_file.h"

#include <fmt/core.h>

#include "generator/emit/function_printer.h"
#include "generator/support/template_files.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

PrintStyle print_style(const FileStyle& style) {
  return {.line_directives = style.line_directives, .is_for_cpu = true};
}

std::string without(std::string text, std::string_view part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at))
    text.erase(at, part.size());
  return text;
}

// With the macro for loops over lanes, where there are any.
HelperNames uses_of(const Program& program, const FileStyle& style) {
  HelperNames used = helpers_of(program, print_style(style));
  for (const Function& kernel : program.kernels) {
    visit_stmts(kernel.body, [&](const Stmt& it) {
      if (it.as<ForLoop>() && it.as<ForLoop>()->binding == Binding::Team) used.emplace(lanes_macro);
    });
  }
  return used;
}

// `runtime` goes before the pragmas, which should not reach the headers that it includes.
std::string source_file(std::string_view runtime, const std::string& code, HelperNames used,
                        const FileStyle& style) {
  if (style.strict_fp) used.emplace(strict_fp_macro);
  Prelude own = cpu_prelude(Linker(std::move(used)));
  if (!style.helpers.empty()) own = {inclusion_of(cpu_prelude({}), style.helpers, own)};
  return fmt::format("{}\n{}{}{}{}", generated_first_line, runtime, own.directives,
                     in_unnamed_namespace(own.helpers), code);
}

Function counting_launches(Function host) {
  host.body = rewrite_stmts(host.body, [](const Stmt& stmt) -> Block {
    const auto* launch = stmt.as<Launch>();
    if (!launch) return {stmt};
    const Expr threads =
        launch->grid.type().is_integer() ? launch->grid : field(launch->grid, "threads");
    return {make(Evaluate{call(void_type, Intrinsic::CountLaunch, {threads})}), stmt};
  });
  return host;
}

std::string entry_of(const DropInRegion& region, const Function& host) {
  const std::string& entry = region.entry;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Parameter& parameter : host.parameters) {
    const std::string name = fmt::format("argument{}", arguments.size() + 1);
    const std::string type = declared_type(parameter);
    const bool is_pointer = parameter.var.type.is_pointer();
    parameters.push_back(fmt::format("{} {}", is_pointer ? "const void*" : type, name));
    arguments.push_back(is_pointer ? fmt::format("({}){}", type, name) : name);
  }
  CodeWriter out;
  out.open("extern \"C\" int " + entry + layout::list("(", parameters, ")"));
  const std::string launch = layout::list("(", arguments, ")");
  arguments.insert(arguments.begin(), "watch");
  out.line("namespace parts = " + entry + "_parts;");
  out.open("const auto spans = [&](heddle_runtime::Watch& watch)");
  out.line("parts::written_spans" + layout::list("(", arguments, ")") + ";");
  out.close(";");
  out.line("const auto launch = [&] { return parts::launch" + launch + "; };");
  out.line(fmt::format("return heddle_runtime::run_region(\"{}\", {}, spans, launch);", host.name,
                       region.computes_floats));
  out.close();
  return "\n" + out.text();
}

}  // namespace

Prelude cpu_prelude(Linker linker) {
  // Some of the GPU's helpers serve as they are, but for their qualifiers.
  const std::string all =
      fmt::format("{}\n{}\n{}", template_text("device/portable_helpers.cuh"),
                  template_text("device/range_helpers.cuh"), template_text("cpu/helpers.inc"));
  const std::string helpers = linker.chosen_from(without(without(all, "__host__ "), "__device__ "));
  return {
      fmt::format("{}{}{}", template_text("cpu/prelude.inc"),
                  linker.section(lanes_macro, template_text("cpu/lanes.inc")),
                  linker.section(strict_fp_macro, template_text("cpu/strict_fp.inc"))),
      helpers.empty() ? "" : "namespace heddle {\n\n" + helpers + "\n}  // namespace heddle\n\n",
      linker.macros()};
}

std::string emit_cpu_source(const std::vector<Program>& programs, const FileStyle& style) {
  std::string code;
  HelperNames used;
  for (const Program& program : programs) {
    const std::string head = "extern \"C\" int " + program.host.name + style.suffix;
    code += in_unnamed_namespace(kernels_of(program, print_style(style))) + "\n" +
            launcher_of(program.host, head, print_style(style));
    used.merge(uses_of(program, style));
  }
  return source_file("", code, used, style);
}

std::string emit_cpu_header(const std::vector<Program>& programs, const FileStyle& style) {
  CodeWriter out;
  for (const Program& program : programs) {
    out.comment(fmt::format(
        "Does the work of {}() on the CPU. Returns 0, or 1 if memory ran out before the end.",
        program.host.name));
    for (const Caveat& caveat : program.caveats) out.comment(caveat.text);
    print_launcher_declaration(program.host, "int " + program.host.name + style.suffix,
                               print_style(style), out);
    out.blank_line();
  }
  return fmt::format(
      "{}\n#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}#ifdef __cplusplus\n}}\n#endif\n",
      generated_first_line, out.text());
}

std::string emit_cpu_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style,
                             const std::vector<Program>& appended) {
  std::string code;
  HelperNames used;
  for (const DropInRegion& region : regions) {
    const Function host = counting_launches(with_plain_parameters(region.program.host));
    CodeWriter spans;
    print_host_function(with_plain_parameters(region.footprint), "void written_spans",
                        print_style(style), spans);
    // A namespace for each region, since static functions of two files may have one name.
    code += in_unnamed_namespace(
        fmt::format("namespace {0}_parts {{\n\n{1}{2}\n{4}\n"
                    "const heddle_runtime::Registration registration(\"{3}\");\n\n"
                    "}}  // namespace {0}_parts\n\n",
                    region.entry, kernels_of(region.program, print_style(style)),
                    launcher_of(host, "int launch", print_style(style)), host.name, spans.text()));
    code += entry_of(region, host);
    used.merge(uses_of(region.program, style));
    used.merge(helpers_of(region.footprint, print_style(style)));
  }
  for (const Program& program : appended) used.merge(uses_of(program, style));
  const std::string runtime = fmt::format(
      "\n{}\n{}\n{}{}\n", template_text("runtime/counts.h"), template_text("runtime/watch.h"),
      template_text("runtime/float_mode.h"), template_text("cpu/drop_in.inc"));
  return source_file(without(runtime, "#pragma once\n"), code, used, style);
}

}  // namespace heddle

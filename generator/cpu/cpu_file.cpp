#include "generator/cpu/cpu_file.h"

#include <fmt/core.h>

#include "generator/emit/function_printer.h"
#include "generator/emit/helpers.h"
#include "generator/support/template_files.h"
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

// The GPU's integer and overlap helpers serve as they are, but for their qualifiers.
std::string all_helpers() {
  const std::string text = fmt::format("{}\n{}\n{}", templates::helpers, templates::range_helpers,
                                       template_text("cpu/helpers.inc"));
  return without(without(text, "__host__ "), "__device__ ");
}

// `runtime` goes before the pragmas, which should not reach the headers that it includes.
std::string source_file(std::string_view runtime, const std::string& code, const FileStyle& style) {
  const bool has_lanes = code.find("HEDDLE_LANES") != std::string::npos;
  return fmt::format("{}\n{}{}{}{}{}{}", generated_first_line, runtime,
                     template_text("cpu/prelude.inc"),
                     has_lanes ? template_text("cpu/lanes.inc") : "",
                     style.strict_fp ? template_text("cpu/strict_fp.inc") : "",
                     in_unnamed_namespace(cpu_helpers_for(code)), code);
}

Function counting_launches(Function host) {
  host.body = rewrite_stmts(host.body, [](const Stmt& stmt) -> Block {
    const auto* launch = stmt.as<Launch>();
    if (!launch) return {stmt};
    const Expr threads =
        launch->grid.type().is_integer() ? launch->grid : field(int_type, launch->grid, "threads");
    return {make(Evaluate{call(void_type, "heddle_counts::count_launch", {threads})}), stmt};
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

std::string cpu_helpers_for(std::string_view code) {
  const std::string helpers = helpers_from(all_helpers(), code);
  return helpers.empty() ? "" : "namespace heddle {\n\n" + helpers + "\n}  // namespace heddle\n\n";
}

std::string emit_cpu_source(const std::vector<Program>& programs, const FileStyle& style) {
  std::string code;
  for (const Program& program : programs) {
    const std::string head = "extern \"C\" int " + program.host.name + style.suffix;
    code += in_unnamed_namespace(kernels_of(program, print_style(style))) + "\n" +
            launcher_of(program.host, head, print_style(style));
  }
  return source_file("", code, style);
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

std::string emit_cpu_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style) {
  std::string code;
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
  }
  const std::string runtime = fmt::format(
      "\n{}\n{}\n{}{}\n", template_text("runtime/counts.h"), template_text("runtime/watch.h"),
      template_text("runtime/float_mode.h"), template_text("cpu/drop_in.inc"));
  return source_file(without(runtime, "#pragma once\n"), code, style);
}

}  // namespace heddle

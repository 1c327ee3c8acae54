#include "generator/emit/source_files.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "generator/emit/function_printer.h"
#include "generator/support/template_files.h"
#include "generator/target/string_literal.h"
#include "ir/checks.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// What stands before a launcher's parameters.
std::string head_of(const std::string& name, const PrintStyle& style) {
  return style.is_for_cpu ? "int " + name : fmt::format("{}Error_t {}", style.dialect.prefix, name);
}

// `runtime` is what a drop-in file needs beside the helpers.
std::string source_file(const std::string& runtime, const std::string& code, HelperNames used,
                        const FileStyle& style, const Target& target) {
  const bool is_for_cpu = target.platform == Platform::Cpu;
  if (is_for_cpu && style.strict_fp) used.emplace(strict_fp_macro);
  Prelude own = prelude_of(Linker(std::move(used)), target);
  if (!style.helpers.empty()) own = {inclusion_of(prelude_of({}, target), style.helpers, own)};
  // Where the code opens with a namespace of its own, a GPU's helpers join it.
  const std::string opening = "\nnamespace {\n\n";
  const std::string body = !is_for_cpu && code.starts_with(opening)
                               ? opening + own.helpers + code.substr(opening.size())
                               : in_unnamed_namespace(own.helpers) + code;
  // A CPU's pragmas should not reach the headers that its runtime includes.
  return fmt::format("{}\n{}{}", generated_first_line,
                     is_for_cpu ? runtime + own.directives : own.directives + runtime, body);
}

Expr with_copies_known(const Expr& expr) {
  if (!as_call(expr, Intrinsic::AllocationOf) && !as_call(expr, Intrinsic::Existing)) return expr;
  return call(expr.type(), Intrinsic::CopyOf, {operands_of(expr).front(), expr});
}

Block counting_launches(const Stmt& stmt) {
  const auto* launch = stmt.as<Launch>();
  if (!launch) return {stmt};
  const Expr& grid = launch->grid;
  const Expr threads = grid.type().is_integer() ? grid : field(grid, "threads");
  return {make(Evaluate{call(void_type, Intrinsic::CountLaunch, {threads})}), stmt};
}

struct EntryTexts {
  std::vector<std::string> parameters, arguments;
  std::string on_device;  // The arguments for a GPU's launcher, each before a comma.
};

EntryTexts entry_texts(const Function& host) {
  EntryTexts texts;
  for (const Parameter& parameter : host.parameters) {
    const std::string name = fmt::format("argument{}", texts.arguments.size() + 1);
    const std::string type = declared_type(parameter);
    const bool is_pointer = parameter.var.type.is_pointer();
    const std::string typed = is_pointer ? fmt::format("({}){}", type, name) : name;
    texts.parameters.push_back(fmt::format("{} {}", is_pointer ? "const void*" : type, name));
    texts.arguments.push_back(typed);
    texts.on_device += (is_pointer ? "region.on_device(" + typed + ")" : name) + ", ";
  }
  return texts;
}

std::string place_of(const DropInRegion& region) {
  return fmt::format("heddle_runtime::place_in({}_places, 0)", region.entry);
}

// The statements that fill in a Region's facts.
std::string facts_of(const DropInRegion& region, const std::vector<std::string>& arguments) {
  const Function& host = region.program.host;
  const VarSet steering = used_vars(region.footprint.body);
  std::vector<std::string> arrays;
  std::vector<std::string> key;
  bool has_key = contains_stmt<ForLoop, While>(region.footprint.body);
  bool has_rows = false;
  for (size_t at = 0; at < host.parameters.size(); ++at) {
    const Parameter& it = host.parameters[at];
    const bool is_pointer = it.var.type.is_pointer();
    has_rows |= !it.rows_of.empty();
    if (is_pointer) {
      std::string name = it.view_of.empty() ? stem_of(it.var.name) : it.view_of;
      name = name.substr(0, name.find("__M_"));  // What follows is the C++ library's own.
      arrays.push_back(fmt::format("{{{}, argument{}}}", string_literal(name), at + 1));
    }
    if (!is_pointer && !steering.contains(it.var.name)) continue;
    has_key &= it.var.type.form != Form::Vector;
    key.push_back(fmt::format("heddle_runtime::bits_of({})", arguments[at]));
  }
  std::string text;
  const auto set = [&](std::string_view fact, bool holds) {
    if (holds) text += fmt::format("  region.facts.{} = true;\n", fact);
  };
  set("computes_floats", region.computes_floats);
  set("requires_parallel", region.requires_parallel);
  set("may_be_undone", may_fail_late(host));
  set("takes_scratch", needs_scratch(host));
  set("has_rows", has_rows);
  set("is_in_loop", region.is_in_loop);
  if (!arrays.empty()) {
    text += fmt::format(
        "  const heddle_runtime::Argument arrays[] = {{{}}};\n  region.takes(arrays);\n",
        fmt::join(arrays, ", "));
  }
  if (has_key && !key.empty()) {
    text += fmt::format("  const uint64_t key[] = {{{}}};\n  region.has_hulls_by(key);\n",
                        fmt::join(key, ", "));
  }
  return text;
}

// `given` still has the views of its structs.
std::string gpu_entry(const DropInRegion& region, const DropInRegion& given) {
  auto [parameters, arguments, on_device] = entry_texts(region.program.host);
  const std::string facts = facts_of(given, arguments);
  arguments.insert(arguments.begin(), "region");
  return fmt::format(
      "\nextern \"C\" int {0}({1}) {{\n"
      "  heddle_runtime::Region region(\"{2}\", {6});\n{5}"
      "  {0}_parts::estimate({3});\n"
      "  return region.run([&] {{ {0}_parts::footprint({3}); }},\n"
      "                    [&] {{ return {0}_parts::launch({4}nullptr); }});\n"
      "}}\n",
      region.entry, fmt::join(parameters, ", "), region.program.host.name,
      fmt::join(arguments, ", "), on_device, facts, place_of(region));
}

std::string cpu_entry(const DropInRegion& region) {
  auto [parameters, arguments, on_device] = entry_texts(region.program.host);
  CodeWriter out;
  out.open("extern \"C\" int " + region.entry + layout::list("(", parameters, ")"));
  const std::string launch = layout::list("(", arguments, ")");
  arguments.insert(arguments.begin(), "watch");
  out.line("namespace parts = " + region.entry + "_parts;");
  out.open("const auto spans = [&](heddle_runtime::Watch& watch)");
  out.line("parts::written_spans" + layout::list("(", arguments, ")") + ";");
  out.close(";");
  out.line("const auto launch = [&] { return parts::launch" + launch + "; };");
  out.line(
      fmt::format("return heddle_runtime::run_region({{\"{}\", {}, {}, {}, {}}}, spans, launch);",
                  region.program.host.name, place_of(region), region.computes_floats,
                  region.requires_parallel, may_fail_late(region.program.host)));
  out.close();
  return "\n" + out.text();
}

// A namespace for each region, since static functions of two files may have one name.
std::string parts_of(const DropInRegion& region, const PrintStyle& style) {
  CodeWriter footprint;
  print_host_function(region.footprint, style.is_for_cpu ? "void written_spans" : "void footprint",
                      style, footprint);
  if (!style.is_for_cpu) {
    footprint.blank_line();
    print_host_function(region.estimate, "void estimate", style, footprint);
  }
  return fmt::format(
      "namespace {0}_parts {{\n\n{1}{2}\n{3}\n"
      "const heddle_runtime::Registration registration(\"{4}\");\n\n"
      "}}  // namespace {0}_parts\n\n",
      region.entry, kernels_of(region.program, style),
      launcher_of(region.program.host, head_of("launch", style), style), footprint.text(),
      region.program.host.name);
}

constexpr const char* gpu_runtime = "\n#include \"heddle_drop_in.h\"\n";

std::string cpu_runtime() {
  const std::string text =
      fmt::format("\n{}\n{}\n{}\n{}{}\n", template_text("runtime/counts.h"),
                  template_text("runtime/slow_runs.h"), template_text("runtime/watch.h"),
                  template_text("runtime/float_mode.h"), template_text("cpu/drop_in.inc"));
  return llvm::join(llvm::split(text, "#pragma once\n"), "");
}

}  // namespace

PrintStyle print_style(const FileStyle& style, const Target& target) {
  return {target.platform == Platform::Hip ? hip_dialect : cuda_dialect, style.line_directives,
          target.platform == Platform::Cpu};
}

bool needs_scratch(const Function& launcher) {
  return contains_stmt<Allocate>(launcher.body,
                                 [](const Allocate& it) { return it.memory == Memory::Scratch; });
}

std::string emit_source(const std::vector<Program>& programs, const FileStyle& style,
                        const Target& target, const Addendum& addendum) {
  const PrintStyle printing = print_style(style, target);
  std::string code;
  HelperNames used = addendum.helpers;
  for (const Program& program : programs) {
    const std::string head = "extern \"C\" " + head_of(program.host.name + style.suffix, printing);
    code += in_unnamed_namespace(kernels_of(program, printing)) + "\n" +
            launcher_of(program.host, head, printing);
    used.merge(helpers_of(program, printing));
  }
  return source_file(addendum.includes, code + addendum.code, used, style, target);
}

std::string emit_header(const std::vector<Program>& programs, const FileStyle& style,
                        const Target& target) {
  const PrintStyle printing = print_style(style, target);
  CodeWriter out;
  std::set<std::string> structs;
  for (const Program& program : programs) {
    for (const Parameter& it : program.host.parameters) {
      if (it.spelling.starts_with("struct ")) structs.insert(it.spelling + ";\n\n");
    }
    const std::string& name = program.host.name;
    out.comment(printing.is_for_cpu
                    ? "Does the work of " + name +
                          "() on the CPU. Returns 0, or 1 if memory ran out before the end."
                    : "Enqueues the work of " + name +
                          "() on `stream`. Pointers are device pointers.");
    if (may_fail(program.host.body))
      out.comment("Returns " + failure_status(printing) +
                  " if one of the function's checks fails.");
    for (const Caveat& caveat : program.caveats) out.comment(caveat.text);
    print_launcher_declaration(program.host, head_of(name + style.suffix, printing), printing, out);
    out.blank_line();
  }
  return fmt::format(
      "{}\n#pragma once\n\n{}#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
      "{}#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}#ifdef __cplusplus\n}}\n#endif\n",
      generated_first_line,
      printing.is_for_cpu ? "" : fmt::format("#include <{}>\n", printing.dialect.api_header),
      fmt::join(structs, ""), out.text());
}

std::string emit_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style,
                         const Target& target, const std::vector<Program>& appended) {
  const PrintStyle printing = print_style(style, target);
  std::string code;
  HelperNames used;
  for (const DropInRegion& given : regions) {
    DropInRegion region = given;
    Function& host = region.program.host;
    host = with_plain_parameters(host);
    host.body = printing.is_for_cpu ? rewrite_stmts(host.body, counting_launches)
                                    : rewrite_exprs(host.body, with_copies_known);
    region.footprint = with_plain_parameters(region.footprint);
    region.estimate = with_plain_parameters(region.estimate);
    code += fmt::format("\nextern \"C\" __attribute__((weak)) const char* const {}_places[];\n",
                        region.entry);
    code += in_unnamed_namespace(parts_of(region, printing)) +
            (printing.is_for_cpu ? cpu_entry(region) : gpu_entry(region, given));
    used.merge(helpers_of(region.program, printing));
    used.merge(helpers_of(region.footprint, printing));
  }
  for (const Program& program : appended) used.merge(helpers_of(program, printing));
  return source_file(printing.is_for_cpu ? cpu_runtime() : gpu_runtime, code, used, style, target);
}

}  // namespace heddle

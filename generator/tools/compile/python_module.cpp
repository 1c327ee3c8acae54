#include "generator/tools/compile/python_module.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/emit/function_printer.h"
#include "generator/footprint/footprint.h"
#include "generator/support/template_files.h"
#include "generator/target/respell.h"
#include "generator/target/string_literal.h"
#include "generator/tools/compile/target_files.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

constexpr std::string_view keywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";
// The globals and builtins that templates/python/module.py uses, but for its private names.
constexpr std::string_view module_names =
    "Array ImportError Library OSError RuntimeError TypeError ValueError annotations ascii bool "
    "enumerate float getattr hasattr int isinstance len library range str type";

// Gives `wanted`, with underscores after it until it is free.
class PythonNames {
 public:
  explicit PythonNames(std::string_view also) {
    for (const std::string_view list : {keywords, also}) {
      for (const llvm::StringRef it : llvm::split(list, ' ')) taken_.emplace(it);
    }
  }

  std::string take(std::string wanted) {
    std::ranges::replace(wanted, '$', '_');
    if (wanted.starts_with('_')) wanted += '_';
    while (!taken_.insert(wanted).second) wanted += '_';
    return wanted;
  }

 private:
  std::set<std::string> taken_;
};

// One of a launcher's: a parameter, or the views of an array of structs.
struct Argument {
  std::string name;
  std::vector<Parameter> parts;

  const Type& type() const { return parts.front().var.type; }
  bool is_of_structs() const { return !parts.front().view_of.empty(); }
  bool is_among(const VarSet& vars) const {
    return llvm::any_of(parts, [&](const Parameter& it) { return vars.contains(it.var.name); });
  }
};

std::vector<Argument> arguments_of(const Function& launcher) {
  PythonNames names("stream");
  std::vector<Argument> all;
  for (const Parameter& it : launcher.parameters) {
    if (it.view_of.empty() || all.empty() || all.back().parts.front().view_of != it.view_of)
      all.push_back({names.take(it.view_of.empty() ? stem_of(it.var.name) : it.view_of)});
    all.back().parts.push_back(it);
  }
  return all;
}

// As NumPy and PyTorch name them.
std::string dtypes_of(const Argument& array) {
  const Type cell = array.type().element();
  if (array.is_of_structs()) return "()";
  if (cell.is_bool()) return R"(("bool",))";
  if (array.parts.front().spelling == "char") return R"(("int8", "uint8"))";
  const char* kind = cell.is_integer() ? (cell.is_signed() ? "int" : "uint")
                                       : (cell.scalar == Scalar::BF16 ? "bfloat" : "float");
  return fmt::format(R"(("{}{}",))", kind, 8 * cell.element_bytes());
}

std::string limits_of(const Type& number) {
  const int bits = 8 * number.element_bytes();
  if (number.is_bool()) return ", 0, 1";
  if (!number.is_integer()) return "";
  return number.is_signed() ? fmt::format(", -2**{0}, 2**{0} - 1", bits - 1)
                            : fmt::format(", 0, 2**{} - 1", bits);
}

std::string python_list(const std::vector<std::string>& items, size_t used_columns) {
  const std::string line = fmt::to_string(fmt::join(items, ", "));
  constexpr size_t columns = 100;
  return used_columns + line.size() <= columns
             ? line
             : fmt::format("\n        {}", fmt::join(items, ",\n        "));
}

class PythonFunction {
 public:
  PythonFunction(const Compiled& compiled, std::string name, const Options& options)
      : normal_(compiled.normal.host),
        lowered_(compiled.lowered),
        name_(std::move(name)),
        launcher_(lowered_.host.name + options.suffix),
        style_(print_style(style_of(options), *options.target)),
        arguments_(arguments_of(lowered_.host)) {
    for (const Argument& it : arguments_) descriptions_.push_back(description_of(it));
    // A library that was built for other parameters then lacks the symbol.
    const uint64_t hash = llvm::xxh3_64bits(llvm::join(descriptions_, ""));
    symbol_ = fmt::format("{}_checked_{:08x}", launcher_, static_cast<uint32_t>(hash));
  }

  std::string python_text() const {
    std::vector<std::string> typed =
        mapped(arguments_, [&](const Argument& it) { return it.name + ": " + annotation_of(it); });
    const std::string passed = llvm::join(mapped(arguments_, &Argument::name), ", ");
    if (!style_.is_for_cpu) typed.emplace_back("*, stream: int | None = None");
    std::vector<std::string> written;
    for (const Argument& it : arguments_) {
      if (it.is_among(written_)) written.push_back(it.name);
    }
    std::string summary = fmt::format("{} the work of {}().",
                                      style_.is_for_cpu ? "Does" : "Enqueues", lowered_.host.name);
    if (!written.empty()) summary += fmt::format(" Writes {}.", fmt::join(written, ", "));
    for (const Caveat& it : lowered_.caveats) summary += "\n    " + it.text;
    return fmt::format(
        "\n\n_call_{0} = _Function(\n    \"{0}\", \"{1}\", library,\n    {2})\n"
        "_op_{0} = _call_{0}.registered()\n\n\n"
        "def {0}({3}) -> None:\n    \"\"\"{4}\"\"\"\n"
        "    if _is_compiling(){6}:\n        _op_{0}({5})\n    else:\n        _call_{0}({5}{7})\n",
        name_, symbol_, fmt::join(descriptions_, ",\n    "),
        python_list(typed, name_.size() + std::string_view("def () -> None:").size()), summary,
        passed, style_.is_for_cpu ? "" : " and stream is None",
        style_.is_for_cpu ? ""
        : passed.empty()  ? "stream=stream"
                          : ", stream=stream");
  }

  // It takes the numbers, then each array with its bytes, then the stream.
  void add_entry(Addendum& file) const {
    Diagnostics unheard;
    const Function footprint = with_plain_parameters(
        quick_footprint_of(normal_, unheard).value_or(footprint_without_hulls(normal_)));
    file.helpers.merge(helpers_of(footprint, style_));
    CodeWriter out;
    print_host_function(footprint, "static void " + symbol_ + "_footprint", style_, out);

    std::vector<std::string> numbers;
    std::vector<std::string> pointers;
    std::vector<std::string> arrays;
    std::vector<std::string> followed = {"region"};
    std::vector<std::string> launched;
    for (const auto& [at, it] : llvm::enumerate(arguments_)) {
      const std::string word = fmt::format("word{}", at + 1);
      if (it.type().is_pointer()) {
        pointers.push_back(fmt::format("void* {0}, int64_t {0}_bytes", word));
        arrays.push_back(fmt::format("{{{0}, {1}, {1}_bytes}}", string_literal(it.name), word));
      } else {
        numbers.push_back((limits_of(it.type()).empty() ? "double " : "int64_t ") + word);
      }
      for (const Parameter& part : it.parts)
        followed.push_back(fmt::format("({}){}", declared_type({part.var}), word));
      launched.push_back(
          it.is_of_structs() ? word : fmt::format("({}){}", declared_type(it.parts.front()), word));
    }
    llvm::append_range(numbers, pointers);
    numbers.emplace_back(style_.is_for_cpu ? "void*" : "void* stream");
    if (!style_.is_for_cpu)
      launched.push_back(fmt::format("({}Stream_t)stream", style_.dialect.prefix));
    const size_t count = arrays.size();
    if (arrays.empty()) arrays.emplace_back("{}");

    out.blank_line();
    out.open("extern \"C\" const char* " + symbol_ + layout::list("(", numbers, ")"));
    out.line("const heddle_runtime::Array arrays[] = " + layout::list("{", arrays, "}") + ";");
    out.line(fmt::format("heddle_runtime::Region region(arrays, {});", count));
    out.line("const auto follow = [&] { ::" + symbol_ + "_footprint" +
             layout::list("(", followed, ")") + "; };");
    out.line("const auto launch = [&] { return ::" + launcher_ + layout::list("(", launched, ")") +
             "; };");
    out.line("return region.run(follow, launch);");
    out.close();
    file.code += "\n" + out.text();
  }

 private:
  std::string annotation_of(const Argument& it) const {
    if (it.type().is_pointer()) return is_optional(it) ? "Array | None" : "Array";
    return it.type().is_bool() ? "bool" : it.type().is_integer() ? "int" : "float";
  }

  // The function tests it for null.
  bool is_optional(const Argument& array) const {
    return any_expr(normal_.body, [&](const Expr& it) {
      const bool is_test = it.type().is_bool() && (it.as<Binary>() || it.as<Cast>());
      return is_test && llvm::any_of(operands_of(it), [&](const Expr& operand) {
               return operand.as<Var>() && array.is_among(used_vars(operand));
             });
    });
  }

  std::string description_of(const Argument& it) const {
    if (!it.type().is_pointer())
      return fmt::format("_Number(\"{}\"{})", it.name, limits_of(it.type()));
    VarSet in_subscripts;
    int alignment = 1;
    for (const Parameter& part : it.parts) {
      alignment = std::max(alignment, part.var.type.element_bytes());
      for (const Access& access : accesses_to(part.var, accesses_))
        in_subscripts.merge(used_vars(access.subscript));
    }
    std::string pitches;
    for (const auto& [at, other] : llvm::enumerate(arguments_)) {
      if (other.type().is_integer() && other.is_among(in_subscripts))
        pitches += fmt::format("{},", at);
    }
    const auto truth = [](bool value) { return value ? "True" : "False"; };
    return fmt::format("_Cells(\"{}\", {}, {}, is_written={}, is_optional={}, pitches=({}))",
                       it.name, dtypes_of(it), alignment, truth(it.is_among(written_)),
                       truth(is_optional(it)), pitches);
  }

  // A pointer variable may lead to any array that is not const.
  VarSet written_arrays() const {
    VarSet written = pointers_among(stored_arrays(normal_.body));
    if (!intersect(written, computed_vars(normal_.body))) return written;
    for (const Parameter& it : normal_.parameters) {
      if (it.var.type.is_pointer() && !it.var.type.read_only) written.emplace(it.var.name, it.var);
    }
    return written;
  }

  const Function& normal_;
  const Program& lowered_;
  std::string name_, launcher_, symbol_;
  PrintStyle style_;
  std::vector<Argument> arguments_;
  std::vector<Access> accesses_ = accesses_in(normal_.body);
  VarSet written_ = written_arrays();
  std::vector<std::string> descriptions_;
};

// From the module's folder, so that the files can move together.
std::string path_literal(const std::string& path, const Options& options) {
  namespace fs = std::filesystem;
  const std::string relative =
      fs::proximate(fs::absolute(path), fs::absolute(options.python).parent_path());
  if (llvm::json::isUTF8(relative)) return llvm::formatv("{0}", llvm::json::Value(relative));
  return "_os.fsdecode(b" + string_literal(relative) + ")";
}

}  // namespace

PythonModule python_module(const std::vector<Compiled>& launchers, const Options& options,
                           Diagnostics& diagnostics) {
  const Platform platform = options.target->platform;
  std::string sources = path_literal(options.output, options);
  if (!options.helpers.empty()) sources += ", " + path_literal(options.helpers, options);
  PythonModule module{fmt::format(
      "{}\n\"\"\"Calls heddle's launchers on arrays. The functions are at the end.\"\"\"\n\n{}\n\n"
      "library = Library(\"{}\", \"{}\", [{}])\n",
      python_first_line, template_text("python/module.py"), name_of(platform), options.target->arch,
      sources)};
  const std::string launch =
      respelled(template_text(platform == Platform::Cpu ? "python/launch_on_cpu.inc"
                                                        : "python/launch_on_gpu.inc"),
                platform);
  module.entries.includes = "#include <stdio.h>\n";
  module.entries.code =
      in_unnamed_namespace(std::string(template_text("python/checked_call.inc")) + launch);

  PythonNames names(module_names);
  for (const Compiled& it : launchers) {
    const Function& host = it.lowered.host;
    if (llvm::any_of(host.parameters, [](const Parameter& one) { return !one.rows_of.empty(); })) {
      diagnostics.report(
          {Severity::Warning,
           host.location,
           fmt::format("Python cannot call '{}', which takes an array of pointers", host.name),
           {{{}, "pass the rows in one array, with a pitch or with offsets"}},
           "cannot-call"});
      continue;
    }
    const PythonFunction function(it, names.take(host.name), options);
    module.text += function.python_text();
    function.add_entry(module.entries);
  }
  return module;
}

}  // namespace heddle

#include "ir/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/text_tokens.h"
#include "ir/text_words.h"

namespace heddle::ir {
namespace {

template <typename Table, typename Enum>
std::string word(const Table& table, Enum value) {
  return std::string(table.at(static_cast<size_t>(value)));
}

std::string in_quotes(std::string_view text, char quote = '"') {
  std::string result(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result + quote;
}

std::string name_text(const std::string& name) {
  return is_word(name) && name != "true" && name != "false" ? name : in_quotes(name, '`');
}

std::string callee_text(const std::string& name) {
  const bool is_built_in = name == "min" || name == "max" || name == "null" ||
                           std::ranges::find(words::scalars, name) != words::scalars.end();
  return is_built_in ? in_quotes(name, '`') : name_text(name);
}

template <typename Items, typename Print>
std::string list_text(const Items& items, const Print& print) {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : ", ") + print(item);
  return result;
}

int level_of(const Expr& expr) {
  if (const auto* it = expr.as<Binary>()) {
    return words::binary_levels.at(static_cast<size_t>(it->op));
  }
  if (expr.as<Select>()) return words::select_level;
  return expr.as<Unary>() || expr.as<Address>() ? words::prefix_level : words::atom_level;
}

std::string operand_text(const Expr& expr, int least_level) {
  return level_of(expr) < least_level ? "(" + to_text(expr) + ")" : to_text(expr);
}

std::string exprs_text(const std::vector<Expr>& exprs, int least_level = words::select_level) {
  return list_text(exprs, [&](const Expr& expr) { return operand_text(expr, least_level); });
}

std::string cell_text(const Var& array, const std::vector<Expr>& subscripts) {
  return fmt::format("{}[{}]", name_text(array.name), exprs_text(subscripts));
}

struct ExprPrinter {
  const Type& type;

  std::string operator()(const IntConst& it) const {
    if (!it.name.empty()) {
      return fmt::format("${}({})", name_text(it.name), (*this)(IntConst{it.value}));
    }
    if (type.is_pointer()) return fmt::format("null({})", to_text(type));
    if (type.is_bool()) return it.value != 0 ? "true" : "false";
    return (type.scalar == Scalar::U64 ? std::to_string(static_cast<uint64_t>(it.value))
                                       : std::to_string(it.value)) +
           word(words::suffixes, type.scalar);
  }
  std::string operator()(const FloatConst& it) const {
    const std::string suffix = word(words::suffixes, type.scalar);
    if (std::isfinite(it.value)) {
      const std::string digits = type.scalar == Scalar::F32
                                     ? fmt::format("{}", static_cast<float>(it.value))
                                     : fmt::format("{}", it.value);
      return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
    }
    const uint64_t fraction = std::bit_cast<uint64_t>(it.value) & words::fraction_mask;
    const bool is_usual = fraction == 0 || fraction == words::usual_nan_fraction;
    return fmt::format("{}@{}{}{}", std::signbit(it.value) ? "-" : "",
                       fraction == 0 ? "inf" : "nan", suffix,
                       is_usual ? "" : fmt::format("({})", fraction));
  }
  std::string operator()(const Var& it) const { return name_text(it.name); }
  std::string operator()(const Unary& it) const {
    const bool is_literal = it.operand.as<IntConst>() || it.operand.as<FloatConst>();
    return word(words::unary_ops, it.op) +
           operand_text(it.operand, is_literal ? words::atom_level + 1 : words::prefix_level);
  }
  std::string operator()(const Binary& it) const {
    const std::string op = word(words::binary_ops, it.op);
    const int level = words::binary_levels.at(static_cast<size_t>(it.op));
    if (level == words::atom_level) return op + "(" + exprs_text({it.left, it.right}) + ")";
    return operand_text(it.left, level) + " " + op + " " + operand_text(it.right, level + 1);
  }
  std::string operator()(const Cast& it) const {
    return to_text(type) + "(" + to_text(it.operand) + ")";
  }
  std::string operator()(const Select& it) const {
    return fmt::format("{} ? {} : {}", operand_text(it.condition, words::select_level + 1),
                       operand_text(it.if_true, words::select_level + 1), to_text(it.if_false));
  }
  std::string operator()(const Call& it) const {
    std::string text = callee_text(spelling_of(it));
    const std::string types =
        list_text(it.type_arguments, [](const Type& each) { return to_text(each); });
    const std::string values = exprs_text(it.template_arguments, words::sum_level);
    if (!types.empty() || !values.empty())
      text += "::<" + types + (types.empty() || values.empty() ? "" : ", ") + values + ">";
    text += "(" + exprs_text(it.arguments) + ")";
    return type == words::default_call_type(it.arguments) ? text : text + "->" + to_text(type);
  }
  std::string operator()(const Load& it) const { return cell_text(it.array, it.subscripts); }
  std::string operator()(const Address& it) const {
    return "&" + cell_text(it.array, it.subscripts);
  }
  std::string operator()(const Field& it) const {
    return fmt::format("{}.{}->{}", operand_text(it.record, words::atom_level), name_text(it.name),
                       to_text(type));
  }
  std::string operator()(const GridQuery& it) const {
    return "@" + word(words::grid_values, it.value) + "." + word(words::axes, it.axis);
  }
};

std::string lines_text(const Block& block, const std::string& indent);

std::string braced(const Block& block, const std::string& indent) {
  return block.empty() ? " {}" : " {\n" + lines_text(block, indent + "  ") + indent + "}";
}

std::string clause(const std::string& keyword, const Expr& expr) {
  return expr ? " " + keyword + " " + to_text(expr) : "";
}

std::string remark(const std::string& text) { return text.empty() ? "" : " " + in_quotes(text); }

std::string range_text(const Var& counter, const Expr& begin, const Expr& end) {
  return fmt::format("for {} in {} .. {}", name_text(counter.name), to_text(begin), to_text(end));
}

std::string listed(const std::string& keyword, const std::vector<Expr>& exprs) {
  return exprs.empty() ? "" : " " + keyword + "(" + exprs_text(exprs) + ")";
}

std::string layout_text(const Layout& layout) {
  const auto digit_text = [](const Digit& it) {
    return fmt::format("{} by {} on {}", to_text(it.extent), to_text(it.stride), it.axis);
  };
  const auto unit = [&](const std::string& name, const Digits& digits) {
    return digits.empty() ? "" : " " + name + "(" + list_text(digits, digit_text) + ")";
  };
  return unit("registers", layout.registers) + unit("lanes", layout.lanes) +
         unit("warps", layout.warps) + unit("offsets", layout.offsets);
}

// Lines that the parser skips, since they name counters that are declared further on.
std::string plan_text(const Plan* plan, const std::string& indent) {
  if (!plan) return {};
  constexpr words::Table<4> routes = {"in_place", "registers", "shared", "bins"};
  std::string text = fmt::format("# plan{}{} stages {}\n{}",
                                 listed("axes", {plan->axes.begin(), plan->axes.end()}),
                                 layout_text(plan->layout), plan->stages, indent);
  for (const Stream& it : plan->streams) {
    text += fmt::format("#   {}{} {} at {} width {}{}{}\n{}", it.array.name,
                        clause("from", it.subscript), word(routes, it.route), it.at, it.width,
                        it.is_anchor ? " anchor" : "", layout_text(it.layout), indent);
  }
  return text;
}

struct StmtPrinter {
  const std::string& indent;

  std::string operator()(const Declare& it) const {
    const bool is_inferred = it.value && it.value.type() == it.var.type;
    return "let " + name_text(it.var.name) + (is_inferred ? "" : ": " + to_text(it.var.type)) +
           clause("=", it.value);
  }
  std::string operator()(const Assign& it) const {
    return name_text(it.var.name) + " = " + to_text(it.value);
  }
  std::string operator()(const Allocate& it) const {
    return fmt::format("{} {}: {}[{}]", word(words::memories, it.memory), name_text(it.array.name),
                       to_text(it.array.type.element()), exprs_text(it.extents));
  }
  std::string operator()(const Store& it) const {
    return cell_text(it.array, it.subscripts) + " = " + to_text(it.value);
  }
  std::string operator()(const ForLoop& it) const {
    return (it.counts_trips ? "counting " : "") +
           (it.binding == Binding::Serial ? "" : word(words::bindings, it.binding) + " ") +
           range_text(it.counter, it.begin, it.end) + clause("step", it.step) +
           braced(it.body, indent);
  }
  std::string operator()(const While& it) const {
    return std::string(it.is_promised ? "while promised " : "while ") +
           (it.is_remainder ? "remainder " : "") + to_text(it.condition) + braced(it.body, indent) +
           (it.next.empty() ? "" : " next" + braced(it.next, indent));
  }
  std::string operator()(const IfThenElse& it) const {
    const std::string text =
        (it.role == BranchRole::Plain ? "" : word(words::roles, it.role) + " ") + "if " +
        to_text(it.condition) + braced(it.then_body, indent);
    if (it.else_body.empty()) return text;
    const auto* chained = it.else_body.size() == 1 ? it.else_body[0].as<IfThenElse>() : nullptr;
    return text + " else" + (chained ? " " + (*this)(*chained) : braced(it.else_body, indent));
  }
  std::string operator()(const Exit& it) const { return word(words::exits, it.kind); }
  std::string operator()(const Evaluate& it) const { return "eval " + to_text(it.call); }
  std::string operator()(const Comment& it) const { return "comment " + in_quotes(it.text); }
  std::string operator()(const Barrier& /*it*/) const { return "barrier"; }
  std::string operator()(const AsyncCopy& it) const {
    return "async_copy " + exprs_text({it.to, it.from});
  }
  std::string operator()(const Reduce& it) const {
    return fmt::format("reduce {} ({}) with ({}){}", word(words::reduce_ops, it.op),
                       exprs_text(it.cells), exprs_text(it.values), clause("order", it.order));
  }
  std::string operator()(const AsyncCommit& /*it*/) const { return "async_commit"; }
  std::string operator()(const AsyncWait& it) const { return "async_wait " + to_text(it.pending); }
  std::string operator()(const Routine& it) const {
    const auto typed = [](const Var& var) {
      return name_text(var.name) + ": " + to_text(var.type);
    };
    return "routine " + name_text(it.name) + "(" + list_text(it.parameters, typed) + ")" +
           braced(it.body, indent);
  }
  std::string operator()(const Dot& it) const {
    std::string text =
        "dot " + name_text(it.accumulator.name) + " " + range_text(it.counter, it.begin, it.end);
    for (const DotOperand& operand : it.operands) {
      text += fmt::format("\n{}    {} {} = {}", indent, word(words::dot_sides, operand.side),
                          name_text(operand.value.name), to_text(operand.cell));
    }
    return text + " { " + to_text(it.update) + " }";
  }
  std::string operator()(const Kernel& it) const {
    std::string text =
        plan_text(it.plan.get(), indent) + "kernel " + in_quotes(it.label) + remark(it.summary);
    if (it.root != RootOperation::None) text += " root " + word(words::roots, it.root);
    if (it.threads != 1) text += fmt::format(" threads {}", it.threads);
    if (it.resident_blocks != 0) text += fmt::format(" resident {}", it.resident_blocks);
    return text + listed("in_place", it.in_place) + launch_text(it) + braced(it.body, indent);
  }
  std::string operator()(const Launch& it) const {
    return fmt::format("launch {}({}){}", name_text(it.kernel), exprs_text(it.arguments),
                       launch_text(it));
  }

  template <typename KernelOrLaunch>
  static std::string launch_text(const KernelOrLaunch& it) {
    return std::string(it.is_last_resort ? " last_resort" : "") +
           (it.is_cooperative ? " cooperative" : "") + clause("grid", it.grid) +
           clause("block", it.block);
  }
};

std::string lines_text(const Block& block, const std::string& indent) {
  std::string text;
  for (const Stmt& stmt : block) {
    text += indent + std::visit(StmtPrinter{indent}, stmt.node().kind) + "\n";
  }
  return text;
}

std::string count_text(std::string_view word, int count) {
  return count == 0 ? "" : fmt::format(" {} {}", word, count);
}

std::string parameter_text(const Parameter& parameter) {
  return name_text(parameter.var.name) + ": " + to_text(parameter.var.type) +
         (parameter.is_restrict ? " restrict" : "") + remark(parameter.spelling) +
         (parameter.view_of.empty() ? "" : " view" + remark(parameter.view_of)) +
         (parameter.rows_of.empty() ? "" : " rows" + remark(parameter.rows_of));
}

std::string function_text(const Function& function) {
  std::string clauses = listed("template", function.template_parameters) +
                        listed("bounds", function.launch_bounds) +
                        listed("expect", function.expected);
  for (const ConstantTable& it : function.tables) {
    clauses += fmt::format(" table {}: {}[{}]", name_text(it.array.name),
                           to_text(it.array.type.element()), exprs_text(it.values));
  }
  return fmt::format(
      "{}({}){}{}{}{}\n", name_text(function.name), list_text(function.parameters, parameter_text),
      count_text("threads", function.threads) + count_text("resident", function.resident_blocks),
      clauses, remark(function.summary), braced(function.body, ""));
}

}  // namespace

std::string to_text(const Type& type) {
  std::string scalar = word(words::scalars, type.scalar);
  switch (type.form) {
    case Form::Value: break;
    case Form::Pointer: return (type.read_only ? "*const " : "*") + scalar;
    case Form::Vector: return fmt::format("{}x{}", scalar, type.size);
    case Form::Array: return fmt::format("array {} {}", scalar, type.size);
    case Form::Record: return "record " + in_quotes(type.record);
  }
  return scalar;
}

std::string to_text(const Expr& expr) {
  return expr ? std::visit(ExprPrinter{expr.type()}, expr.node().kind) : "<missing>";
}

std::string to_text(const Block& block) { return lines_text(block, ""); }

std::string to_text(const Function& function) { return "func " + function_text(function); }

std::string to_text(const Program& program) {
  std::string text;
  for (const Caveat& it : program.caveats)
    text += "caveat " + word(words::caveats, it.kind) + remark(it.text) + "\n";
  text += to_text(program.host);
  for (const Function& kernel : program.kernels)
    text += "\n" + plan_text(kernel.plan.get(), "") + "kernel " + function_text(kernel);
  return text;
}

}  // namespace heddle::ir

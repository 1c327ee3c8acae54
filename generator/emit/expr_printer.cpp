#include "generator/emit/expr_printer.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "generator/emit/code_writer.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// clang-format off
enum Precedence : uint8_t {
  Primary, Prefix, Product, Sum, Shift, Relation, Equality, BitAnd, BitXor, BitOr, And, Or, Choice,
};

struct Operator {
  const char* spelling;
  Precedence precedence;
};

// In the order of BinaryOp.
constexpr auto operators = std::to_array<Operator>({
    {"+", Sum}, {"-", Sum}, {"*", Product}, {"/", Product}, {"%", Product},
    {"", Primary}, {"", Primary}, {"<<", Shift}, {">>", Shift},
    {"&", BitAnd}, {"|", BitOr}, {"^", BitXor},
    {"<", Relation}, {"<=", Relation}, {">", Relation}, {">=", Relation},
    {"==", Equality}, {"!=", Equality}, {"&&", And}, {"||", Or},
});

// In the order of Scalar.
constexpr std::array scalar_names = {
    "void", "bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int", "unsigned", "int64_t",
    "uint64_t", "uint16_t", "uint16_t", "float", "double",
};
// clang-format on

constexpr std::array grid_values = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

const Operator& operator_of(BinaryOp op) { return operators[static_cast<size_t>(op)]; }

Type promoted(const Type& type) {
  return type.is_value() && !type.is_half() && type.element_bytes() < int_type.element_bytes()
             ? int_type
             : type;
}

// C's usual arithmetic conversions. Scalar lists the types in the order of their rank.
Type common_type(const Type& a, const Type& b) { return promoted(a.scalar > b.scalar ? a : b); }

// `expr` without a last conversion that C++ could make silently, and harmlessly.
Expr loosened(const Expr& expr) {
  const Type& type = expr.type();
  if (const auto* it = expr.as<Cast>()) {
    const Type& from = it->operand.type();
    const bool to_float =
        type.is_float() && from.is_value() && !from.is_half() && from.scalar < type.scalar;
    return to_float || holds_all_values(type, from) ? it->operand : expr;
  }
  if (const auto* it = expr.as<IntConst>(); it && it->name.empty() && type.is_integer()) {
    const Type& plain = promoted(type).is_signed() ? int_type : unsigned_type;
    if (wrap_to(plain, it->value) == it->value) return constant(plain, it->value);
  }
  return expr;
}

// Two operands of one type, with as few conversions spelled out as still give that type.
std::pair<Expr, Expr> loosened(const Expr& left, const Expr& right) {
  for (const auto& [a, b] : {std::pair(loosened(left), loosened(right)),
                             std::pair(left, loosened(right)), std::pair(loosened(left), right)}) {
    if (common_type(a.type(), b.type()) == promoted(left.type())) return {a, b};
  }
  return {left, right};
}

Expr unpromoted(const Expr& expr) {
  return promoted(loosened(expr).type()) == expr.type() ? loosened(expr) : expr;
}

std::string integer_text(const Type& type, int64_t value) {
  if (type.is_pointer()) return "nullptr";
  if (type.is_bool()) return value != 0 ? "true" : "false";
  if (type == unsigned_type) return fmt::format("{}u", value);
  if (type.scalar == Scalar::U64)
    return fmt::format("uint64_t{{{}u}}", static_cast<uint64_t>(value));
  // A minus sign is no part of a literal, so the least values have none of their own type.
  if (value == std::numeric_limits<int64_t>::min()) return "INT64_MIN";
  if (value == std::numeric_limits<int64_t>::max()) return "INT64_MAX";
  if (type == int_type && value == std::numeric_limits<int32_t>::min()) return "INT32_MIN";
  const bool needs_type = type == index_type && wrap_to(int_type, value) == value;
  return needs_type ? fmt::format("int64_t{{{}}}", value) : std::to_string(value);
}

// The shortest digits that read back as the same value.
std::string float_text(const Type& type, double value) {
  const bool is_single = type.scalar == Scalar::F32;
  const std::string sign = std::signbit(value) ? "-" : "";
  if (std::isnan(value)) return sign + (is_single ? "NAN" : "double{NAN}");
  if (std::isinf(value)) return sign + (is_single ? "INFINITY" : "HUGE_VAL");
  std::string text =
      is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return is_single ? text + "f" : text;
}

// Beyond what precedence needs, brackets go where compilers warn of their absence.
int loosest_operand(Precedence of) {
  if (of == Or) return BitOr;
  if (of == Relation || of == Equality) return Shift;
  return of == Shift || (of >= BitAnd && of <= BitOr) ? Prefix : of;
}

}  // namespace

std::string type_name(const Type& type) {
  const std::string scalar = scalar_names[static_cast<size_t>(type.scalar)];
  switch (type.form) {
    case Form::Pointer: return (type.read_only ? "const " : "") + scalar + "*";
    case Form::Vector: return fmt::format("heddle::Vector<{}, {}>", scalar, type.size);
    case Form::Record: return type.record;
    default: return scalar;
  }
}

Expr as_helper_call(const Expr& expr) {
  if (const auto* it = as_binary(expr, BinaryOp::Min, BinaryOp::Max))
    return call(expr.type(), it->op == BinaryOp::Min ? Intrinsic::Min : Intrinsic::Max,
                {it->left, it->right});
  const auto* it = expr.as<Cast>();
  if (!it || (!expr.type().is_half() && !it->operand.type().is_half())) return expr;
  const auto from =
      it->operand.type().scalar == Scalar::F16 ? Intrinsic::FromHalf : Intrinsic::FromBfloat;
  const auto to = expr.type().scalar == Scalar::F16 ? Intrinsic::ToHalf : Intrinsic::ToBfloat;
  return call(expr.type(), expr.type().is_half() ? to : from, {it->operand});
}

// No variable has a name with a second dot.
std::string constant_key(const Expr& constant) {
  return fmt::format("{}.constant.{}", constant.as<IntConst>()->name, *constant_value(constant));
}

std::string literal_text(const Expr& constant) {
  const Expr value = loosened(ir::constant(constant.type(), *constant_value(constant)));
  return integer_text(value.type(), *constant_value(value));
}

ExprPrinter::ExprPrinter(const Identifiers& identifiers, std::set<std::string> retyped,
                         bool is_for_cpu)
    : identifiers_(identifiers), retyped_(std::move(retyped)), is_for_cpu_(is_for_cpu) {}

std::string ExprPrinter::exact(const Expr& expr) const { return layout::group(print(expr).text); }

std::string ExprPrinter::converted(const Expr& expr) const {
  const auto* it = expr.as<Cast>();
  const bool is_small = it && it->operand == grid_query(GridValue::ThreadIndex, 0);
  return exact(is_small ? it->operand : loosened(expr));
}

std::string ExprPrinter::within(int precedence, const Expr& expr) const {
  return print(expr).within(precedence);
}

std::string ExprPrinter::Code::within(int loosest) const {
  return precedence <= loosest ? layout::group(text) : "(" + layout::group(text) + ")";
}

std::string ExprPrinter::cell(const Var& array, const std::vector<Expr>& subscripts) const {
  std::string text = print_variable(array).text;
  for (const Expr& subscript : subscripts) text += "[" + converted(subscript) + "]";
  return text;
}

std::string ExprPrinter::assignment(const Expr& target, const Expr& value) const {
  const auto joined = [&](const std::string& op, const std::string& right) {
    return exact(target) + " " + op + "=" + layout::hang + right;
  };
  if (const auto* it = value.as<Address>(); it && target == it->array) {
    return joined("+", converted(it->subscripts.front()));
  }
  const auto* it = value.as<Binary>();
  if (!it || it->left != target || operator_of(it->op).precedence == Primary ||
      it->op >= BinaryOp::Less) {
    return joined("", converted(value));
  }
  return joined(operator_of(it->op).spelling, converted(it->right));
}

ExprPrinter::Code ExprPrinter::print(const Expr& expr) const {
  const Type& type = expr.type();
  const auto literal = [](const std::string& text) {
    return Code{text, text.starts_with('-') ? Prefix : Primary};
  };
  return std::visit(
      Overloaded{
          [&](const IntConst& it) {
            return literal(it.name.empty() ? integer_text(type, it.value)
                                           : identifiers_[constant_key(expr)]);
          },
          [&](const FloatConst& it) { return literal(float_text(type, it.value)); },
          [&](const Var& it) { return print_variable(it); },
          [&](const Unary& it) { return print_unary(it); },
          [&](const Binary& it) { return print_binary(it); },
          [&](const Cast& it) {
            const Expr conversion = as_helper_call(expr);
            return conversion.as<Call>() ? print(conversion) : print_cast(type, it.operand);
          },
          [&](const Select& it) { return print_select(it); },
          [&](const Call& it) { return print_call(it); },
          [&](const Load& it) { return Code{cell(it.array, it.subscripts)}; },
          [&](const Address& it) { return print_address(it); },
          [&](const Field& it) { return Code{within(Primary, it.record) + "." + it.name}; },
          [&](const GridQuery& it) {
            return Code{
                fmt::format("{}.{}", grid_values[static_cast<size_t>(it.value)], "xyz"[it.axis])};
          },
      },
      expr.node().kind);
}

ExprPrinter::Code ExprPrinter::print_variable(const Var& var) const {
  const std::string& name = identifiers_[var.name];
  if (!retyped_.contains(var.name)) return {name};
  return {fmt::format("{}_cast<{}>({})", var.type.is_pointer() ? "reinterpret" : "static",
                      type_name(var.type), name)};
}

ExprPrinter::Code ExprPrinter::print_unary(const Unary& it) const {
  constexpr std::array signs = {"-", "!", "~"};
  return {signs[static_cast<size_t>(it.op)] + within(Primary, unpromoted(it.operand)), Prefix};
}

ExprPrinter::Code ExprPrinter::print_binary(const Binary& it) const {
  const auto [spelling, precedence] = operator_of(it.op);
  const auto [left, right] = precedence == Shift
                                 ? std::pair(unpromoted(it.left), loosened(it.right))
                                 : loosened(it.left, it.right);
  if (precedence == Primary)
    return {std::string(spelling_of(it.op == BinaryOp::Min ? Intrinsic::Min : Intrinsic::Max)) +
            layout::list("(", {exact(left), exact(right)}, ")")};

  // A chain such as a + b - c is one group, so that its breaks line up.
  const int loosest = loosest_operand(precedence);
  const Code first = print(left);
  const bool chains =
      first.precedence == precedence && !is_comparison(it.op) && precedence != Shift;
  return {(chains ? first.text : first.within(loosest)) + " " + spelling + layout::gap +
              within(std::min(loosest, precedence - 1), right),
          precedence};
}

ExprPrinter::Code ExprPrinter::print_select(const Select& it) const {
  const auto [if_true, if_false] = loosened(it.if_true, it.if_false);
  return {within(Or, it.condition) + layout::gap + "? " + within(Or, if_true) + layout::gap + ": " +
              within(Choice, if_false),
          Choice};
}

ExprPrinter::Code ExprPrinter::print_cast(const Type& type, const Expr& operand) const {
  if (operand.type().is_pointer()) return {within(Prefix, operand) + " != nullptr", Equality};
  if (type == index_type && holds_all_values(type, operand.type())) {
    return {"int64_t{" + exact(operand) + "}"};
  }
  return {"static_cast<" + type_name(type) + ">" + layout::list("(", {exact(operand)}, ")")};
}

ExprPrinter::Code ExprPrinter::print_call(const Call& it) const {
  std::string text = spelling_of(it, is_for_cpu_);
  std::string_view opening = "<";
  for (const Type& type : it.type_arguments)
    (text += std::exchange(opening, ", ")) += type_name(type);
  for (const Expr& value : it.template_arguments)
    (text += std::exchange(opening, ", ")) += layout::whole(exact(value));
  if (opening != "<") text += ">";
  if (has(it.intrinsic, Trait::Bare)) return {text};
  // Names that take floats are overloaded, so only a helper's integers may be left to convert.
  const bool is_helper = it.intrinsic != Intrinsic::Named && !has(it.intrinsic, Trait::Libm);
  auto arguments = mapped(it.arguments, [&](const Expr& argument) {
    return is_helper && argument.type().is_integer() ? converted(argument) : exact(argument);
  });
  if (has(it.intrinsic, Trait::TakesStream) && !is_for_cpu_) arguments.emplace_back("stream");
  return {text + layout::list("(", arguments, ")")};
}

ExprPrinter::Code ExprPrinter::print_address(const Address& it) const {
  if (it.array.type.is_pointer() && constant_value(it.subscripts.front()) == 0)
    return print_variable(it.array);
  return {"&" + cell(it.array, it.subscripts), Prefix};
}

}  // namespace heddle

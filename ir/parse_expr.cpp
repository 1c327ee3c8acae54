#include "ir/parse_expr.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <string>
#include <utility>

#include "ir/intrinsics.h"
#include "ir/text_words.h"

namespace heddle::ir {
namespace {

// Reads a number from the start of the token, and returns what follows it.
template <typename Number>
std::string_view read_number(const Token& token, Number& value, size_t from = 0) {
  const char* end = token.text.data() + token.text.size();
  const auto [rest, error] = std::from_chars(token.text.data() + from, end, value);
  if (error != std::errc()) fail_at(token.location, "bad number in '" + token.text + "'");
  return {rest, end};
}

template <typename Float>
Expr float_literal(const Token& token, Scalar scalar, bool is_negative) {
  Float value = 0;
  if (read_number(token, value) != words::suffixes.at(static_cast<size_t>(scalar))) {
    fail_at(token.location, "bad suffix in '" + token.text + "'");
  }
  return float_constant({scalar}, is_negative ? -value : value);
}

Expr integer_literal(const Token& token, bool is_negative) {
  uint64_t bits = 0;
  const auto* suffix = std::ranges::find(words::suffixes, read_number(token, bits));
  const Type type{static_cast<Scalar>(suffix - words::suffixes.begin())};
  if (!type.is_integer() && !type.is_half())
    fail_at(token.location, "bad suffix in '" + token.text + "'");
  const auto value = static_cast<int64_t>(is_negative ? -bits : bits);
  if (wrap_to(type, value) != value) fail_at(token.location, token.text + " does not fit its type");
  return constant(type, value);
}

}  // namespace

Type ExprParser::type() {
  const auto scalar = [&] { return tokens_.expect_one<Scalar>(words::scalars, "a type"); };
  if (tokens_.accept("record")) return record_named(tokens_.take(TokenKind::String, "a name").text);
  if (tokens_.accept("*")) {
    const bool read_only = tokens_.accept("const");
    return pointer_to(scalar(), read_only);
  }
  if (tokens_.accept("array")) {
    const Scalar element = scalar();
    return array_of(element, static_cast<int>(integer()));
  }
  const std::string_view word = tokens_.peek().text;
  const size_t times = word.find('x');
  const auto* element = std::ranges::find(words::scalars, word.substr(0, times));
  if (times == std::string_view::npos || element == words::scalars.end()) return {scalar()};
  int lanes = 0;
  if (!read_number(tokens_.peek(), lanes, times + 1).empty()) tokens_.fail_expecting("a type");
  tokens_.take(TokenKind::Word, "a type");
  return vector_of(static_cast<Scalar>(element - words::scalars.begin()), lanes);
}

Var ExprParser::variable() {
  const SourceLocation& location = tokens_.peek().location;
  const std::string name = tokens_.take_name();
  const auto found = std::find(visible_.rbegin(), visible_.rend(), Var{name});
  if (found == visible_.rend()) fail_at(location, "'" + name + "' is not declared");
  return *found;
}

int64_t ExprParser::integer() {
  int64_t value = 0;
  const Token& token = tokens_.take(TokenKind::Number, "an integer");
  if (!read_number(token, value).empty()) fail_at(token.location, "expected a plain integer");
  return value;
}

std::vector<Expr> ExprParser::exprs(std::string_view open, std::string_view close) {
  std::vector<Expr> list;
  tokens_.expect(open);
  while (!tokens_.accept(close)) {
    if (!list.empty()) tokens_.expect(",");
    list.push_back(expr());
  }
  return list;
}

Expr ExprParser::expr() {
  Expr condition = infix(words::select_level + 1);
  if (!tokens_.accept("?")) return condition;
  Expr if_true = expr();
  tokens_.expect(":");
  return select(std::move(condition), std::move(if_true), expr());
}

Expr ExprParser::infix(int least_level) {
  Expr left = prefix();
  while (const std::optional<size_t> op = tokens_.find(words::binary_ops)) {
    const int level = words::binary_levels.at(*op);
    if (level < least_level || level == words::atom_level) break;
    tokens_.take(TokenKind::Symbol, "an operator");
    left = binary(static_cast<BinaryOp>(*op), left, infix(level + 1));
  }
  return left;
}

Expr ExprParser::prefix() {
  if (const auto op = tokens_.accept_one<UnaryOp>(words::unary_ops)) {
    if (op == UnaryOp::Negate && tokens_.peek().kind == TokenKind::Number) return number(true);
    if (op == UnaryOp::Negate && at_non_finite()) return non_finite(true);
    return unary(*op, prefix());
  }
  if (tokens_.accept("&")) {
    const Var array = variable();
    return address(array, exprs("[", "]"));
  }
  Expr value = atom();
  while (tokens_.accept(".")) {
    std::string name = tokens_.take_name();
    tokens_.expect("->");
    value = field(type(), value, std::move(name));
  }
  return value;
}

Expr ExprParser::atom() {
  const Token& first = tokens_.peek();
  if (first.kind == TokenKind::Number) return number(false);
  if (at_non_finite()) return non_finite(false);
  if (tokens_.accept("true")) return constant(bool_type, 1);
  if (tokens_.accept("false")) return constant(bool_type, 0);
  if (tokens_.accept("$")) return named();
  if (tokens_.accept("@")) {
    const auto value = tokens_.expect_one<GridValue>(words::grid_values, "a grid value");
    tokens_.expect(".");
    return grid_query(value, tokens_.expect_one<int>(words::axes, "an axis"));
  }
  if (tokens_.accept("(")) {
    Expr inner = expr();
    tokens_.expect(")");
    return inner;
  }
  if (first.kind != TokenKind::Word && first.kind != TokenKind::QuotedName) {
    tokens_.fail_expecting("an expression");
  }
  if (tokens_.at("(", 1) || tokens_.at("::", 1)) return applied();
  const Var var = variable();
  return tokens_.at("[") ? load(var, exprs("[", "]"), first.location) : Expr(var);
}

Expr ExprParser::number(bool is_negative) {
  const Token& token = tokens_.take(TokenKind::Number, "a number");
  if (token.text.find_first_of(".e") == std::string::npos) {
    return integer_literal(token, is_negative);
  }
  return token.text.ends_with('f') ? float_literal<float>(token, Scalar::F32, is_negative)
                                   : float_literal<double>(token, Scalar::F64, is_negative);
}

bool ExprParser::at_non_finite() const {
  constexpr words::Table<4> names = {"inf", "inff", "nan", "nanf"};
  return tokens_.at("@") &&
         std::ranges::any_of(names, [&](auto name) { return tokens_.at(name, 1); });
}

Expr ExprParser::non_finite(bool is_negative) {
  tokens_.expect("@");
  const std::string name = tokens_.take_name();
  uint64_t fraction = name.starts_with("nan") ? words::usual_nan_fraction : 0;
  if (tokens_.accept("(")) {
    fraction = static_cast<uint64_t>(integer());
    tokens_.expect(")");
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto bits = std::bit_cast<uint64_t>(is_negative ? -infinity : infinity) | fraction;
  const bool is_double = name == "inf" || name == "nan";
  return float_constant({is_double ? Scalar::F64 : Scalar::F32}, std::bit_cast<double>(bits));
}

Expr ExprParser::named() {
  std::string name = tokens_.take_name();
  tokens_.expect("(");
  const Expr literal = prefix();
  const std::optional<int64_t> value = constant_value(literal);
  if (!value) fail_at(tokens_.peek().location, "a named constant must be an integer");
  tokens_.expect(")");
  return Expr({literal.type(), IntConst{*value, std::move(name)}});
}

Expr ExprParser::applied() {
  const SourceLocation& location = tokens_.peek().location;
  const auto operands = [&](size_t count) {
    std::vector<Expr> list = exprs("(", ")");
    if (list.size() != count) fail_at(location, "wrong number of operands");
    return list;
  };
  if (const auto scalar = tokens_.accept_one<Scalar>(words::scalars)) {
    return Expr({Type{*scalar}, Cast{operands(1)[0]}});
  }
  if (const auto op = tokens_.accept_one<BinaryOp>(words::binary_ops)) {
    const std::vector<Expr> sides = operands(2);
    return binary(*op, sides[0], sides[1]);
  }
  if (tokens_.accept("null")) {
    tokens_.expect("(");
    const Type pointer = type();
    tokens_.expect(")");
    return constant(pointer, 0);
  }
  std::string name = tokens_.take_name();
  std::vector<Type> types;
  std::vector<Expr> values;
  if (tokens_.accept("::")) {
    for (tokens_.expect("<"); !tokens_.accept(">"); tokens_.accept(",")) {
      if (tokens_.find(words::scalars) && !tokens_.at("(", 1)) {
        types.push_back(type());
      } else {
        values.push_back(infix(words::sum_level));
      }
    }
  }
  const std::vector<Expr> arguments = exprs("(", ")");
  const Type result = tokens_.accept("->") ? type() : words::default_call_type(arguments);
  Intrinsic known = intrinsic_spelled(name);
  // These two are also passed to a fold, by name alone.
  if (arguments.empty() && known == Intrinsic::Min) known = Intrinsic::MinOf;
  if (arguments.empty() && known == Intrinsic::Max) known = Intrinsic::MaxOf;
  return known == Intrinsic::Named ? call(result, std::move(name), arguments, values)
                                   : call(result, known, arguments, values, types);
}

}  // namespace heddle::ir

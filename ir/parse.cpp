#include "ir/parse.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "ir/intrinsics.h"
#include "ir/text_tokens.h"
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

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text) {}

  Program program() {
    Program result;
    while (tokens_.accept("caveat"))
      result.caveats.push_back(
          {tokens_.expect_one<CaveatKind>(words::caveats, "a caveat"), string()});
    tokens_.expect("func");
    result.host = function();
    while (tokens_.accept("kernel")) result.kernels.push_back(function());
    tokens_.take(TokenKind::End, "'kernel' or the end");
    return result;
  }

 private:
  using StmtKind = decltype(StmtNode::kind);

  std::string string() { return tokens_.take(TokenKind::String, "a string").text; }
  std::string optional_string() { return tokens_.peek().kind == TokenKind::String ? string() : ""; }
  Expr optional_expr(std::string_view keyword) { return tokens_.accept(keyword) ? expr() : Expr(); }
  std::vector<Expr> optional_list(std::string_view keyword) {
    return tokens_.accept(keyword) ? exprs("(", ")") : std::vector<Expr>();
  }
  Expr expr_after(std::string_view keyword) {
    tokens_.expect(keyword);
    return expr();
  }
  Var declared(std::string name, const Type& type) {
    return visible_.emplace_back(Var{std::move(name), type});
  }

  Var typed_name() {
    std::string name = tokens_.take_name();
    tokens_.expect(":");
    return declared(std::move(name), type());
  }

  Function function() {
    Function result{.location = tokens_.peek().location};
    result.name = tokens_.take_name();
    visible_ = tables_;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!result.parameters.empty()) tokens_.expect(",");
      Parameter parameter{typed_name()};
      parameter.is_restrict = tokens_.accept("restrict");
      parameter.spelling = optional_string();
      if (tokens_.accept("view")) parameter.view_of = optional_string();
      if (tokens_.accept("rows")) parameter.rows_of = optional_string();
      result.parameters.push_back(std::move(parameter));
    }
    if (tokens_.accept("threads")) result.threads = static_cast<int>(integer());
    if (tokens_.accept("resident")) result.resident_blocks = static_cast<int>(integer());
    result.template_parameters = optional_list("template");
    result.launch_bounds = optional_list("bounds");
    result.expected = optional_list("expect");
    while (tokens_.accept("table")) {
      std::string name = tokens_.take_name();
      tokens_.expect(":");
      tables_.push_back(declared(std::move(name), pointer_to(type().scalar, true)));
      result.tables.push_back({tables_.back(), exprs("[", "]")});
    }
    result.summary = optional_string();
    result.body = block();
    return result;
  }

  Block block() {
    const size_t outer = visible_.size();
    Block result;
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      result.push_back(statement());
      tokens_.accept(";");
    }
    visible_.resize(outer);
    return result;
  }

  Stmt statement() {
    const SourceLocation& location = tokens_.peek().location;
    return Stmt(StmtNode{statement_kind(), location});
  }

  StmtKind statement_kind() {
    if (tokens_.at("=", 1)) return Assign{variable(), expr_after("=")};
    if (tokens_.at("[", 1)) return Store{variable(), exprs("[", "]"), expr_after("=")};
    if (tokens_.accept("let")) return declare();
    if (const auto memory = tokens_.accept_one<Memory>(words::memories)) return allocate(*memory);
    if (tokens_.at("counting") || tokens_.find(words::bindings) || tokens_.at("for")) return loop();
    if (tokens_.accept("while")) return while_loop();
    if (at_branch()) return branch();
    if (const auto kind = tokens_.accept_one<ExitKind>(words::exits)) return Exit{*kind};
    if (tokens_.accept("eval")) return Evaluate{expr()};
    if (tokens_.accept("routine")) return routine();
    if (tokens_.accept("comment")) return Comment{string()};
    if (tokens_.accept("barrier")) return Barrier{};
    if (tokens_.accept("async_copy")) return AsyncCopy{expr(), expr_after(",")};
    if (tokens_.accept("async_commit")) return AsyncCommit{};
    if (tokens_.accept("async_wait")) return AsyncWait{expr()};
    if (tokens_.accept("reduce")) return reduce();
    if (tokens_.accept("dot")) return dot();
    if (tokens_.accept("kernel")) return kernel();
    if (tokens_.accept("launch")) return launch();
    tokens_.fail_expecting("a statement");
  }

  Routine routine() {
    const size_t outer = visible_.size();
    Routine it{tokens_.take_name()};
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!it.parameters.empty()) tokens_.expect(",");
      it.parameters.push_back(typed_name());
    }
    it.body = block();
    visible_.resize(outer);
    return it;
  }

  Declare declare() {
    std::string name = tokens_.take_name();
    const bool is_typed = tokens_.accept(":");
    const Type given = is_typed ? type() : void_type;
    const Expr value = is_typed ? optional_expr("=") : expr_after("=");
    return {declared(std::move(name), is_typed ? given : value.type()), value};
  }

  Allocate allocate(Memory memory) {
    std::string name = tokens_.take_name();
    tokens_.expect(":");
    const auto scalar = tokens_.expect_one<Scalar>(words::scalars, "a scalar type");
    std::vector<Expr> extents = exprs("[", "]");
    const Type type = memory == Memory::Scratch
                          ? pointer_to(scalar)
                          : array_of(scalar, static_cast<int>(extents.size()));
    return {declared(std::move(name), type), std::move(extents), memory};
  }

  template <typename Loop>
  void range(Loop& it) {
    tokens_.expect("for");
    std::string name = tokens_.take_name();
    it.begin = expr_after("in");
    it.end = expr_after("..");
    it.counter = declared(std::move(name), it.begin.type());
  }

  ForLoop loop() {
    ForLoop it{.counts_trips = tokens_.accept("counting")};
    it.binding = tokens_.accept_one<Binding>(words::bindings).value_or(Binding::Serial);
    range(it);
    it.step = optional_expr("step");
    it.body = block();
    visible_.pop_back();
    return it;
  }

  Reduce reduce() {
    Reduce it{tokens_.expect_one<ReduceOp>(words::reduce_ops, "a reduction"), exprs("(", ")")};
    tokens_.expect("with");
    it.values = exprs("(", ")");
    if (tokens_.accept("order")) it.order = expr();
    return it;
  }

  While while_loop() {
    const bool is_promised = tokens_.accept("promised");
    const bool is_remainder = tokens_.accept("remainder");
    While it{expr(), block(), {}, is_promised, is_remainder};
    if (tokens_.at("{", 1) && tokens_.accept("next")) it.next = block();
    return it;
  }

  bool at_branch() const { return tokens_.at("if", tokens_.find(words::roles) ? 1 : 0); }

  IfThenElse branch() {
    const auto role = tokens_.accept_one<BranchRole>(words::roles).value_or(BranchRole::Plain);
    tokens_.expect("if");
    IfThenElse it{expr(), block(), {}, role};
    if (tokens_.accept("else")) it.else_body = at_branch() ? Block{statement()} : block();
    return it;
  }

  Dot dot() {
    const size_t outer = visible_.size();
    Dot it{variable()};
    range(it);
    while (const auto side = tokens_.accept_one<DotSide>(words::dot_sides)) {
      std::string name = tokens_.take_name();
      const Expr cell = expr_after("=");
      it.operands.push_back({declared(std::move(name), cell.type()), cell, *side});
    }
    it.update = expr_after("{");
    tokens_.expect("}");
    visible_.resize(outer);
    return it;
  }

  Kernel kernel() {
    Kernel it{string(), optional_string()};
    if (tokens_.accept("root")) it.root = tokens_.expect_one<RootOperation>(words::roots, "a root");
    if (tokens_.accept("threads")) it.threads = static_cast<int>(integer());
    if (tokens_.accept("resident")) it.resident_blocks = static_cast<int>(integer());
    it.in_place = optional_list("in_place");
    it.is_last_resort = tokens_.accept("last_resort");
    it.is_cooperative = tokens_.accept("cooperative");
    it.grid = optional_expr("grid");
    it.block = optional_expr("block");
    it.body = block();
    return it;
  }

  Launch launch() {
    Launch it{tokens_.take_name()};
    it.arguments = exprs("(", ")");
    it.is_last_resort = tokens_.accept("last_resort");
    it.is_cooperative = tokens_.accept("cooperative");
    it.grid = expr_after("grid");
    it.block = expr_after("block");
    return it;
  }

  Type type() {
    const auto scalar = [&] { return tokens_.expect_one<Scalar>(words::scalars, "a type"); };
    if (tokens_.accept("record"))
      return record_named(tokens_.take(TokenKind::String, "a name").text);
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

  Var variable() {
    const SourceLocation& location = tokens_.peek().location;
    const std::string name = tokens_.take_name();
    const auto found = std::find(visible_.rbegin(), visible_.rend(), Var{name});
    if (found == visible_.rend()) fail_at(location, "'" + name + "' is not declared");
    return *found;
  }

  int64_t integer() {
    int64_t value = 0;
    const Token& token = tokens_.take(TokenKind::Number, "an integer");
    if (!read_number(token, value).empty()) fail_at(token.location, "expected a plain integer");
    return value;
  }

  std::vector<Expr> exprs(std::string_view open, std::string_view close) {
    std::vector<Expr> list;
    tokens_.expect(open);
    while (!tokens_.accept(close)) {
      if (!list.empty()) tokens_.expect(",");
      list.push_back(expr());
    }
    return list;
  }

  Expr expr() {
    Expr condition = infix(words::select_level + 1);
    if (!tokens_.accept("?")) return condition;
    Expr if_true = expr();
    tokens_.expect(":");
    return select(std::move(condition), std::move(if_true), expr());
  }

  Expr infix(int least_level) {
    Expr left = prefix();
    while (const std::optional<size_t> op = tokens_.find(words::binary_ops)) {
      const int level = words::binary_levels.at(*op);
      if (level < least_level || level == words::atom_level) break;
      tokens_.take(TokenKind::Symbol, "an operator");
      left = binary(static_cast<BinaryOp>(*op), left, infix(level + 1));
    }
    return left;
  }

  Expr prefix() {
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

  Expr atom() {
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

  Expr number(bool is_negative) {
    const Token& token = tokens_.take(TokenKind::Number, "a number");
    if (token.text.find_first_of(".e") == std::string::npos) {
      return integer_literal(token, is_negative);
    }
    return token.text.ends_with('f') ? float_literal<float>(token, Scalar::F32, is_negative)
                                     : float_literal<double>(token, Scalar::F64, is_negative);
  }

  bool at_non_finite() const {
    constexpr words::Table<4> names = {"inf", "inff", "nan", "nanf"};
    return tokens_.at("@") &&
           std::ranges::any_of(names, [&](auto name) { return tokens_.at(name, 1); });
  }

  Expr non_finite(bool is_negative) {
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

  Expr named() {
    std::string name = tokens_.take_name();
    tokens_.expect("(");
    const Expr literal = prefix();
    const std::optional<int64_t> value = constant_value(literal);
    if (!value) fail_at(tokens_.peek().location, "a named constant must be an integer");
    tokens_.expect(")");
    return Expr({literal.type(), IntConst{*value, std::move(name)}});
  }

  Expr applied() {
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

  Tokens tokens_;
  std::vector<Var> visible_, tables_;
};

}  // namespace

Program parse_program(std::string_view text) { return Parser(text).program(); }

}  // namespace heddle::ir

#include "ir/parse.h"

#include <string>
#include <utility>
#include <vector>

#include "ir/parse_expr.h"
#include "ir/text_tokens.h"
#include "ir/text_words.h"

namespace heddle::ir {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text), read_(tokens_, visible_) {}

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
  Expr optional_expr(std::string_view keyword) {
    return tokens_.accept(keyword) ? read_.expr() : Expr();
  }
  std::vector<Expr> optional_list(std::string_view keyword) {
    return tokens_.accept(keyword) ? read_.exprs("(", ")") : std::vector<Expr>();
  }
  Expr expr_after(std::string_view keyword) {
    tokens_.expect(keyword);
    return read_.expr();
  }
  Var declared(std::string name, const Type& type) {
    return visible_.emplace_back(Var{std::move(name), type});
  }

  Function function() {
    Function result{.location = tokens_.peek().location};
    result.name = tokens_.take_name();
    visible_ = tables_;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!result.parameters.empty()) tokens_.expect(",");
      std::string name = tokens_.take_name();
      tokens_.expect(":");
      Parameter parameter{declared(std::move(name), read_.type())};
      parameter.is_restrict = tokens_.accept("restrict");
      parameter.spelling = optional_string();
      if (tokens_.accept("view")) parameter.view_of = optional_string();
      result.parameters.push_back(std::move(parameter));
    }
    if (tokens_.accept("threads")) result.threads = static_cast<int>(read_.integer());
    if (tokens_.accept("resident")) result.resident_blocks = static_cast<int>(read_.integer());
    result.template_parameters = optional_list("template");
    result.launch_bounds = optional_list("bounds");
    result.expected = optional_list("expect");
    while (tokens_.accept("table")) {
      std::string name = tokens_.take_name();
      tokens_.expect(":");
      tables_.push_back(declared(std::move(name), pointer_to(read_.type().scalar, true)));
      result.tables.push_back({tables_.back(), read_.exprs("[", "]")});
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
    if (tokens_.at("=", 1)) return Assign{read_.variable(), expr_after("=")};
    if (tokens_.at("[", 1)) return Store{read_.variable(), read_.exprs("[", "]"), expr_after("=")};
    if (tokens_.accept("let")) return declare();
    if (const auto memory = tokens_.accept_one<Memory>(words::memories)) return allocate(*memory);
    if (tokens_.at("counting") || tokens_.find(words::bindings) || tokens_.at("for")) return loop();
    if (tokens_.accept("while")) return while_loop();
    if (at_branch()) return branch();
    if (const auto kind = tokens_.accept_one<ExitKind>(words::exits)) return Exit{*kind};
    if (tokens_.accept("eval")) return Evaluate{read_.expr()};
    if (tokens_.accept("routine")) return routine();
    if (tokens_.accept("comment")) return Comment{string()};
    if (tokens_.accept("barrier")) return Barrier{};
    if (tokens_.accept("async_copy")) return AsyncCopy{read_.expr(), expr_after(",")};
    if (tokens_.accept("async_commit")) return AsyncCommit{};
    if (tokens_.accept("async_wait")) return AsyncWait{read_.expr()};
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
      std::string name = tokens_.take_name();
      tokens_.expect(":");
      it.parameters.push_back(declared(std::move(name), read_.type()));
    }
    it.body = block();
    visible_.resize(outer);
    return it;
  }

  Declare declare() {
    std::string name = tokens_.take_name();
    const bool is_typed = tokens_.accept(":");
    const Type type = is_typed ? read_.type() : void_type;
    const Expr value = is_typed ? optional_expr("=") : expr_after("=");
    return {declared(std::move(name), is_typed ? type : value.type()), value};
  }

  Allocate allocate(Memory memory) {
    std::string name = tokens_.take_name();
    tokens_.expect(":");
    const auto scalar = tokens_.expect_one<Scalar>(words::scalars, "a scalar type");
    std::vector<Expr> extents = read_.exprs("[", "]");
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
    Reduce it{tokens_.expect_one<ReduceOp>(words::reduce_ops, "a reduction"),
              read_.exprs("(", ")")};
    tokens_.expect("with");
    it.values = read_.exprs("(", ")");
    if (tokens_.accept("order")) it.order = read_.expr();
    return it;
  }

  While while_loop() {
    const bool is_promised = tokens_.accept("promised");
    While it{read_.expr(), block(), {}, is_promised};
    if (tokens_.at("{", 1) && tokens_.accept("next")) it.next = block();
    return it;
  }

  bool at_branch() const { return tokens_.at("if", tokens_.find(words::roles) ? 1 : 0); }

  IfThenElse branch() {
    const auto role = tokens_.accept_one<BranchRole>(words::roles).value_or(BranchRole::Plain);
    tokens_.expect("if");
    IfThenElse it{read_.expr(), block(), {}, role};
    if (tokens_.accept("else")) it.else_body = at_branch() ? Block{statement()} : block();
    return it;
  }

  Dot dot() {
    const size_t outer = visible_.size();
    Dot it{read_.variable()};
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
    if (tokens_.accept("threads")) it.threads = static_cast<int>(read_.integer());
    if (tokens_.accept("resident")) it.resident_blocks = static_cast<int>(read_.integer());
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
    it.arguments = read_.exprs("(", ")");
    it.is_last_resort = tokens_.accept("last_resort");
    it.is_cooperative = tokens_.accept("cooperative");
    it.grid = expr_after("grid");
    it.block = expr_after("block");
    return it;
  }

  Tokens tokens_;
  std::vector<Var> visible_, tables_;
  ExprParser read_;
};

}  // namespace

Program parse_program(std::string_view text) { return Parser(text).program(); }

}  // namespace heddle::ir

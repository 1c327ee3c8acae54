// Control flow: branches, loops, switches, jumps and inlined calls.
#include <clang/AST/Stmt.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/forward_jumps.h"
#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

constexpr int most_inlined_calls = 2000;

// Whether the body of a loop holds a Continue of that loop.
bool continues(const ir::Block& body) {
  return std::ranges::any_of(body, [](const ir::Stmt& stmt) {
    if (const auto* exit = stmt.as<ir::Exit>()) return exit->kind == ir::ExitKind::Continue;
    const auto* branch = stmt.as<ir::IfThenElse>();
    return branch != nullptr && (continues(branch->then_body) || continues(branch->else_body));
  });
}

bool ends_in_exit(const ir::Block& block) {
  return !block.empty() && block.back().as<ir::Exit>() != nullptr;
}

ir::IfThenElse break_unless(const ir::Expr& condition, const ir::SourceLocation& location) {
  return {logical_not(condition), {ir::make(ir::Exit{ir::ExitKind::Break}, location)}, {}};
}

// A switch's body as one list, in which each label stands before its statement.
std::vector<const clang::Stmt*> labels_and_statements(const clang::Stmt* body) {
  std::vector<const clang::Stmt*> list;
  const auto add = [&](const clang::Stmt* stmt) {
    list.push_back(stmt);
    while (const auto* label = dyn_cast<clang::SwitchCase>(list.back())) {
      list.push_back(label->getSubStmt());
    }
  };
  if (const auto* compound = dyn_cast<clang::CompoundStmt>(body)) {
    std::ranges::for_each(compound->body(), add);
  } else {
    add(body);
  }
  return list;
}

// The value of an inlined body that only names scalars and then sets `result`. As an expression, it
// can stand in a loop's bound.
std::optional<ir::Expr> as_expression(const ir::Block& body, const ir::Var& result) {
  const auto* last = body.empty() ? nullptr : body.back().as<ir::Assign>();
  if (last == nullptr || last->var != result) return std::nullopt;
  ir::Substitution values;
  for (size_t i = 0; i + 1 < body.size(); ++i) {
    const auto* declare = body[i].as<ir::Declare>();
    if (declare == nullptr || !declare->value || !declare->var.type.is_value()) return std::nullopt;
    values[declare->var.name] = ir::substitute(declare->value, values);
  }
  constexpr int most_nodes = 64;  // Each use of a name repeats its value.
  int nodes = 0;
  ir::Expr value = ir::substitute(last->value, values);
  ir::visit_exprs(value, [&](const ir::Expr& /*node*/) { ++nodes; });
  return nodes <= most_nodes ? std::optional(value) : std::nullopt;
}

}  // namespace

void Translator::statement(const clang::Stmt* stmt) {
  if (stmt == nullptr) return;
  const Where where = stmt->getBeginLoc();
  builder_.move_to(locate_(where));
  if (const auto* expr = dyn_cast<clang::Expr>(stmt)) {
    discard(expr);
    return;
  }
  switch (stmt->getStmtClass()) {
    case clang::Stmt::NullStmtClass: return;
    case clang::Stmt::CompoundStmtClass:
    case clang::Stmt::LabelStmtClass:
    case clang::Stmt::AttributedStmtClass:
      for (const clang::Stmt* child : stmt->children()) statement(child);
      return;
    case clang::Stmt::DeclStmtClass:
      for (const clang::Decl* decl : cast<clang::DeclStmt>(stmt)->decls()) declare(*decl);
      return;
    case clang::Stmt::IfStmtClass: branch(*cast<clang::IfStmt>(stmt)); return;
    case clang::Stmt::ForStmtClass: {
      const auto& header = *cast<clang::ForStmt>(stmt);
      statement(header.getInit());
      builder_.move_to(locate_(where));
      loop(header.getConditionVariableDeclStmt(), header.getCond(), *header.getBody(),
           header.getInc());
      return;
    }
    case clang::Stmt::WhileStmtClass: {
      const auto& header = *cast<clang::WhileStmt>(stmt);
      loop(header.getConditionVariableDeclStmt(), header.getCond(), *header.getBody(), nullptr);
      return;
    }
    case clang::Stmt::DoStmtClass: do_loop(*cast<clang::DoStmt>(stmt)); return;
    case clang::Stmt::SwitchStmtClass: switch_statement(*cast<clang::SwitchStmt>(stmt)); return;
    case clang::Stmt::BreakStmtClass: jump(jumps_.on_break, where); return;
    case clang::Stmt::ContinueStmtClass: jump(jumps_.on_continue, where); return;
    case clang::Stmt::ReturnStmtClass: return_statement(*cast<clang::ReturnStmt>(stmt)); return;
    case clang::Stmt::GotoStmtClass:
    case clang::Stmt::IndirectGotoStmtClass:
      refuse(where, "'goto' is not supported", "use break, continue or return");
    case clang::Stmt::GCCAsmStmtClass:
      refuse(where, "inline assembly has no meaning on the device", "write the operation in C");
    case clang::Stmt::CXXForRangeStmtClass:
      refuse(where, "a range-based 'for' is not supported", "loop over an index");
    default:
      refuse(where, fmt::format("this statement ({}) is not supported", stmt->getStmtClassName()));
  }
}

ir::Block Translator::block_of(const clang::Stmt* stmt) {
  return builder_.nested([&] { statement(stmt); });
}

void Translator::branch(const clang::IfStmt& stmt) {
  if (stmt.isConsteval()) refuse(stmt.getBeginLoc(), "'if consteval' is not supported");
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const ir::Expr test = condition(stmt.getCond());
  builder_.add(ir::IfThenElse{test, block_of(stmt.getThen()), block_of(stmt.getElse())});
}

void Translator::loop(const clang::Stmt* variable, const clang::Expr* test, const clang::Stmt& body,
                      const clang::Expr* increment) {
  ir::Expr goes_on = ir::constant(ir::bool_type, 1);
  ir::Block head = builder_.nested([&] {
    statement(variable);
    if (test != nullptr) goes_on = condition(test);
  });
  if (!head.empty()) {
    if (variable != nullptr && increment != nullptr) {
      refuse(variable->getBeginLoc(), "the condition of a 'for' cannot declare a variable");
    }
    head.push_back(ir::make(break_unless(goes_on, builder_.location()), builder_.location()));
    goes_on = ir::constant(ir::bool_type, 1);
  }
  const ir::Block tail = block_of(increment);
  add_loop(goes_on, head, loop_body(body), tail);
}

void Translator::do_loop(const clang::DoStmt& stmt) {
  const ir::Block body = loop_body(*stmt.getBody());
  ir::Expr goes_on;
  const ir::Block tail = builder_.nested([&] {
    goes_on = condition(stmt.getCond());
    builder_.add(break_unless(goes_on, builder_.location()));
  });
  // `do { .. } while (0)`, which wraps a macro's statements.
  if (tail.size() == 1 && ir::constant_value(goes_on) == 0 && !ir::exits_early(body)) {
    builder_.add_all(body);
  } else {
    add_loop(ir::constant(ir::bool_type, 1), {}, body, tail);
  }
}

ir::Block Translator::loop_body(const clang::Stmt& body) {
  const Jumps outer = jumps_;
  jumps_.on_break = ir::make(ir::Exit{ir::ExitKind::Break});
  jumps_.on_continue = ir::make(ir::Exit{ir::ExitKind::Continue});
  ir::Block block = block_of(&body);
  jumps_ = outer;
  return block;
}

// Adds a loop that tests `condition`, then runs `head`, `body` and, also after a Continue, `tail`.
void Translator::add_loop(ir::Expr condition, const ir::Block& head, const ir::Block& body,
                          const ir::Block& tail) {
  ir::While loop{std::move(condition), head, {}};
  ir::append(loop.body, body);
  if (std::ranges::all_of(tail, [](const ir::Stmt& s) { return s.as<ir::Assign>() != nullptr; })) {
    loop.next = tail;
  } else if (!continues(body)) {
    if (!ends_in_exit(body)) ir::append(loop.body, tail);
  } else {
    // Each round but the first starts with the tail of the one before.
    const ir::Var started = builder_.fresh("started", ir::bool_type);
    const ir::Expr yes = ir::constant(ir::bool_type, 1);
    builder_.add(ir::Declare{started, logical_not(yes)});
    loop.body = builder_.nested([&] {
      builder_.add(ir::IfThenElse{started, tail, {}});
      builder_.add(ir::Assign{started, yes});
      if (loop.condition != yes) builder_.add(break_unless(loop.condition, builder_.location()));
      builder_.add_all(loop.body);
    });
    loop.condition = yes;
  }
  builder_.add(std::move(loop));
}

// A chain of conditions, each with its own copy of the code that it falls through to.
void Translator::switch_statement(const clang::SwitchStmt& stmt) {
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const ir::Expr selector = builder_.snapshot(promote(value(stmt.getCond())), "selector");
  const std::vector<const clang::Stmt*> list = labels_and_statements(stmt.getBody());
  for (const clang::SwitchCase* label = stmt.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase()) {
    if (std::ranges::find(list, label) != list.end()) continue;
    refuse(label->getBeginLoc(), "a label inside another statement is not supported");
  }

  std::vector<ir::IfThenElse> arms;
  ir::Block chain;
  ir::Expr test;
  for (size_t i = 0; i < list.size(); ++i) {
    if (isa<clang::DeclStmt>(list[i])) {
      refuse(list[i]->getBeginLoc(), "a later label could jump past this declaration",
             "put the statements of the case in braces");
    }
    if (isa<clang::DefaultStmt>(list[i])) chain = switch_arm(llvm::ArrayRef(list).drop_front(i));
    const auto* label = dyn_cast<clang::CaseStmt>(list[i]);
    if (label == nullptr) continue;
    const ir::Expr match = matches(*label, selector);
    test = test ? ir::binary(ir::BinaryOp::Or, test, match) : match;
    if (isa<clang::CaseStmt>(list[i + 1])) continue;
    arms.push_back({std::exchange(test, {}), switch_arm(llvm::ArrayRef(list).drop_front(i)), {}});
  }
  for (ir::IfThenElse& arm : llvm::reverse(arms)) {
    arm.else_body = std::move(chain);
    chain = {ir::make(std::move(arm), builder_.location())};
  }
  builder_.add_all(chain);
}

ir::Block Translator::switch_arm(llvm::ArrayRef<const clang::Stmt*> from_label) {
  const Scope scope = scope_;
  const Jumps jumps = jumps_;
  const ir::Var is_done = builder_.fresh("case_done", ir::bool_type);
  jumps_.on_break = jump_through(is_done);
  const ir::Block arm = builder_.nested([&] {
    for (const clang::Stmt* stmt : from_label) {
      if (!isa<clang::SwitchCase>(stmt)) statement(stmt);
      if (isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt>(stmt)) break;
    }
  });
  scope_ = scope;
  jumps_ = jumps;
  return resolve_jumps(arm, is_done);
}

ir::Expr Translator::matches(const clang::CaseStmt& label, const ir::Expr& selector) const {
  const ir::Expr first = folded(*label.getLHS());
  if (label.getRHS() == nullptr) return arithmetic(ir::BinaryOp::Equal, selector, first);
  return ir::all_of({arithmetic(ir::BinaryOp::GreaterEqual, selector, first),
                     arithmetic(ir::BinaryOp::LessEqual, selector, folded(*label.getRHS()))});
}

void Translator::jump(const std::optional<ir::Stmt>& target, Where where) {
  if (!target) refuse(where, "a jump out of an expression is not supported");
  builder_.add_all({ir::Stmt({target->node().kind, locate_(where)})});
}

void Translator::return_statement(const clang::ReturnStmt& stmt) {
  const clang::Expr* returned = stmt.getRetValue();
  if (const std::optional<Place> result = jumps_.result; result && returned != nullptr) {
    write({result->var, result->subscript, returned->getExprLoc()}, value(returned));
  } else if (returned != nullptr) {
    discard(returned);
  }
  jump(jumps_.on_return, stmt.getBeginLoc());
}

ir::Expr Translator::statement_expression(const clang::StmtExpr& expr) {
  const Jumps outer = std::exchange(jumps_, {});
  const clang::Stmt* last =
      expr.getType()->isVoidType() ? nullptr : expr.getSubStmt()->getStmtExprResult();
  ir::Expr result;
  for (const clang::Stmt* stmt : expr.getSubStmt()->body()) {
    if (stmt == last) {
      result = value(cast<clang::ValueStmt>(stmt)->getExprStmt());
    } else {
      statement(stmt);
    }
  }
  jumps_ = outer;
  return result;
}

// Gives nothing for a void function.
ir::Expr Translator::inline_call(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  const Where where = call.getExprLoc();
  const std::string name = callee.getNameAsString();
  if (std::ranges::find(open_functions_, &callee) != open_functions_.end()) {
    refuse(where, fmt::format("the call to '{}' is recursive", name), "rewrite it as a loop");
  }
  if (callee.isVariadic() || call.getNumArgs() != callee.getNumParams()) {
    refuse(where, fmt::format("'{}' must take exactly the arguments that it is given", name));
  }
  if (++inlined_calls_ > most_inlined_calls) {
    refuse(where, fmt::format("more than {} calls would have to be inlined", most_inlined_calls));
  }
  const std::vector<ir::Expr> arguments = values_in_order({call.arg_begin(), call.arg_end()});
  std::optional<Place> result;
  if (!callee.getReturnType()->isVoidType()) {
    result = {builder_.fresh(name + "_result", type_of(callee.getReturnType(), where)), {}, where};
  }

  const ir::Var has_returned = builder_.fresh(name + "_returned", ir::bool_type);
  const Scope scope = scope_;
  const Jumps jumps =
      std::exchange(jumps_, {.on_return = jump_through(has_returned), .result = result});
  open_functions_.push_back(&callee);
  open_calls_.push_back({locate_(where), fmt::format("in this call to '{}'", name)});
  ir::Block body = builder_.nested([&] {
    for (unsigned i = 0; i < callee.getNumParams(); ++i) {
      define(*callee.getParamDecl(i), arguments[i], callee.getParamDecl(i)->getLocation());
    }
    fix_parameter_extents(callee);
    statement(callee.getBody());
  });
  open_calls_.pop_back();
  open_functions_.pop_back();
  jumps_ = jumps;
  scope_ = scope;

  body = resolve_jumps(body, has_returned);
  if (result) {
    if (const auto expression = as_expression(body, result->var)) return *expression;
    builder_.add(ir::Declare{result->var, {}});
  }
  builder_.add_all(body);
  return result ? result->var : ir::Expr();
}

}  // namespace heddle::frontend

// Control flow: branches, loops, switches and jumps.
#include <clang/AST/DeclCXX.h>
#include <clang/AST/StmtCXX.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/flow/endings.h"
#include "generator/frontend/semantics/forward_jumps.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/checks.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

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

bool mentions(const clang::Stmt* stmt, const clang::Decl* declaration) {
  if (stmt == nullptr) return false;
  if (const auto* jump = dyn_cast<clang::GotoStmt>(stmt)) return jump->getLabel() == declaration;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(stmt)) return name->getDecl() == declaration;
  return llvm::any_of(stmt->children(),
                      [&](const clang::Stmt* child) { return mentions(child, declaration); });
}

// Where the stretch starts that holds each goto to list[end], and each to a label in that stretch.
size_t first_goto(llvm::ArrayRef<const clang::Stmt*> list, size_t end) {
  size_t first = end;
  for (size_t at = end + 1; at-- > first;) {
    const auto* label = dyn_cast<clang::LabelStmt>(list[at]);
    for (size_t i = 0; label != nullptr && i < first; ++i) {
      if (mentions(list[i], label->getDecl())) first = i;
    }
  }
  return first;
}

}  // namespace

void Translator::statement(const clang::Stmt* stmt) {
  if (stmt == nullptr || stmt == left_out_) return;
  const llvm::ArrayRef<const Construct*> constructs = directives_.governing(stmt);
  if (constructs.empty()) return plain_statement(stmt);
  builder_.move_to(locate_(stmt->getBeginLoc()));
  governed(*stmt, constructs);
}

void Translator::plain_statement(const clang::Stmt* stmt) {
  const Where where = stmt->getBeginLoc();
  builder_.move_to(locate_(where));
  if (!isa<clang::CompoundStmt, clang::NullStmt>(stmt)) {
    tally_.statements = one_more(tally_.statements, limits::statements, where);
  }
  if (const auto* expr = dyn_cast<clang::Expr>(stmt)) {
    discard(expr);
    return;
  }
  switch (stmt->getStmtClass()) {
    case clang::Stmt::NullStmtClass: return;
    case clang::Stmt::CompoundStmtClass: {
      const auto& compound = *cast<clang::CompoundStmt>(stmt);
      statements({compound.body_begin(), compound.body_end()});
      return;
    }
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
      loop(header, header.getConditionVariableDeclStmt(), header.getCond(), {header.getBody()},
           header.getInc());
      return;
    }
    case clang::Stmt::WhileStmtClass: {
      const auto& header = *cast<clang::WhileStmt>(stmt);
      loop(header, header.getConditionVariableDeclStmt(), header.getCond(), {header.getBody()},
           nullptr);
      return;
    }
    case clang::Stmt::DoStmtClass: do_loop(*cast<clang::DoStmt>(stmt)); return;
    case clang::Stmt::SwitchStmtClass: switch_statement(*cast<clang::SwitchStmt>(stmt)); return;
    case clang::Stmt::BreakStmtClass: jump(jumps_.on_break, where); return;
    case clang::Stmt::ContinueStmtClass: jump(jumps_.on_continue, where); return;
    case clang::Stmt::ReturnStmtClass: return_statement(*cast<clang::ReturnStmt>(stmt)); return;
    case clang::Stmt::GotoStmtClass: {
      const auto target = jumps_.on_goto.find(cast<clang::GotoStmt>(stmt)->getLabel());
      if (target == jumps_.on_goto.end()) {
        refuse("unsupported-jump", where,
               "a 'goto' can only go forward, to a label in a translated block around it",
               "use a loop, break, continue or return");
      }
      jump(target->second, where);
      return;
    }
    case clang::Stmt::GCCAsmStmtClass:
      refuse("host-only-code", where, "inline assembly has no meaning on the device",
             "write the operation in C");
    case clang::Stmt::CXXForRangeStmtClass: range_loop(*cast<clang::CXXForRangeStmt>(stmt)); return;
    default:
      refuse("unsupported-construct", where,
             fmt::format("this statement ({}) is not supported", stmt->getStmtClassName()));
  }
}

void Translator::statements(Statements list) {
  for (size_t end = list.size(); end-- > 0;) {
    const size_t first = first_goto(list, end);
    if (first == end) continue;
    for (const clang::Stmt* stmt : list.slice(first, end - first)) {
      const auto is_used_later = [&](const clang::Decl* declaration) {
        return isa<clang::DecompositionDecl>(declaration) ||
               llvm::any_of(list.drop_front(end),
                            [&](const clang::Stmt* later) { return mentions(later, declaration); });
      };
      const auto* declarations = dyn_cast<clang::DeclStmt>(stmt);
      if (declarations != nullptr && llvm::any_of(declarations->decls(), is_used_later)) {
        refuse("unsupported-jump", stmt->getBeginLoc(), "a 'goto' jumps past this declaration",
               "declare the variable before the first goto");
      }
    }
    statements(list.take_front(first));
    statements_up_to(*cast<clang::LabelStmt>(list[end]), list.slice(first, end - first));
    list = list.drop_front(end);
    break;
  }
  const std::optional<size_t> ending = ending_in(list);
  for (const clang::Stmt* stmt : list.take_front(ending.value_or(list.size()))) statement(stmt);
  if (ending) fail(list.drop_front(*ending));
}

// What the statements print or change is left to the host, if it runs the original code.
void Translator::fail(Statements last_words) {
  for (const clang::Stmt* stmt : last_words) {
    reaches(*stmt, [&](const clang::Stmt& it) {
      const auto* call = dyn_cast<clang::CallExpr>(&it);
      const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      if (callee == nullptr || callee->hasBody() || callee->getIdentifier() == nullptr)
        return false;
      const bool only_reports = (callee->isVariadic() || callee->getBuiltinID() == 0) &&
                                !context_.getSourceManager().isInSystemHeader(call->getExprLoc());
      if (callee->isNoReturn() || only_reports) last_calls_.insert(callee->getCanonicalDecl());
      return false;
    });
  }
  builder_.add_all({ir::failure(locate_(last_words.front()->getBeginLoc()))});
}

void Translator::statements_up_to(const clang::LabelStmt& label, Statements list) {
  const ir::Var has_jumped = builder_.fresh("to_" + name_of(*label.getDecl()), ir::bool_type);
  jumps_.on_goto.emplace(label.getDecl(), jump_through(has_jumped));
  const ir::Block skipped = builder_.nested([&] { statements(list); });
  jumps_.on_goto.erase(label.getDecl());
  builder_.add_all(resolve_jumps(skipped, has_jumped));
}

ir::Block Translator::block_of(const clang::Stmt* stmt) {
  return builder_.nested([&] { statement(stmt); });
}

ir::Block Translator::body_of(const clang::Stmt* stmt) {
  const Level level = deeper(tally_.statement_depth, limits::statement_depth, {});
  return block_of(stmt);
}

void Translator::branch(const clang::IfStmt& stmt) {
  if (stmt.isConsteval()) {
    statement(is_constant_evaluated_ != stmt.isNegatedConsteval() ? stmt.getThen()
                                                                  : stmt.getElse());
    return;
  }
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const ir::Expr test = stmt.isConstexpr() ? folded(*stmt.getCond()) : condition(stmt.getCond());
  if (const auto known = ir::evaluate(test)) {
    statement(*known != 0 ? stmt.getThen() : stmt.getElse());
    return;
  }
  // As its writer sees it, an `else if` goes no deeper.
  const clang::Stmt* otherwise = stmt.getElse();
  const bool is_chain = llvm::isa_and_nonnull<clang::IfStmt>(otherwise);
  builder_.add(ir::IfThenElse{test, body_of(stmt.getThen()),
                              is_chain ? block_of(otherwise) : body_of(otherwise)});
}

void Translator::loop(const clang::Stmt& source, const clang::Stmt* variable,
                      const clang::Expr* test, Statements body, const clang::Expr* increment) {
  ir::Expr goes_on = ir::constant(ir::bool_type, 1);
  ir::Block head = builder_.nested([&] {
    statement(variable);
    if (test != nullptr) goes_on = condition(test);
  });
  const ir::Block middle = loop_body(body);
  const ir::Block tail = block_of(increment);
  const auto may_differ = [&](const ir::IfThenElse& check) {
    return may_change(middle, check.condition) || may_change(tail, check.condition);
  };
  // Checks that pass the first time always do, as in `i < shape.extent(0)`.
  if (std::ranges::all_of(head, is_check) && !ir::contains_stmt<ir::IfThenElse>(head, may_differ))
    builder_.add_all(std::exchange(head, {}));
  if (!head.empty()) {
    if (variable != nullptr && increment != nullptr) {
      refuse("unsupported-construct", variable->getBeginLoc(),
             "the condition of a 'for' cannot declare a variable");
    }
    head.push_back(ir::make(break_unless(goes_on, builder_.location()), builder_.location()));
    goes_on = ir::constant(ir::bool_type, 1);
  }
  add_loop(source, goes_on, head, middle, tail);
}

void Translator::do_loop(const clang::DoStmt& stmt) {
  const ir::Block body = loop_body({stmt.getBody()});
  ir::Expr goes_on;
  const ir::Block tail = builder_.nested([&] {
    goes_on = condition(stmt.getCond());
    builder_.add(break_unless(goes_on, builder_.location()));
  });
  // `do { .. } while (0)`, which wraps a macro's statements.
  if (tail.size() == 1 && ir::constant_value(goes_on) == 0 && !ir::exits_early(body)) {
    builder_.add_all(body);
  } else {
    add_loop(stmt, ir::constant(ir::bool_type, 1), {}, body, tail);
  }
}

void Translator::range_loop(const clang::CXXForRangeStmt& stmt) {
  const Where where = stmt.getBeginLoc();
  statement(stmt.getInit());
  statement(stmt.getRangeStmt());
  builder_.move_to(locate_(where));
  const Place range =
      named_place(*cast<clang::VarDecl>(stmt.getRangeStmt()->getSingleDecl()), where);
  const std::vector<const clang::Stmt*> body{stmt.getLoopVarStmt(), stmt.getBody()};
  if (!range.type->isArrayType() && library_kind(range.type) == Library::None) {
    statement(stmt.getBeginStmt());
    statement(stmt.getEndStmt());
    builder_.move_to(locate_(where));
    loop(stmt, nullptr, stmt.getCond(), body, stmt.getInc());
    return;
  }
  const auto& iterator = *cast<clang::VarDecl>(stmt.getBeginStmt()->getSingleDecl());
  const Place first = pinned(first_of(range), "first");
  counted_loop(
      length_of(range),
      [&](const ir::Expr& index) {
        scope_.variables[&iterator] =
            new_object(Fixed{address_of(nth(first, index))}, plain(iterator.getType()), where);
        builder_.add_all(loop_body(body));
      },
      &stmt);
}

// `count` is evaluated once.
void Translator::counted_loop(const ir::Expr& count,
                              const std::function<void(const ir::Expr&)>& build,
                              const clang::Stmt* source) {
  const ir::Var index = builder_.fresh("index", ir::index_type);
  ir::Block body = builder_.nested([&] { build(index); });
  const ir::Expr end = may_change(body, count) ? builder_.snapshot(count, "count") : count;
  builder_.add(ir::Declare{index, ir::constant(ir::index_type, 0)});
  builder_.add(ir::While{ir::less(index, end),
                         std::move(body),
                         {ir::make(ir::Assign{index, ir::Expr(index) + 1}, builder_.location())},
                         source != nullptr && is_promised(*source)});
}

ir::Block Translator::loop_body(Statements body) {
  const Level loops = deeper(tally_.loop_depth, limits::loop_depth, {});
  const Level level = deeper(tally_.statement_depth, limits::statement_depth, {});
  const Jumps outer = jumps_;
  jumps_.on_break = ir::make(ir::Exit{ir::ExitKind::Break});
  jumps_.on_continue = ir::make(ir::Exit{ir::ExitKind::Continue});
  ir::Block block = builder_.nested([&] { statements(body); });
  jumps_ = outer;
  return block;
}

// Adds a loop that tests `condition`, then runs `head`, `body` and, also after a Continue, `tail`.
void Translator::add_loop(const clang::Stmt& source, ir::Expr condition, const ir::Block& head,
                          const ir::Block& body, const ir::Block& tail) {
  ir::While loop{std::move(condition), head, {}, is_promised(source)};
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
    refuse("unsupported-jump", label->getBeginLoc(),
           "a label inside another statement is not supported");
  }

  std::vector<ir::IfThenElse> arms;
  ir::Block chain;
  ir::Expr test;
  for (size_t i = 0; i < list.size(); ++i) {
    if (isa<clang::DeclStmt>(list[i])) {
      refuse("unsupported-jump", list[i]->getBeginLoc(),
             "a later label could jump past this declaration",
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

ir::Block Translator::switch_arm(Statements from_label) {
  const Level level = deeper(tally_.statement_depth, limits::statement_depth, {});
  const Scope scope = scope_;
  const Jumps jumps = jumps_;
  const ir::Var is_done = builder_.fresh("case_done", ir::bool_type);
  jumps_.on_break = jump_through(is_done);
  std::vector<const clang::Stmt*> list;
  for (const clang::Stmt* stmt : from_label) {
    if (!isa<clang::SwitchCase>(stmt)) list.push_back(stmt);
    if (isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt>(stmt)) break;
  }
  const ir::Block arm = builder_.nested([&] { statements(list); });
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
  if (!target) {
    refuse("unsupported-jump", where, "a jump out of an expression or a region is not supported");
  }
  builder_.add_all({ir::Stmt({target->node().kind, locate_(where)})});
}

void Translator::return_statement(const clang::ReturnStmt& stmt) {
  const clang::Expr* returned = stmt.getRetValue();
  if (const std::optional<Place> result = jumps_.result; result && returned != nullptr) {
    const Place target = result->named_at(returned->getExprLoc());
    if (jumps_.returns_address) {
      write(target, address_of(place(returned)));
    } else if (target.subscript && is_struct(target.type) && open_calls_.empty()) {
      copy(target, temporary(*returned, target.type));  // The caller's cells are written once.
    } else {
      initialize(target, returned);
    }
  } else if (returned != nullptr && jumps_.on_return) {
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

}  // namespace heddle::frontend

#include <llvm/Support/SaveAndRestore.h>

#include "generator/frontend/flow/endings.h"
#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

bool always_leaves(const clang::Stmt* stmt) {
  if (const auto* block = dyn_cast<clang::CompoundStmt>(stmt))
    return !block->body_empty() && always_leaves(block->body_back());
  return isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt>(stmt);
}

}  // namespace

bool is_self_contained(const Pragma& directive) {
  return directive.space == "omp" && !directive.clauses.empty() &&
         llvm::is_contained({"parallel", "simd"}, directive.clauses.front().name);
}

Summary Summarizer::of_code(llvm::ArrayRef<const clang::Stmt*> parts) && {
  return finish([&] {
    for (const clang::Stmt* part : parts) run(part);
  });
}

Summary Summarizer::of_range(const clang::CXXForRangeStmt& loop) && {
  return finish([&] { run_range(loop, nullptr); });
}

Summary Summarizer::of_destruction(const clang::VarDecl& variable, bool may_live_on) && {
  may_live_on_ = may_live_on;
  return finish([&] {
    destroy(new_object(Home::Named, script_.argument(""), bytes_of(variable.getType()),
                       !around_.registered.contains(&variable)),
            variable.getType());
  });
}

// A team's threads work in any order, as if they were the trips of a loop.
Summarizer::Flow Summarizer::run(const clang::Stmt* stmt) {
  if (stmt == nullptr) return Flow::Onward;
  if (around_.region_starts.contains(stmt) && (activations_.size() > 1 || visits_ > 0)) unseen();
  ++visits_;
  const bool is_team = llvm::any_of(around_.transcript.pragmas_before(*stmt), [&](auto& it) {
    return around_.transcript.obeyed.has(it.space);
  });
  if (!is_team) return run_unmarked(*stmt);
  const size_t calls = calls_;
  repeat([&] { run_unmarked(*stmt); });
  if (calls_ != calls) unseen();
  return Flow::Onward;
}

Summarizer::Flow Summarizer::run_unmarked(const clang::Stmt& stmt) {
  using namespace clang;
  const size_t older = activations_.back().to_destroy.size();
  Flow flow = Flow::Onward;
  if (const auto* expr = dyn_cast<Expr>(&stmt)) {
    evaluate(expr);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(&stmt)) {
    for (const Decl* it : declarations->decls()) declare(*it);
    return flow;
  } else if (const auto* block = dyn_cast<CompoundStmt>(&stmt)) {
    flow = run_list(std::vector<const Stmt*>(block->body_begin(), block->body_end()));
  } else if (const auto* choice = dyn_cast<IfStmt>(&stmt)) {
    flow = run_if(*choice, {});
  } else if (const auto* counted = dyn_cast<ForStmt>(&stmt)) {
    run(counted->getInit());
    if (counted->getConditionVariable() != nullptr) unseen();
    flow = run_loop(stmt, counted->getCond(), counted->getInc(), [&] { run(counted->getBody()); });
  } else if (const auto* plain = dyn_cast<WhileStmt>(&stmt)) {
    if (plain->getConditionVariable() != nullptr) unseen();
    flow = run_loop(stmt, plain->getCond(), nullptr, [&] { run(plain->getBody()); });
  } else if (const auto* tail_tested = dyn_cast<DoStmt>(&stmt)) {
    if (!is_loop(stmt) && !may_jump(&stmt)) return run(tail_tested->getBody());
    flow = run_loop(stmt, nullptr, tail_tested->getCond(), [&] { run(tail_tested->getBody()); });
  } else if (const auto* range = dyn_cast<CXXForRangeStmt>(&stmt)) {
    flow = run_range(*range, range->getBody());
  } else if (const auto* cases = dyn_cast<SwitchStmt>(&stmt)) {
    flow = run_switch(*cases);
  } else if (const auto* giving = dyn_cast<ReturnStmt>(&stmt)) {
    const FunctionDecl* function = activations_.back().function;
    if (function != nullptr && !function->getReturnType()->isVoidType()) {
      const Value result = activations_.back().result;
      initialize(result, function->getReturnType(), giving->getRetValue());
    } else if (const Expr* value = giving->getRetValue()) {
      value->isGLValue() ? void(evaluate(value))
                         : initialize(new_object(Home::Local), value->getType(), value);
    }
    flow = Flow::Away;
  } else if (isa<BreakStmt, ContinueStmt>(stmt) ||
             (isa<GotoStmt>(stmt) && activations_.size() == 1)) {
    flow = Flow::Away;
  } else if (const auto* attributed = dyn_cast<AttributedStmt>(&stmt)) {
    flow = run(attributed->getSubStmt());
  } else if (!isa<NullStmt>(stmt)) {
    unseen();
  }
  end_scope(older);
  return flow;
}

Summarizer::Flow Summarizer::run_list(llvm::ArrayRef<const clang::Stmt*> list) {
  Flow flow = Flow::Onward;
  for (size_t at = 0; at < list.size(); ++at) {
    if (flow == Flow::Either) {
      activations_.back().returns_anywhere = true;
      step("maybe");
    }
    const auto* choice = dyn_cast<clang::IfStmt>(list[at]);
    const bool rest_is_else = choice != nullptr && choice->getElse() == nullptr &&
                              always_leaves(choice->getThen()) &&
                              !around_.region_starts.contains(choice) &&
                              around_.transcript.pragmas_before(*choice).empty();
    const Flow last = rest_is_else ? run_if(*choice, list.drop_front(at + 1)) : run(list[at]);
    if (last != Flow::Onward) flow = last;
    if (last == Flow::Away || rest_is_else) break;
  }
  return flow;
}

Summarizer::Flow Summarizer::run_if(const clang::IfStmt& choice,
                                    llvm::ArrayRef<const clang::Stmt*> rest) {
  run(choice.getInit());
  run(choice.getConditionVariableDeclStmt());
  const Term truth = choice.isConsteval() ? Term::of(choice.isNegatedConsteval() ? 1 : 0)
                                          : truth_of(evaluate(choice.getCond()));
  std::optional<Flow> first, second;
  const size_t older = activations_.back().to_destroy.size();
  branch(
      truth, [&] { first = run(choice.getThen()); },
      [&] {
        second = rest.empty() ? run(choice.getElse()) : run_list(rest);
        end_scope(older);
      });
  if (!first || !second) return first ? *first : *second;
  return first == second ? *first : Flow::Either;
}

std::optional<Summarizer::Counting> Summarizer::counting_of(const clang::Expr* test,
                                                            const clang::Expr* next) {
  using namespace clang;
  const auto* binary = next != nullptr ? dyn_cast<BinaryOperator>(next->IgnoreParens()) : nullptr;
  const auto* unary = next != nullptr ? dyn_cast<UnaryOperator>(next->IgnoreParens()) : nullptr;
  const auto* compare =
      test != nullptr ? dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts()) : nullptr;
  if (compare == nullptr) return std::nullopt;
  if (compare->getOpcode() == BO_LAnd) return counting_of(compare->getLHS(), next);
  Counting it{};
  if (unary != nullptr && unary->isIncrementDecrementOp()) {
    it = {unary->getSubExpr(), nullptr, nullptr, unary->isDecrementOp()};
  } else if (binary != nullptr &&
             llvm::is_contained({BO_AddAssign, BO_SubAssign}, binary->getOpcode())) {
    it = {binary->getLHS(), nullptr, binary->getRHS(), binary->getOpcode() == BO_SubAssign};
  } else {
    return std::nullopt;
  }
  const VarDecl* counter = variable_named(it.counter->IgnoreParens());
  if (counter == nullptr || counter != variable_named(compare->getLHS()->IgnoreParenImpCasts()))
    return std::nullopt;
  // A counter that wraps, or is compared as another kind of number, may pass its bound.
  const QualType type = counter->getType(), compared = compare->getLHS()->getType();
  const bool may_wrap = type->isUnsignedIntegerType() || compared->isUnsignedIntegerType();
  if (counter->getASTContext().isPromotableIntegerType(type) || compared->isFloatingType() ||
      (may_wrap && it.is_down && (it.stride != nullptr || compare->getOpcode() == BO_GE)))
    return std::nullopt;
  it.bound = compare->getRHS();
  it.includes_bound = compare->getOpcode() == (it.is_down ? BO_GE : BO_LE);
  const bool stops = it.includes_bound || compare->getOpcode() == (it.is_down ? BO_GT : BO_LT) ||
                     (compare->getOpcode() == BO_NE && it.stride == nullptr && !may_wrap);
  return stops ? std::optional(it) : std::nullopt;
}

// Returns false if the body changes the counter.
bool Summarizer::run_counted(const Counting& counting, const clang::Expr& test,
                             llvm::function_ref<void()> body) {
  const Type type = counting.counter->getType();
  const Value counter = evaluate(counting.counter);
  if (!is_in(counter, Home::Private)) return false;
  const Value first = read(counter, type);
  const Term one = type->isPointerType() ? bytes_of(type->getPointeeType()) : Term::of(1);
  const Term sign = Term::of(counting.is_down ? -1 : 1);
  bool is_steady = true;
  forget(*counter.object);
  repeat([&] {
    Value bound = evaluate(counting.bound);
    if (counting.bound->getType()->isUnsignedIntegerType()) bound = {script_.natural(bound.offset)};
    Term reach = script_.apply("*", distance(first, bound), sign);
    if (!counting.includes_bound) reach = script_.apply("-", reach, one);
    branch(script_.negation(script_.apply("<", reach, Term::of(0))), [&] {
      const Term cells = counting.stride ? as_number(evaluate(counting.stride)) : Term::of(1);
      const Term stride = script_.apply("*", script_.natural(cells), one);
      const Term trip = script_.apply("..", Term::of(0), script_.apply("/", reach, stride));
      const Value any = moved(first, script_.apply("*", trip, script_.apply("*", stride, sign)));
      write(counter, type, any);
      const auto* both = dyn_cast<clang::BinaryOperator>(test.IgnoreParenImpCasts());
      branch(both->isLogicalOp() ? truth_of(evaluate(&test)) : Term::of(1), body);
      is_steady &= read(counter, type) == any;
    });
  });
  return is_steady;
}

Summarizer::Flow Summarizer::run_loop(const clang::Stmt& loop, const clang::Expr* test,
                                      const clang::Expr* next, llvm::function_ref<void()> body) {
  const Cells before = cells_;
  const size_t steps = script_.steps.size();
  const std::optional<Counting> counting = counting_of(test, next);
  if (counting && run_counted(*counting, *test, body)) return flow_out_of(loop);
  cells_ = before;
  script_.steps.resize(steps);
  repeat([&] {
    branch(test != nullptr ? truth_of(evaluate(test)) : Term::of(1), [&] {
      body();
      if (may_jump(&loop)) step("maybe");
      evaluate(next);
    });
  });
  return flow_out_of(loop);
}

// A range whose iterators are pointers, wrapped or not, is read from its first cell to its last.
Summarizer::Flow Summarizer::run_range(const clang::CXXForRangeStmt& loop,
                                       const clang::Stmt* body) {
  const std::array<const clang::Stmt*, 4> header{loop.getInit(), loop.getRangeStmt(),
                                                 loop.getBeginStmt(), loop.getEndStmt()};
  for (const clang::Stmt* it : header) run(it);
  const auto& begin = *cast<clang::VarDecl>(loop.getBeginStmt()->getSingleDecl());
  const auto& end = *cast<clang::VarDecl>(loop.getEndStmt()->getSingleDecl());
  const auto trip = [&] {
    const size_t older = activations_.back().to_destroy.size();
    run(loop.getLoopVarStmt());
    run(body);
    if (body != nullptr) end_scope(older);
  };
  const Type cell = cell_behind(begin.getType());
  if (cell.isNull() || cell_behind(end.getType()).isNull())
    return run_loop(loop, loop.getCond(), loop.getInc(), trip);
  const Value iterator = address_of(begin);
  const Value first = fetch(iterator, 8);
  const Term reach = script_.apply("-", distance(first, fetch(address_of(end), 8)), bytes_of(cell));
  keep(iterator, 8, moved(first, script_.apply("..", Term::of(0), reach)));
  repeat([&] { branch(script_.negation(script_.apply("<", reach, Term::of(0))), trip); });
  return flow_out_of(loop);
}

// Each statement may run or not, so the cases are followed as the trips of a loop.
Summarizer::Flow Summarizer::run_switch(const clang::SwitchStmt& choice) {
  run(choice.getInit());
  run(choice.getConditionVariableDeclStmt());
  evaluate(choice.getCond());
  const auto* block = dyn_cast<clang::CompoundStmt>(choice.getBody());
  if (block == nullptr) unseen();
  repeat([&] {
    if (block == nullptr) return;
    for (const clang::Stmt* stmt : block->body()) {
      while (const auto* label = dyn_cast<clang::SwitchCase>(stmt)) stmt = label->getSubStmt();
      branch(Term::either_truth(), [&] { run(stmt); });
    }
  });
  const bool may_continue =
      holds(&choice, [](const clang::Stmt& it) { return isa<clang::ContinueStmt>(it); });
  return may_continue ? Flow::Either : flow_out_of(choice);
}

Summarizer::Flow Summarizer::flow_out_of(const clang::Stmt& stmt) {
  if (!holds(&stmt,
             [](const clang::Stmt& it) { return isa<clang::ReturnStmt, clang::GotoStmt>(it); }))
    return Flow::Onward;
  activations_.back().returns_anywhere = true;
  return Flow::Either;
}

void Summarizer::declare(const clang::Decl& declaration) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration))
    evaluate_extents(alias->getUnderlyingType());
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr) return;
  const Type type = variable->getType();
  evaluate_extents(type);
  if (variable->hasAttr<clang::CleanupAttr>()) unseen();
  if (variable->hasGlobalStorage()) {
    if (!variable->hasInit() || variable->hasConstantInitialization()) return;
    // It is initialized once, before anything can have held it.
    branch(Term::either_truth(),
           [&] { initialize(new_object(Home::Local), type, variable->getInit()); });
    return;
  }
  const Value address =
      type->isReferenceType() ? evaluate(variable->getInit()) : new_variable(*variable);
  activations_.back().addresses[variable] = address;
  if (!type->isReferenceType()) initialize(address, type, variable->getInit());
  if (type.isDestructedType() != Type::DK_none)
    activations_.back().to_destroy.push_back({address, type});
  if (const auto* bindings = dyn_cast<clang::DecompositionDecl>(variable)) {
    for (const clang::BindingDecl* it : bindings->bindings()) {
      if (const clang::VarDecl* holder = it->getHoldingVar()) declare(*holder);
    }
  }
}

void Summarizer::end_scope(size_t older) {
  std::vector<Doomed>& all = activations_.back().to_destroy;
  const std::vector<Doomed> ended(all.begin() + static_cast<ptrdiff_t>(older), all.end());
  all.resize(older);
  const clang::FunctionDecl* function = activations_.back().function;
  const llvm::SaveAndRestore returned(
      may_live_on_, may_live_on_ || (function && function->getReturnType()->isRecordType()));
  destroy_all(ended);
}

}  // namespace heddle::frontend

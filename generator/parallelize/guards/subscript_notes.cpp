#include "generator/parallelize/guards/subscript_notes.h"

#include <algorithm>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/reduce_ops.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

Block SubscriptNotes::of(const Stmt& stmt) const {
  Block notes;
  for (const Expr& operand : operands_of(stmt)) append(notes, of(operand));
  if (const auto* it = stmt.as<Store>()) append(notes, noter_(it->array, it->subscripts.front()));
  return notes;
}

bool SubscriptNotes::can_all_be_placed(const Block& code) const {
  return !contains_stmt<While>(code, [&](const While& loop) {
    return !of(loop.condition).empty() ||
           std::ranges::any_of(loop.next, [&](const Stmt& it) { return !of(it).empty(); });
  });
}

Block SubscriptNotes::of(const Expr& expr) const {
  if (const auto it = as_lazy(expr)) return branching(*it);
  Block notes;
  for (const Expr& operand : operands_of(expr)) append(notes, of(operand));
  if (const auto* it = expr.as<Load>()) append(notes, noter_(it->array, it->subscripts.front()));
  if (const auto* it = expr.as<Address>()) append(notes, noter_(it->array, it->subscripts.front()));
  return notes;
}

Block SubscriptNotes::branching(const Select& choice) const {
  Block notes = of(choice.condition);
  const Block if_true = of(choice.if_true);
  const Block if_false = of(choice.if_false);
  if (!if_true.empty()) {
    notes.push_back(make(IfThenElse{choice.condition, if_true, if_false}));
  } else if (!if_false.empty()) {
    notes.push_back(make(IfThenElse{unary(UnaryOp::Not, choice.condition), if_false}));
  }
  return notes;
}

Block with_tests_inside(const Block& code) {
  return edit_stmts<While>(code, [](While& loop) {
    if (!contains_expr<Load>(loop.condition)) return;
    const Stmt test =
        make(IfThenElse{unary(UnaryOp::Not, loop.condition), {make(Exit{ExitKind::Break})}});
    loop.body.insert(loop.body.begin(), test);
    loop.condition = constant(bool_type, 1);
  });
}

Block extremes_of(const Expr& value, const Var& least, const Var& greatest) {
  return {make(Reduce{ReduceOp::FirstLeast, {least}, {value}}),
          make(Reduce{ReduceOp::FirstGreatest, {greatest}, {value}})};
}

bool carries_nothing(const ForLoop& loop) {
  const Block rest = rewrite_stmts(
      loop.body, [](const Stmt& it) { return it.as<Reduce>() ? Block{} : Block{it}; });
  return !intersect(changed_locals(rest), free_vars(rest)) && !exits_early(rest);
}

Block at_ends_only(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop || !carries_nothing(*loop)) return {stmt};
  const Block body = rewrite_stmts(loop->body, [&](const Stmt& it) -> Block {
    if (!it.as<Reduce>()) return {it};
    Reduce note = *it.as<Reduce>();
    Expr& subscript = note.values.front();
    const auto slope = Polynomial(subscript).slope(loop->counter);
    if (!slope) return {it};
    const Expr early = substitute(subscript, {{loop->counter.name, loop->begin}});
    const Expr late = substitute(subscript, {{loop->counter.name, loop->end - 1}});
    const bool is_last = seeks_greatest(note.op);
    if (const auto step = slope->as_constant()) {
      subscript = (*step > 0) == is_last ? late : early;
    } else {
      subscript = is_last ? maximum(early, late) : minimum(early, late);
    }
    subscript = collect_terms(subscript);
    return {make(note)};
  });
  if (used_vars(body).contains(loop->counter.name)) return {stmt};
  return {make(IfThenElse{less(loop->begin, loop->end), body})};
}

}  // namespace heddle

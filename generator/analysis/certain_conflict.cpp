#include "generator/analysis/certain_conflict.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "generator/analysis/dependences.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Masks and shifts as remainders and quotients, which the solver knows.
Block with_divisions(const Block& block) {
  return rewrite_exprs(block, [](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    const int64_t number = it ? constant_value(it->right).value_or(0) : 0;
    if (number <= 0 || number >= 1 << 30) return expr;
    if (it->op == BinaryOp::ShiftRight && number < 30) return it->left / (int64_t{1} << number);
    const bool is_mask = std::has_single_bit(static_cast<uint64_t>(number) + 1);
    return it->op == BinaryOp::BitAnd && is_mask ? it->left % (number + 1) : expr;
  });
}

// Whether the solver sees all that there is to know of the value.
bool is_exact(const Polynomial& value, const Domain& domain) {
  return std::ranges::all_of(value.terms(), [&](const Polynomial::Term& term) {
    if (domain.is_parameter(Polynomial(term).to_expr())) return true;
    const Expr& factor = term.factors.front();
    if (term.factors.size() > 1 || !domain.is_static(factor)) return false;
    const auto* it = factor.as<Binary>();
    if (!it) return as_variable(factor) != nullptr;
    return (it->op == BinaryOp::Div || it->op == BinaryOp::Mod) && constant_value(it->right) > 0 &&
           is_exact(Polynomial(it->left), domain);
  });
}

// Parts of `domain` in which the condition is sure to come out as `holds`.
std::vector<Domain> places_where(const Expr& condition, bool holds, const Domain& domain) {
  if (const auto* it = condition.as<Unary>()) return places_where(it->operand, !holds, domain);
  const auto* it = condition.as<Binary>();
  if (!it) return {};
  if (it->op == BinaryOp::And || it->op == BinaryOp::Or) {
    const bool goes_on = it->op == BinaryOp::And;
    std::vector<Domain> places;
    if (holds != goes_on) places = places_where(it->left, holds, domain);
    for (const Domain& place : places_where(it->left, goes_on, domain))
      std::ranges::copy(places_where(it->right, holds, place), std::back_inserter(places));
    return places.size() <= thresholds::most_conflict_places ? places : std::vector<Domain>();
  }
  if (!is_comparison(it->op) || !it->left.type().is_signed() || !domain.is_static(condition))
    return {};
  if (it->op != (holds ? BinaryOp::NotEqual : BinaryOp::Equal))
    return {domain.given(condition, holds)};
  return {domain.given(less(it->left, it->right), true),
          domain.given(less(it->right, it->left), true)};
}

// The accesses that happen whatever the data, each with a domain in all of which it does.
class SureAccesses {
 public:
  std::vector<Access> in(const Block& region) && {
    add(region, Domain(region));
    return std::move(accesses_);
  }

 private:
  void add(const Block& block, const Domain& domain) {
    for (const Stmt& stmt : block) {
      if (++statements_ > thresholds::most_conflict_statements) return;
      if (const auto* it = stmt.as<ForLoop>()) {
        if (!domain.is_static(it->begin) || exits_early(it->body)) continue;
        const Expr end = domain.is_static(it->end) ? it->end : it->begin + 1;
        add(it->body, domain.inside({it->counter, it->begin, end}));
      } else if (const auto* it = stmt.as<IfThenElse>()) {
        add_choice(it->condition, it->then_body, it->else_body, domain);
      } else if (bodies_of(stmt).empty()) {
        for (const Expr& operand : operands_of(stmt)) add(operand, domain);
        if (const auto* store = stmt.as<Store>())
          add(store->array, store->subscripts.front(), true, domain);
      }
      if (exits_early({stmt})) return;
    }
  }

  void add(const Expr& expr, const Domain& domain) {
    if (const auto* it = expr.as<Select>()) {
      add_choice(it->condition, it->if_true, it->if_false, domain);
    } else if (const auto* two = as_binary(expr, BinaryOp::And, BinaryOp::Or)) {
      add(two->left, domain);
    } else {
      for (const Expr& operand : operands_of(expr)) add(operand, domain);
      if (const auto* cell = expr.as<Load>())
        add(cell->array, cell->subscripts.front(), false, domain);
    }
  }

  template <typename Code>
  void add_choice(const Expr& test, const Code& if_true, const Code& if_false,
                  const Domain& domain) {
    add(test, domain);
    for (const Domain& place : places_where(test, true, domain)) add(if_true, place);
    for (const Domain& place : places_where(test, false, domain)) add(if_false, place);
  }

  void add(const Var& array, const Expr& subscript, bool is_write, const Domain& domain) {
    const auto is_known = [&](const Polynomial& fact) { return is_exact(fact, domain); };
    if (array.type.is_pointer() && accesses_.size() < thresholds::most_conflict_accesses &&
        domain.is_static(subscript) && std::ranges::all_of(domain.facts(), is_known))
      accesses_.push_back({array, subscript, Polynomial(subscript), is_write, false, domain});
  }

  std::vector<Access> accesses_;
  int statements_ = 0;
};

void add_parameters(const Polynomial& value, const Domain& domain, VarSet& parameters) {
  for (const auto& [name, var] : used_vars(value.to_expr())) {
    if (domain.is_parameter(var)) parameters.emplace(name, var);
  }
}

// Whether no argument could keep two coordinates apart, but by making the loops short.
bool are_tied(const Access& a, const Polynomial& a_at, const Access& b, const Polynomial& b_at,
              const Var& counter) {
  if (!is_exact(a_at, a.domain) || !is_exact(b_at, b.domain)) return false;
  VarSet free;
  add_parameters(a_at - b_at, a.domain, free);
  if (free.empty() && a_at.uses(counter) == b_at.uses(counter)) return true;
  VarSet sizes;
  for (const Access* access : {&a, &b}) {
    for (const Polynomial& fact : access->domain.facts()) add_parameters(fact, a.domain, sizes);
  }
  return sizes.size() <= 1 &&
         std::ranges::all_of(free, [&](const auto& it) { return sizes.contains(it.first); });
}

bool must_meet(const std::vector<Access>& accesses, const Var& counter) {
  if (accesses.empty()) return false;
  const std::optional<Shape> shape = shape_of(accesses);
  const auto cell = [&](size_t at) {
    return shape ? shape->coordinates[at] : std::vector{accesses[at].index};
  };
  CellComparer cells(accesses);
  for (size_t a = 0; a < accesses.size(); ++a) {
    for (size_t b = 0; b < accesses.size(); ++b) {
      const auto is_tied = [&](const Polynomial& a_at, const Polynomial& b_at) {
        return are_tied(accesses[a], a_at, accesses[b], b_at, counter);
      };
      if ((accesses[a].is_write || accesses[b].is_write) &&
          std::ranges::equal(cell(a), cell(b), is_tied) &&
          cells.may_meet(a, b, carried_by(counter, accesses[a])))
        return true;
    }
  }
  return false;
}

// The variables and arrays whose values may differ between iterations.
VarSet varying_in(const ForLoop& loop) {
  VarSet varying = written_vars(loop.body);
  varying.emplace(loop.counter.name, loop.counter);
  visit_stmts(loop.body, [&](const Stmt& stmt) {
    const auto* declare = stmt.as<Declare>();
    const auto* inner = stmt.as<ForLoop>();
    if (declare && declare->value && uses_any(declare->value, varying))
      varying.emplace(declare->var.name, declare->var);
    if (inner && uses_any(inner->begin, varying))
      varying.emplace(inner->counter.name, inner->counter);
  });
  return varying;
}

// Scratch and totals: all iterations that use the array at all write the same cells of it.
bool is_common_ground(const std::vector<Access>& accesses, const ForLoop& loop) {
  if (std::ranges::all_of(accesses, &Access::is_write)) return false;
  const VarSet varying = varying_in(loop);
  return std::ranges::any_of(accesses, [&](const Access& it) {
    return it.is_write && !uses_any(it.subscript, varying) &&
           CellComparer({it}).may_meet(0, 0, carried_by(loop.counter, it));
  });
}

}  // namespace

bool has_certain_conflict(const Block& region, const Stmt& loop) {
  const ForLoop& it = *loop.as<ForLoop>();
  std::vector<Access> all = accesses_in(region);
  std::vector<Access> sure = SureAccesses().in(with_divisions(region));
  for (std::vector<Access>* accesses : {&all, &sure})
    std::erase_if(*accesses, [&](const Access& access) { return !access.is_inside(it.counter); });
  return std::ranges::any_of(stored_arrays(it.body), [&](const auto& entry) {
    return is_common_ground(accesses_to(entry.second, all), it) ||
           must_meet(accesses_to(entry.second, sure), it.counter);
  });
}

}  // namespace heddle

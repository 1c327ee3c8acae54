// OpenMP and OpenACC constructs. Each becomes what a team of one thread would do, and is refused
// unless every other team does the same.
#include <fmt/core.h>

#include "generator/frontend/semantics/accumulation.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/rewrite.h"

namespace heddle::frontend {
namespace {

// Whether `value` is the variable plus `step`. `at++` goes through one of `copies`.
bool is_moved_by(const ir::Expr& value, const ir::VarSet& copies, int64_t step) {
  if (const auto* pointer = value.as<ir::Address>()) {
    return copies.contains(pointer->array.name) &&
           ir::constant_value(without_casts(pointer->subscripts.front())) == step;
  }
  const auto* sum = as_binary(value, BinaryOp::Add, BinaryOp::Sub);
  if (sum == nullptr) return false;
  const ir::Expr start = without_casts(sum->left);
  return start.as<ir::Var>() != nullptr && ir::uses_any(start, copies) &&
         ir::constant_value(sum->right) == (sum->op == BinaryOp::Add ? step : -step);
}

// Whether each round of the loop at this depth moves the variable once, by `step`.
bool moves_by(const ir::Block& nest, size_t depth, const ir::Var& variable, int64_t step) {
  if (depth > 0) {
    const auto* loop = nest.empty() ? nullptr : nest.back().as<ir::While>();
    return loop != nullptr && !ir::exits_early(loop->body) &&
           moves_by(loop->body, depth - 1, variable, step);
  }
  ir::VarSet copies{{variable.name, variable}};
  int moves = 0;
  for (const ir::Stmt& stmt : nest) {
    if (const auto* it = stmt.as<ir::Declare>(); it && it->value && it->value == ir::Expr(variable))
      copies.emplace(it->var.name, it->var);
    if (!ir::assigned_vars({stmt}).contains(variable.name)) continue;
    const auto* it = stmt.as<ir::Assign>();
    if (it == nullptr || !is_moved_by(without_casts(it->value), copies, step)) return false;
    ++moves;
  }
  return moves == 1;
}

// The variable or the array that a value is read from, or points into.
ir::Var holder_of(const ir::Expr& value) {
  if (const auto* it = value.as<ir::Var>()) return *it;
  if (const auto* it = value.as<ir::Load>()) return it->array;
  if (const auto* it = value.as<ir::Address>()) return it->array;
  const std::vector<ir::Expr> operands = ir::operands_of(value);
  return operands.empty() ? ir::Var{} : holder_of(operands.front());
}

}  // namespace

void Translator::governed(const clang::Stmt& stmt, llvm::ArrayRef<const Construct*> constructs) {
  if (constructs.empty()) return plain_statement(&stmt);
  const Construct& construct = *constructs.front();
  const Directive& directive = construct.directive;
  if (!directive.obstacle.empty()) refuse_construct(construct, directive.obstacle);
  if (directive.needs_teams && threads_.shares == nullptr)
    refuse_construct(construct, "its teams are started elsewhere");
  if (directive.takes_turns) promised_.clear();

  const Scope scope = scope_;
  const Threads outer = threads_;
  const bool joins = directive.joins_team && outer.shares != nullptr;
  Shares shares;
  if (joins || directive.is_task || directive.is_offloaded) threads_.shares = nullptr;
  if (directive.starts_team) threads_.shares = directive.is_shared_out ? nullptr : &shares;
  // A team inside another has one thread.
  threads_.keep_order |= directive.voids_promises || (directive.starts_threads && outer.are_many);
  threads_.are_many |= directive.starts_threads;

  ir::Block code = builder_.nested([&] { make_copies(construct); });
  ir::Block work = work_of(construct, constructs.drop_front());
  if (directive.starts_team) {
    ir::append(code, directive.is_shared_out ? as_share(work, directive, shares) : work);
    if (const auto fault = dependence_on_team(code, shares)) refuse_construct(construct, *fault);
    work = without_shares(std::exchange(code, {}), shares);
  }
  work = with_reductions(std::move(work), construct);
  ir::append(code, joins ? as_share(work, directive, *outer.shares) : work);
  builder_.add_all(code);
  threads_ = outer;
  scope_ = scope;
}

void Translator::refuse_construct(const Construct& construct, const std::string& why) const {
  refuse(needs_team, construct.where, "only the host can obey this directive: " + why);
}

void Translator::make_copies(const Construct& construct) {
  for (const auto& [variable, has_value] : construct.copies) {
    const Type type = plain(variable->getType());
    const Where where = variable->getLocation();
    if (!type->isArrayType() && !is_struct(type)) {
      define(*variable, has_value ? read(named_place(*variable, where)) : ir::Expr());
      continue;
    }
    const Place own = new_local(name_of(*variable), type, where);
    if (has_value) copy(own, named_place(*variable, where));
    scope_.variables[variable] = own;
  }
}

ir::Block Translator::work_of(const Construct& construct, llvm::ArrayRef<const Construct*> inner) {
  const Directive& directive = construct.directive;
  for (const clang::Expr* total : construct.reductions) {
    // Each thread has its own cells of such an array.
    threads_.keep_order |= total != nullptr && !total->getType()->isArithmeticType();
  }
  if (directive.promises && threads_.are_many && !threads_.keep_order)
    promised_.insert(construct.loops.begin(), construct.loops.end());
  ir::Block work = builder_.nested([&] { governed(*construct.stmt, inner); });
  for (const clang::Stmt* loop : construct.loops) promised_.erase(loop);

  for (const auto& [use, named] : llvm::zip(construct.steps, directive.steps)) {
    if (use == nullptr) continue;
    const ir::Expr variable = value(use);
    if (variable.as<ir::Var>() == nullptr ||
        !moves_by(work, construct.loops.size(), *variable.as<ir::Var>(), named.step))
      refuse_construct(construct, fmt::format("the loop does not itself move '{}' by {}",
                                              named.name, named.step));
  }
  return work;
}

ir::Block Translator::as_share(const ir::Block& work, const Directive& directive, Shares& shares) {
  const ir::Var marker = builder_.fresh("share", ir::bool_type);
  shares.emplace(marker.name, directive.deals_in_turn);
  return {ir::make(ir::IfThenElse{marker, work, {}}, builder_.location())};
}

// The threads' copies are never made: what only gathers values can gather them in the original.
ir::Block Translator::with_reductions(ir::Block work, const Construct& construct) {
  for (const auto& [use, named] : llvm::zip(construct.reductions, construct.directive.reductions)) {
    if (use == nullptr) continue;
    const Place total = place(use);
    if (!total.type->isAnyComplexType() || named.op != BinaryOp::Add) {
      work = with_reduction(std::move(work), total, named, construct);
      continue;
    }
    for (const size_t index : {0, 1})
      work = with_reduction(std::move(work), part(total, index), named, construct);
  }
  return work;
}

ir::Block Translator::with_reduction(ir::Block work, const Place& total,
                                     const NamedReduction& named, const Construct& construct) {
  const Type cell = element_of(total.type);
  const bool is_scalar = total.type->isRealType();
  const bool is_logical = named.op == BinaryOp::And || named.op == BinaryOp::Or;
  const bool needs_truth = is_logical && !cell->isBooleanType();
  if (!cell->isRealType() || (needs_truth && !is_scalar))
    refuse_construct(construct, fmt::format("the device cannot reduce '{}'", named.name));
  const ir::Var target = holder_of(total.type->isArrayType() ? address_of(total) : read(total));
  if (target.type.is_value()) work = with_flag_gathered(work, target, named.op);
  if (!only_accumulates(work, {target, named.op, {}, named.is_scan})) {
    refuse_construct(construct, fmt::format("'{}' is used other than to gather values as its "
                                            "'reduction' says",
                                            named.name));
  }
  if (!needs_truth) return work;
  const auto make_truth = [&] { write(total, convert(read(total).type(), truth_of(read(total)))); };
  return builder_.nested([&] {
    make_truth();
    builder_.add_all(work);
    make_truth();
  });
}

bool Translator::is_promised(const clang::Stmt& loop) const {
  return !facts_.voids_promises &&
         (promised_.contains(&loop) || directives_.is_said_parallel(loop));
}

}  // namespace heddle::frontend

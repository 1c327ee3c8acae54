#include "generator/normalize/restore/sums.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/normalize/restore/likeness.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Binary* as_sum(const Expr& expr) { return as_binary(expr, BinaryOp::Add, BinaryOp::Sub); }

// Finds `update.target` in the sum, and lists what is added to it in the C's order.
bool collect_addends(const Expr& sum, SumUpdate& update) {
  if (are_alike(sum, update.target)) {
    update.target = sum;
    return true;
  }
  const auto* it = as_sum(sum);
  if (it && collect_addends(it->left, update)) {
    update.addends.push_back({it->right, it->op == BinaryOp::Sub});
    return true;
  }
  if (!it || it->op != BinaryOp::Add || !collect_addends(it->right, update)) return false;
  update.addends.push_back({it->left});
  return true;
}

bool has_addend(const Expr& sum, const Var& var) {
  SumUpdate update{var};
  return collect_addends(sum, update);
}

int count_reads(const Block& block, const Var& var) {
  return count_exprs(block, [&](const Expr& it) {
    return it == Expr(var) || (it.as<Load>() && it.as<Load>()->array == var);
  });
}

Block part_of(const Block& block, size_t begin, size_t end) {
  return {block.begin() + static_cast<ptrdiff_t>(begin),
          block.begin() + static_cast<ptrdiff_t>(end)};
}

bool is_zero_before(const Block& block, size_t at, const Var& var) {
  while (at-- > 0) {
    const bool declares = block[at].as<Declare>() && block[at].as<Declare>()->var == var;
    if (!declares && !assigned_vars({block[at]}).contains(var.name)) continue;
    if (!bodies_of(block[at]).empty() || operands_of(block[at]).empty()) return false;
    return operands_of(block[at]).front() == constant(var.type, 0);
  }
  return false;
}

Expr without_addend(const Expr& expr, const Var& var) {
  return rewrite_exprs(expr, [&](const Expr& node) {
    const auto* it = as_binary(node, BinaryOp::Add);
    if (!it) return node;
    if (it->right == Expr(var)) return it->left;
    return it->left == Expr(var) ? it->right : node;
  });
}

// Whether the statement reads each of the two once, in one sum, and their values end there.
bool adds_up(const Block& block, size_t at, const Var& kept, const Var& other) {
  const Stmt& stmt = block[at];
  const auto is_sum = [&](const Expr& it) { return has_addend(it, kept) && has_addend(it, other); };
  const VarSet later = used_vars(part_of(block, at + 1, block.size()));
  const auto ends_here = [&](const Var& var) {
    return count_reads({stmt}, var) == 1 &&
           (assigned_vars({stmt}).contains(var.name) || !later.contains(var.name));
  };
  return any_expr({stmt}, is_sum) && bodies_of(stmt).empty() && ends_here(kept) && ends_here(other);
}

// `s = a`, which is all that is left of a sum, lets `a` stand for `s` from there on.
void drop_copy(Block& block, size_t at, const Var& kept) {
  const auto copy = as_definition(block[at]);
  if (!copy || copy->value != Expr(kept) || (block[at].as<Assign>() && copy->var != kept)) return;
  block = rename(block, copy->var, kept);
  block.erase(block.begin() + static_cast<ptrdiff_t>(at));
}

// The arrays from which a sum takes its terms.
VarSet sources_of(const Var& sum, const Stmt& loop) {
  const VarSet outer = holders_in({loop});
  VarSet sources = used_vars(simplify(rewrite_stmts({loop}, [&](const Stmt& stmt) {
    const Expr target = target_of_update(stmt);
    const bool is_other =
        target && target != Expr(sum) && outer.contains(SumUpdate{target}.holder().name);
    return is_other ? Block{} : Block{stmt};
  })));
  std::erase_if(sources, [](const auto& it) { return it.second.type.is_value(); });
  return sources;
}

bool pool(Block& block, size_t loop, const Var& kept, const Var& other) {
  size_t sum = loop;
  const auto only_adds = [&](const Stmt& it) {
    return only_adds_to({it}, kept) && only_adds_to({it}, other) && !exits_early({it});
  };
  while (sum < block.size() && only_adds(block[sum])) ++sum;
  if (sum == loop || sum == block.size() || !adds_up(block, sum, kept, other)) return false;
  // Sums of different things are no copies, and the terms of one could swamp those of the other.
  if (sources_of(kept, block[loop]) != sources_of(other, block[loop])) return false;
  for (size_t at = loop; at < sum; ++at) block[at] = rename({block[at]}, other, kept).front();
  // A sum that starts at +0 is never -0, so adding +0 to it changes nothing.
  if (is_zero_before(block, loop, kept) && is_zero_before(block, loop, other)) {
    block[sum] =
        map_operands(block[sum], [&](const Expr& it) { return without_addend(it, other); });
    drop_copy(block, sum, kept);
  }
  return true;
}

// Writes out the short loops whose counters choose a cell of `array`.
Block with_fixed_cells(const Block& block, const Var& array, Names& names) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || exits_early(loop->body)) return {stmt};
    bool chooses = false;
    visit_cells(loop->body, [&](const Var& it, const Expr& subscript) {
      chooses |= it == array && uses(subscript, loop->counter);
    });
    const auto begin = evaluate(loop->begin);
    const auto end = evaluate(loop->end);
    if (!chooses || !begin || !end || *begin < 0 || *end > thresholds::most_partial_sums)
      return {stmt};
    Block copies;
    std::optional<SumUpdate> total;
    for (int64_t value = *begin; value < *end; ++value) {
      const Block copy = names.renewed(
          substitute(loop->body, {{loop->counter.name, constant(index_type, value)}}));
      append(copies, copy);
      const auto update = copy.size() == 1 ? as_sum_update(copy.front()) : std::nullopt;
      if (!update || !update->target.as<Var>()) continue;
      if (!total) total = SumUpdate{update->target};
      total->addends.insert(total->addends.end(), update->addends.begin(), update->addends.end());
    }
    return total ? Block{adding_to(total->target, total->addends, stmt.location())} : copies;
  });
}

// Nothing unless every subscript of the array is, or can be made, a constant.
std::optional<Block> with_cells_as_variables(const Block& block, const Allocate& allocation,
                                             Names& names) {
  const Var& array = allocation.array;
  const int64_t size = evaluate(allocation.extents.front()).value_or(0);
  if (allocation.extents.size() != 1 || size < 2 || size > thresholds::most_partial_sums) return {};
  std::vector<Var> cells;
  while (std::ssize(cells) < size) cells.push_back(names.fresh(array.name, array.type.element()));
  Block result = rewrite_cells(with_fixed_cells(block, array, names), [&](const Load& it) {
    const int64_t cell = it.array == array ? evaluate(it.subscripts.front()).value_or(-1) : -1;
    return cell >= 0 && cell < size ? Expr(cells[cell]) : Expr();
  });
  result = rewrite_stmts(result, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Allocate>() || stmt.as<Allocate>()->array != array) return {stmt};
    return mapped(
        cells, [&](auto& it) { return make(Declare{it, constant(it.type, 0)}, stmt.location()); });
  });
  if (used_vars(result).contains(array.name)) return {};
  return result;
}

// A holder's value, or arithmetic on one that wraps already.
bool is_regrouped(const Expr& value, const VarSet& holders) {
  if (const auto* it = value.as<Var>()) return holders.contains(it->name);
  if (const auto* it = value.as<Load>()) return holders.contains(it->array.name);
  const auto* it = value.as<Cast>();
  return it && it->operand.type() == regrouping_type(value.type()) && uses_any(value, holders);
}

// The chain of sums that starts at `target`, in that one's type. Null if there is none.
Expr as_signed_sum(const Expr& sum, const Expr& target) {
  const auto term = [&](const Expr& it) { return simplify(cast(target.type(), it)); };
  if (sum == cast(sum.type(), target)) return target;
  const auto* it = as_binary(sum, BinaryOp::Add, BinaryOp::Sub);
  if (!it) return {};
  if (const Expr left = as_signed_sum(it->left, target))
    return binary(it->op, left, term(it->right));
  const Expr right = it->op == BinaryOp::Add ? as_signed_sum(it->right, target) : Expr();
  return right ? term(it->left) + right : right;
}

}  // namespace

const Var& SumUpdate::holder() const {
  return target.as<Var>() ? *target.as<Var>() : target.as<Load>()->array;
}

int64_t Addend::count_terms() const {
  const auto parts = halves();
  return parts ? parts->first.count_terms() + parts->second.count_terms() : 1;
}

std::optional<std::pair<Addend, Addend>> Addend::halves() const {
  const auto* it = as_sum(value);
  if (!it) return {};
  return {{{it->left, is_negated}, {it->right, is_negated != (it->op == BinaryOp::Sub)}}};
}

Expr target_of_update(const Stmt& stmt) {
  if (const auto* it = stmt.as<Store>()) return load(it->array, it->subscripts);
  return stmt.as<Assign>() ? Expr(stmt.as<Assign>()->var) : Expr();
}

std::optional<SumUpdate> as_sum_update(const Stmt& stmt) {
  SumUpdate update{target_of_update(stmt)};
  if (!update.target || !collect_addends(operands_of(stmt).back(), update)) return {};
  if (count_reads({stmt}, update.holder()) != 1) return {};
  return update;
}

Stmt setting(const Expr& target, const Expr& value, const SourceLocation& location) {
  if (const auto* cell = target.as<Load>())
    return make(Store{cell->array, cell->subscripts, value}, location);
  return make(Assign{*target.as<Var>(), value}, location);
}

Stmt adding_to(const Expr& target, const std::vector<Addend>& addends,
               const SourceLocation& location) {
  Expr sum = target;
  for (const Addend& it : addends) sum = it.is_negated ? sum - it.value : sum + it.value;
  return setting(target, sum, location);
}

VarSet holders_in(const Block& block) { return from_outside(written_vars(block), block); }

bool only_adds_to(const Block& block, const Var& holder) {
  const Block rest = rewrite_stmts(block, [&](const Stmt& stmt) {
    const auto update = as_sum_update(stmt);
    return update && update->holder() == holder ? Block{} : Block{stmt};
  });
  return !free_vars(rest).contains(holder.name);
}

bool only_sums(const Block& block, const Var& counter, const Restoration& restoration) {
  const VarSet inner = declared_vars(block);
  const auto does_more = [&](const Stmt& stmt) {
    const Expr target = target_of_update(stmt);
    if (!target || inner.contains(SumUpdate{target}.holder().name)) return false;
    const auto update = as_sum_update(stmt);
    return !update || uses(update->target, counter) || !only_adds_to(block, update->holder()) ||
           (restoration.strict_fp && target.type().is_float()) ||
           (!restoration.is_guarded && update->holder().type.is_pointer());
  };
  return count_stmts(block, does_more) == 0;
}

bool may_pool_sums(const Stmt& loop) {
  const auto is_local = [](const auto& array) { return array.second.type.form == Form::Array; };
  return assigned_vars({loop}).size() > 1 || std::ranges::any_of(stored_arrays({loop}), is_local);
}

std::optional<Pooled> with_pooled_sums(const Block& block, size_t at, bool strict_fp,
                                       Names& names) {
  const Var counter = block[at].as<ForLoop>()->counter;
  Pooled result{block, at};
  for (const Stmt& stmt : part_of(block, 0, at)) {
    const auto* it = stmt.as<Allocate>();
    if (!it || !stored_arrays({block[at]}).contains(it->array.name)) continue;
    if (!only_adds_to({block[at]}, it->array)) continue;
    result.block = with_cells_as_variables(result.block, *it, names).value_or(result.block);
  }
  const auto is_loop = [&](const Stmt& it) {
    return declared_by(it) && *declared_by(it) == counter;
  };
  result.at = std::ranges::find_if(result.block, is_loop) - result.block.begin();
  if (result.at == result.block.size()) return {};

  const VarSet own = declared_vars(part_of(result.block, 0, result.at));
  std::vector<Var> sums;
  visit_stmts({result.block[result.at]}, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Assign>();
    if (!it || !own.contains(it->var.name) || (strict_fp && it->var.type.is_float())) return;
    if (as_sum_update(stmt)) append_once(sums, it->var);
  });
  const size_t count = sums.size();
  // Neighbours come first, since a tree of additions mostly pairs them.
  for (size_t gap = 1; gap < sums.size(); ++gap) {
    for (size_t kept = 0; kept + gap < sums.size(); ++kept) {
      if (!pool(result.block, result.at, sums[kept], sums[kept + gap])) continue;
      result.holders.emplace(sums[kept].name, sums[kept]);
      sums.erase(sums.begin() + static_cast<ptrdiff_t>(kept + gap));
      gap = 0;
      break;
    }
  }
  if (sums.size() == count) return {};
  return result;
}

Block with_wrapping_sums(const Block& block, const VarSet& holders) {
  if (holders.empty()) return block;
  return rewrite_exprs(block, [&](const Expr& node) {
    const auto* it = node.as<Binary>();
    if (!it || it->op > BinaryOp::Mul || !node.type().is_signed()) return node;
    if (!is_regrouped(it->left, holders) && !is_regrouped(it->right, holders)) return node;
    const Type bits = regrouping_type(node.type());
    return simplify(cast(node.type(), binary(it->op, cast(bits, it->left), cast(bits, it->right))));
  });
}

Block without_wrapping_sums(const Block& block, VarSet& holders) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const Expr target = target_of_update(stmt);
    if (!target || !target.type().is_signed()) return {stmt};
    const auto* value = operands_of(stmt).back().as<Cast>();
    const Type bits = regrouping_type(target.type());
    if (!value || value->operand.type() != bits ||
        bits.element_bytes() != target.type().element_bytes()) {
      return {stmt};
    }
    const Expr sum = as_signed_sum(value->operand, target);
    if (!sum) return {stmt};
    const Var holder = SumUpdate{target}.holder();
    holders.emplace(holder.name, holder);
    return {setting(target, sum, stmt.location())};
  });
}

}  // namespace heddle

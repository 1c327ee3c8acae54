#include "generator/parallelize/nests/cell_variables.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/nest.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool is_cell(const Access& cell, const Var& array, const std::vector<Expr>& subscripts) {
  return array == cell.array && Polynomial(subscripts.front()) == cell.index;
}

// `if (x < cell) cell = x` counts too: that cell exists, and is meant to be written.
bool stores_directly(const Block& block, const Access& cell) {
  const auto is_it = [&](const Expr& it) {
    return it.as<Load>() && is_cell(cell, it.as<Load>()->array, it.as<Load>()->subscripts);
  };
  return std::ranges::any_of(block, [&](const Stmt& stmt) {
    const auto* branch = stmt.as<IfThenElse>();
    if (const auto* test = branch ? branch->condition.as<Binary>() : nullptr) {
      return is_ordering(test->op) && (is_it(test->left) || is_it(test->right)) &&
             stores_directly(branch->then_body, cell);
    }
    const auto* store = stmt.as<Store>();
    return store && is_cell(cell, store->array, store->subscripts);
  });
}

bool touches(const Block& block, const Access& cell) {
  return std::ranges::count(accesses_to(cell.array, accesses_in(block)), cell.index,
                            &Access::index) > 0;
}

bool always_runs(const ForLoop& loop, const Domain& place) {
  return place.is_static(loop.begin + loop.end) &&
         proves_nonnegative(Polynomial(trip_count(loop)) - 1, place);
}

// The conditions under which `stmt` stores to the cell, if otherwise it does not touch it.
std::optional<std::vector<Expr>> conditions_for_store(const Stmt& stmt, const Access& cell,
                                                      const std::vector<Expr>& in_place) {
  const Domain outside({stmt});
  const VarSet changed = united(changing_arrays({stmt}, in_place), assigned_vars({stmt}));
  std::vector<Expr> conditions;
  for (Block level = {stmt}; !stores_directly(level, cell);) {
    std::erase_if(level, [&](const Stmt& it) { return !touches({it}, cell); });
    if (level.size() != 1) return {};
    const auto* loop = level.front().as<ForLoop>();
    const auto* branch = level.front().as<IfThenElse>();
    if (!loop && (!branch || touches(branch->else_body, cell))) return {};
    const Expr test = test_to_enter(level.front());
    const bool is_own_header = &level.front().node() == &stmt.node() && !uses_any(test, changed);
    if (!is_own_header && !outside.is_parameter(test)) return {};
    if (!loop || !always_runs(*loop, cell.domain)) conditions.push_back(test);
    level = Block(loop ? loop->body : branch->then_body);
    if (exits_early(level)) return {};
  }
  return conditions;
}

// The cell is touched only where `is_used` holds.
Block through_variable(const Block& run, const Access& cell, const Expr& is_used, Names& names) {
  const Var value = names.derived(cell.array, "value", cell.array.type.element());
  const Expr old_value =
      simplify(select(is_used, load(cell.array, {cell.subscript}), constant(value.type, 0)));
  const Stmt store = make(Store{cell.array, {cell.subscript}, value});
  return concat({with_cell_in_variable(run, {cell.array, {cell.subscript}}, value, old_value),
                 either(is_used, {store}, {}, BranchRole::Plain)});
}

// The cells to which a loop of the block stores again and again.
std::vector<Access> updated_cells(const Block& block) {
  std::vector<Access> cells;
  for (const Stmt& stmt : block) {
    for (const Access& access : accesses_in({stmt})) {
      if (!access.is_write || access.domain.counters().empty()) continue;
      if (!access.domain.is_parameter(access.subscript)) continue;
      if (std::ranges::count(accesses_to(access.array, cells), access.index, &Access::index) == 0)
        cells.push_back(access);
    }
  }
  return cells;
}

// What must hold of sizes for the other accesses of `stmt` to miss the cell, if anything can.
std::optional<std::vector<Expr>> conditions_to_miss(const Stmt& stmt, const Access& cell) {
  std::vector<Access> accesses = accesses_to(cell.array, accesses_in({stmt}, cell.domain));
  std::erase_if(accesses, [&](const Access& it) { return it.index == cell.index; });
  const size_t others = accesses.size();
  accesses.push_back(cell);
  CellComparer cells(std::move(accesses));
  for (size_t other = 0; other < others; ++other) {
    if (cells.may_meet(others, other, {cell.domain.counters().size()})) return {};
  }
  return cells.assumptions();
}

class Promoter {
 public:
  Promoter(const CellContext& context, Names& names) : context_(context), names_(names) {}

  CellVariables run(const Block& block) && {
    result_.block = promote_in(block, context_.place);
    return std::move(result_);
  }

 private:
  Block promote_in(Block block, Domain place) {
    if (!contains_stmt<ForLoop, While>(block)) return block;
    const std::vector<Access> cells = updated_cells(block);
    for (const auto& [name, array] : stored_arrays(block)) {
      for (Access cell : accesses_to(array, cells)) {
        cell.domain = place;
        promote(block, cell);
        place = place.computing(block);
      }
    }
    for (Stmt& stmt : block) {
      const auto* loop = stmt.as<ForLoop>();
      if (!loop && !stmt.as<IfThenElse>()) continue;
      stmt = map_bodies(stmt, [&](const Block& body) {
        return promote_in(body, loop ? place.inside(*loop) : place);
      });
    }
    return block;
  }

  void promote(Block& block, const Access& cell) {
    const auto fits = [&](const Stmt& stmt) { return can_use_variable(stmt, cell); };
    const auto loop = std::ranges::find_if(block, [&](const Stmt& stmt) {
      return touches({stmt}, cell) && !accesses_to(cell.array, updated_cells({stmt})).empty();
    });
    if (loop == block.end() || !fits(*loop)) return;
    auto first = std::find_if_not(std::make_reverse_iterator(loop), block.rend(), fits).base();
    auto end = std::find_if_not(loop + 1, block.end(), fits);

    std::vector<Expr> tests;
    if (!stores_directly({first, end}, cell)) {
      const auto conditions = conditions_for_store(*loop, cell, context_.in_place);
      if (!conditions) return;
      first = loop;
      end = loop + 1;
      for (const Expr& condition : *conditions) {
        const bool is_offered = std::ranges::count(context_.offered, condition) > 0;
        append_once(is_offered ? result_.assumed : tests, condition);
      }
    }
    for (auto stmt = first; context_.has_guard && stmt != end; ++stmt)
      append(result_.assumed, *conditions_to_miss(*stmt, cell));
    const Block run = through_variable({first, end}, cell, simplify(all_of(tests)), names_);
    block.insert(block.erase(first, end), run.begin(), run.end());
    result_.arrays.emplace(cell.array.name, cell.array);
  }

  bool can_use_variable(const Stmt& stmt, const Access& cell) const {
    if (exits_early({stmt}) || !Domain({stmt}).is_parameter(cell.subscript)) return false;
    const VarSet used = used_vars({stmt});
    const bool has_other_name = std::ranges::any_of(context_.in_place, [&](const Expr& it) {
      return output_of(it) == cell.array && used.contains(input_of(it).name);
    });
    if (has_other_name || is_pointed_into({stmt}, cell.array)) return false;
    const auto conditions = conditions_to_miss(stmt, cell);
    return conditions && (conditions->empty() || context_.has_guard);
  }

  const CellContext& context_;
  Names& names_;
  CellVariables result_;
};

}  // namespace

Expr test_to_enter(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return loop ? less(loop->begin, loop->end) : stmt.as<IfThenElse>()->condition;
}

CellVariables with_cells_in_variables(const Block& block, const CellContext& context,
                                      Names& names) {
  return Promoter(context, names).run(block);
}

}  // namespace heddle

#include "generator/parallelize/guards/device_values.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/place_region.h"
#include "generator/target/thresholds/placement.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool is_stepped(const Block& block, const Var& var) {
  return contains_stmt<While>(
      block, [&](const While& it) { return assigned_vars(it.next).contains(var.name); });
}

// The variables whose values follow from those of `vars`, and these.
VarSet with_followers(const VarSet& vars, Block block) {
  for (const auto& [name, var] : vars) {
    const Expr cell = load({"'cell", pointer_to(var.type.scalar)}, {constant(index_type, 0)});
    block.push_back(make(Assign{var, cell}));
  }
  return loaded_vars(block);
}

bool steers_loops(const VarSet& vars, const Block& block) {
  return count_stmts(block,
                     [&](const Stmt& it) {
                       const auto is_steered = [&](const Expr& operand) {
                         return uses_any(operand, vars);
                       };
                       return !bodies_of(it).empty() && contains_stmt<ForLoop, While>({it}) &&
                              std::ranges::any_of(operands_of(it), is_steered);
                     }) > 0 ||
         std::ranges::any_of(accesses_in(block),
                             [&](const Access& it) { return uses_any(it.subscript, vars); });
}

}  // namespace

Expr fetched(const Expr& expr) {
  return rewrite_exprs(expr, [](const Expr& node) {
    const auto* cell = node.as<Load>();
    return cell ? call(node.type(), Intrinsic::Fetch, {address(cell->array, cell->subscripts)})
                : node;
  });
}

Caveat waiting_caveat() {
  return {
      CaveatKind::WaitsForStream,
      "Waits for the stream to read values that steer it, so it cannot be captured in a graph."};
}

VarSet carried_by_loops(const Block& block) {
  VarSet carried;
  for (const Stmt& stmt : block) {
    if (stmt.as<ForLoop>() && (contains_expr<Load>(Block{stmt}) || contains_stmt<Store>({stmt})))
      carried.merge(carried_vars(*stmt.as<ForLoop>()));
  }
  std::erase_if(carried, [&, loaded = loaded_vars(block)](const auto& entry) {
    return !entry.second.type.is_value() || loaded.contains(entry.first);
  });
  return carried;
}

Block with_long_folds_in_scratch(const Block& block, ScheduleContext& context) {
  for (auto at = block.begin(); at != block.end(); ++at) {
    const auto* loop = at->as<ForLoop>();
    if (!loop || !pointers_among(used_vars({*at})).empty() ||
        long_loop_depth({*at}, thresholds::most_launcher_trips) == 0)
      continue;
    const VarSet results = carried_vars(*loop);
    const VarSet own = declared_vars({block.begin(), at});
    if (results.empty() || !used_vars(loop->body).contains(loop->counter.name) ||
        united(own, results).size() != own.size() ||
        steers_loops(with_followers(results, block), block))
      continue;
    ScheduleContext trial = context;
    Block allocations;
    Block before(block.begin(), at);
    Block own_loop = {*at};
    Block after(at + 1, block.end());
    for (const auto& [name, var] : results) {
      const Var cell{name, pointer_to(var.type.scalar)};
      allocations.push_back(make(Allocate{cell, {constant(int_type, 1)}, Memory::Scratch}));
      trial.scratch.emplace(name, cell);
      for (Block* part : {&before, &own_loop, &after}) *part = through_cell(*part, var, cell);
    }
    if (schedule_region(own_loop, trial).nests.empty()) continue;
    context.scratch = trial.scratch;
    return with_long_folds_in_scratch(concat({allocations, before, own_loop, after}), context);
  }
  return block;
}

std::optional<InScratch> keep_in_scratch(const Block& block, const VarSet& also,
                                         ScheduleContext& context) {
  const VarSet loaded = with_followers(also, block);
  InScratch result{.code = block};
  std::erase_if(result.code, [](const Stmt& stmt) { return stmt.as<Allocate>(); });
  const auto allocate = [&](const Var& like, const Expr& cells) {
    const Var array{like.name, pointer_to(like.type.scalar)};
    result.allocations.push_back(make(Allocate{array, {cells}, Memory::Scratch}));
    context.scratch.emplace(array.name, array);
    return array;
  };
  for (const Stmt& stmt : block) {
    if (const auto* it = stmt.as<Allocate>()) {
      if (it->memory == Memory::Scratch) {
        result.allocations.push_back(stmt);
        continue;
      }
      if (it->extents.size() > 1 && is_pointed_into(block, it->array)) return {};
      Expr cells = it->extents.front();
      for (const Expr& extent : it->extents | std::views::drop(1)) cells = simplify(cells * extent);
      const Var array = allocate(it->array, cells);
      result.code = rename(rewrite_cells(result.code,
                                         [&](const Load& cell) -> Expr {
                                           if (cell.array != it->array) return {};
                                           Expr flat = cell.subscripts.front();
                                           for (size_t at = 1; at < it->extents.size(); ++at)
                                             flat = flat * cast(index_type, it->extents[at]) +
                                                    cell.subscripts[at];
                                           return load(array, {simplify(flat)}, cell.location);
                                         }),
                           it->array, array);
    }
    const auto* it = stmt.as<Declare>();
    if (!it || !loaded.contains(it->var.name)) continue;
    // These stay with the launcher, which can keep them up if it runs the loop that changes them.
    if (!it->var.type.is_value() || is_stepped(block, it->var)) continue;
    result.code = through_cell(result.code, it->var, allocate(it->var, constant(int_type, 1)));
  }
  return result;
}

Block with_fetched_header(const Stmt& stmt, Names& names) {
  Block code;
  const Stmt header = map_operands(stmt, [&](const Expr& operand) -> Expr {
    if (!contains_expr<Load>(operand) || !stmt.as<ForLoop>()) return fetched(operand);
    const Var bound = names.derived(stmt.as<ForLoop>()->counter, "bound", operand.type());
    code.push_back(make(Declare{bound, fetched(operand)}));
    return bound;
  });
  code.push_back(header);
  return code;
}

Stmt stopping_on_failure(const Stmt& loop) {
  While it = *loop.as<While>();
  it.condition = all_of({it.condition, call(bool_type, Intrinsic::IsHealthy, {})});
  return make(it, loop.location());
}

}  // namespace heddle

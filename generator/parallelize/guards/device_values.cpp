#include "generator/parallelize/guards/device_values.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/sweeps.h"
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

}  // namespace

Expr fetched(const Expr& expr) {
  return rewrite_exprs(expr, [](const Expr& node) {
    const auto* cell = node.as<Load>();
    return cell ? call(node.type(), Intrinsic::Fetch, {address(cell->array, cell->subscripts)})
                : node;
  });
}

VarSet with_followers(const VarSet& vars, Block block) {
  for (const auto& [name, var] : vars) {
    const Expr cell = load({"'cell", pointer_to(var.type.scalar)}, {constant(index_type, 0)});
    block.push_back(make(Assign{var, cell}));
  }
  return loaded_vars(block);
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

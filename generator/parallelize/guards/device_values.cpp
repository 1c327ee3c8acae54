#include "generator/parallelize/guards/device_values.h"

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool is_stepped(const Block& block, const Var& var) {
  return contains_stmt<While>(
      block, [&](const While& it) { return assigned_vars(it.next).contains(var.name); });
}

Expr fetched(const Expr& expr) {
  return rewrite_exprs(expr, [](const Expr& node) {
    const auto* cell = node.as<Load>();
    return cell ? call(node.type(), Intrinsic::Fetch, {address(cell->array, cell->subscripts)})
                : node;
  });
}

}  // namespace

std::optional<InScratch> keep_in_scratch(const Block& block, ScheduleContext& context) {
  const VarSet loaded = loaded_vars(block);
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
      if (it->extents.size() != 1) return {};
      result.code = rename(result.code, it->array, allocate(it->array, it->extents.front()));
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

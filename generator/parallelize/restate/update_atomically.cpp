#include "generator/parallelize/restate/update_atomically.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/updates.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool ignores_order(const Reduce& update) {
  const Type type = read_cell(update.cells.front()).type();
  if (update.cells.size() > 1 || type.element_bytes() < int_type.element_bytes()) return false;
  if (type.is_float()) return update.op == ReduceOp::FloatMin || update.op == ReduceOp::FloatMax;
  return update.op != ReduceOp::Add && update.op != ReduceOp::Last;
}

// Only the updates of the first kind that it meets.
Block with_atomics(const Block& block, const Var& array, std::optional<ReduceOp>& op) {
  return mapped(block, [&](const Stmt& stmt) {
    const auto update = as_update(stmt, {});
    if (!update || holder_of(update->cells.front()) != array || !ignores_order(*update) ||
        op.value_or(update->op) != update->op || uses(update->values.front(), array))
      return map_bodies(stmt, [&](const Block& body) { return with_atomics(body, array, op); });
    op = update->op;
    const Expr value = simplify(cast(array.type.element(), update->values.front()));
    return make(Evaluate{call(void_type, Intrinsic::AtomicUpdate,
                              {update->cells.front(), value, combiner_for(*op)})},
                stmt.location());
  });
}

}  // namespace

std::optional<Restatement> update_atomically(const Block& region, ScheduleContext& /*context*/) {
  if (!as_lone_loop(region)) return {};
  Restatement result{region, "its scattered updates are atomic"};
  for (const auto& [name, array] : scattered_arrays(region)) {
    std::optional<ReduceOp> op;
    const Block code = with_atomics(with_plain_updates(result.code, {{name, array}}), array, op);
    // Another order of a product might overflow.
    if ((op == ReduceOp::Multiply && array.type.element().is_signed()) ||
        is_pointed_into(region, array) || !accesses_to(array, accesses_in(code)).empty())
      continue;
    result.code = code;
    result.kept_apart.emplace(name, array);
  }
  return result.kept_apart.empty() ? std::nullopt : std::optional(result);
}

}  // namespace heddle

#include "generator/gpu/reduce/sums/jam_rows.h"

#include <algorithm>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/sums/offsets.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/plan.h"
#include "ir/records.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// With the values that all rows share first, one loop over the rows holds all the rest.
Block with_shared_values_first(Block body, const VarSet& varying) {
  std::ranges::stable_partition(body, [&](const Stmt& it) {
    return it.as<Declare>() && !varying.contains(it.as<Declare>()->var.name);
  });
  for (Stmt& stmt : body) {
    if (is_rolled(stmt))
      stmt =
          map_bodies(stmt, [&](const Block& it) { return with_shared_values_first(it, varying); });
  }
  return body;
}

// The two operations would each have a branch, which keeps the rows' arithmetic from overlapping.
Block with_inverse_roots(Block body) {
  for (const Stmt& stmt : Block(body)) {
    if (const auto* it = stmt.as<Declare>(); it && it->value && as_call(it->value, Intrinsic::Sqrt))
      body = with_value_forwarded(body, it->var);
  }
  for (Stmt& stmt : body) stmt = map_bodies(stmt, with_inverse_roots);
  return rewrite_exprs(body, [](const Expr& expr) {
    const auto* it = as_binary(expr, BinaryOp::Div);
    const Call* root = it ? as_call(it->right, Intrinsic::Sqrt) : nullptr;
    const bool is_inverse = root && simplify(it->left) == float_constant({Scalar::F32}, 1);
    return is_inverse ? call(expr.type(), Intrinsic::InverseRoot, root->arguments) : expr;
  });
}

Block jam_kernel(KernelSite& site) {
  const Plan* plan = site.kernel.plan.get();
  if (!plan || !holds_sweep(site.nest.body) || site.nest.loops.empty()) return site.unchanged();
  std::vector<ForLoop> loops = site.nest.loops;
  const ForLoop rows = loops.back();
  const Digits held = digits_along(plan->layout.registers, plan->axis_of(rows.counter));
  if (held.empty()) return site.unchanged();
  const Expr group = held.front().extent;
  const Var first = site.names.derived(rows.counter, "first", index_type);
  const Var row = site.names.derived(rows.counter, "local", int_type);

  const Var step = plan->axes.back();
  Block code = team_code(site, [&](ForLoop sweep) -> Block {
    sweep.begin = sweep.begin + team_thread();
    sweep.step = cast(sweep.counter.type, team_size());
    sweep.binding = Binding::Serial;
    if (!site.context.strict_fp) sweep.body = with_inverse_roots(sweep.body);
    return {make(sweep)};
  });
  const auto is_sweep = [&](const Stmt& it) {
    return is_rolled(it) && it.as<ForLoop>()->counter == step;
  };
  const auto sweep = std::ranges::find_if(code, is_sweep);
  const VarSet varying = varying_vars(rows.counter, code);
  *sweep = with_shared_values_first({*sweep}, varying).front();
  const Stmt tail = make(IfThenElse{binary(BinaryOp::Equal, rows.counter, first + Expr(row)),
                                    {sweep + 1, code.end()}});
  code.erase(sweep + 1, code.end());
  code.push_back(tail);
  const auto is_outer = [&](const Stmt& it) {
    return is_rolled(it) && !intersect(used_vars({without_bodies(it)}), varying);
  };
  const Jam jam{rows.counter,
                group,
                row,
                "rows",
                [&](const Block& it) { return std::ranges::any_of(it, is_outer); },
                [&](Block body) {
                  body.insert(body.begin(),
                              declare(rows.counter, minimum(first + Expr(row), rows.end - 1)));
                  return unrolled(row, group, body);
                }};

  loops.back() = {first, rows.begin, rows.end, {}, Binding::Parallel, cast(index_type, group)};
  std::vector<Expr> counts = trip_counts(loops);
  counts.back() = tiles_in(counts.back(), group);
  const Var number = site.names.fresh("team_number", index_type);
  Block body = {declare(number, cast(index_type, grid_query(GridValue::BlockIndex, 0)) *
                                        grid_query(GridValue::BlockSize, 1) +
                                    grid_query(GridValue::ThreadIndex, 1))};
  append(body, unfold(number, loops, counts));
  body.push_back(
      make(IfThenElse{binary(BinaryOp::GreaterEqual, loops.front().counter, loops.front().end),
                      {make(Exit{ExitKind::Return})}}));
  append(body, *jammed(code, jam, site.names));
  const Var grid = site.names.fresh("grid", records::dim3);
  site.kernel.grid = grid;
  const Expr blocks = tiles_in(product_of(counts), field(site.kernel.block, "y"));
  return {declare(grid, call(grid.type, Intrinsic::GridOf, {blocks})), site.with_body(body)};
}

}  // namespace

Program jam_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, jam_kernel);
}

}  // namespace heddle

#include "generator/gpu/tile/load_ahead.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_flow.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/target/thresholds/budgets.h"
#include "generator/target/thresholds/elements.h"
#include "ir/intrinsics.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool has_branches(const Expr& expr) {
  const auto* it = as_binary(expr, BinaryOp::Div, BinaryOp::Mod);
  if (it) return expr.type().is_float() || (expr.type() == index_type && !evaluate(it->right));
  return expr.as<Call>() && expr.type().is_float() && !has(expr, Trait::Light);
}

// A load as the body spells it, and in terms of the counter and what the loop leaves alone.
using Ahead = std::pair<Expr, Expr>;

// Those that differ from step to step and from thread to thread, and so come from afar.
std::vector<Ahead> streamed_loads(const ForLoop& loop, const VarSet& own, const KernelSite& site) {
  const VarSet changing =
      united(changing_arrays(loop.body, site.kernel.in_place), changed_locals(loop.body));
  const VarSet unknown = united(changing, declared_vars(loop.body));
  Substitution values;
  for (const Stmt& stmt : loop.body) {
    const auto* it = stmt.as<Declare>();
    if (!it || !it->value || changing.contains(it->var.name)) continue;
    const Expr value = substitute(it->value, values);
    if (node_count(value) <= thresholds::most_readable_nodes) values[it->var.name] = value;
  }
  std::vector<Ahead> loads;
  for (const Access& access : accesses_in(loop.body)) {
    const Expr cell = load(access.array, {access.subscript});
    const Expr plain = substitute(cell, values);
    if (!access.is_write && !access.is_conditional && !uses_any(plain, unknown) &&
        uses(plain, loop.counter) && uses_any(plain, own) && !any_expr(plain, has_branches))
      append_once(loads, Ahead{cell, plain});
  }
  return loads;
}

Block in_batches(const ForLoop& loop, const std::vector<Ahead>& loads, Names& names) {
  const int steps = std::clamp(thresholds::loads_ahead / static_cast<int>(loads.size()), 2,
                               thresholds::most_steps_ahead);
  const Expr batch = named_constant("steps_ahead", steps);
  const Var first = names.derived(loop.counter, "first", loop.counter.type);
  const Var end = names.derived(loop.counter, "end", loop.counter.type);
  const Var step = names.fresh("step", int_type);
  const Expr own = first + Expr(step);
  Block body;
  Block fetch = {declare(loop.counter, minimum(own, end - 1))};
  std::vector<Expr> held;
  for (const auto& [cell, plain] : loads) {
    const Var& array = cell.as<Load>()->array;
    const Var registers = names.derived(array, "ahead", array_of(array.type.scalar, 1));
    body.push_back(make(Allocate{registers, {batch}}));
    fetch.push_back(make(Store{registers, {step}, plain}));
    held.push_back(load(registers, {step}));
  }
  const ExprRewriter from_registers = [&](const Expr& expr) {
    const auto found = std::ranges::find(loads, expr, &Ahead::first);
    return found == loads.end() ? map_operands(expr, from_registers) : held[found - loads.begin()];
  };
  const Block work = rewrite_stmts(
      loop.body, [&](const Stmt& it) { return Block{map_operands(it, from_registers)}; });
  body.push_back(unrolled(step, batch, fetch));
  body.push_back(unrolled(
      step, batch, {declare(loop.counter, own), make(IfThenElse{less(loop.counter, end), work})}));
  return {declare(end, loop.end),
          make(ForLoop{first, loop.begin, end, body, Binding::Serial, cast(first.type, batch)})};
}

Block load_ahead_in(KernelSite& site) {
  const Kernel& kernel = site.kernel;
  if (kernel.root != RootOperation::Elements || site.nest.loops.empty() || !kernel.plan ||
      !kernel.plan->streams.empty() || !kernel.plan->layout.registers.empty())
    return site.unchanged();
  const VarSet own = varying_vars(site.nest.loops.back().counter, site.nest.body);
  site.nest.body = rewrite_stmts(site.nest.body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->step || loop->binding == Binding::Seldom ||
        evaluate(trip_count(*loop)).value_or(INT64_MAX) <= thresholds::most_steps_ahead ||
        contains_stmt<ForLoop, While, Exit, Evaluate>(loop->body) ||
        !any_expr(loop->body, has_branches))
      return {stmt};
    const std::vector<Ahead> loads = streamed_loads(*loop, own, site);
    if (loads.empty() || std::ssize(loads) > thresholds::loads_ahead) return {stmt};
    site.remark("loop '" + stem_of(loop->counter.name) + "' loads several steps ahead");
    return in_batches(*loop, loads, site.names);
  });
  return {site.with_body(site.nest.to_block())};
}

}  // namespace

Program load_ahead(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, load_ahead_in);
}

}  // namespace heddle

#include "generator/parallelize/restate/restatement.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/normalize/count_loops.h"
#include "generator/normalize/privatize.h"
#include "generator/normalize/select_values.h"
#include "generator/normalize/widen_subscripts.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

namespace {

// The normal form has forgotten that a counter fits the user's type.
Block with_exact_casts(const Block& block, const Ranges& known) {
  return mapped(block, [&](const Stmt& stmt) {
    Ranges inner = known;
    if (const auto* it = stmt.as<ForLoop>())
      inner.assume(it->counter, {known.of(it->begin).low, known.of(it->end).high - 1});
    const Stmt head = rewrite_operands(stmt, [&](const Expr& node) {
      const auto* it = node.as<Cast>();
      const bool fits = it && it->operand.type() == index_type && node.type().is_integer() &&
                        range_of(node.type()).contains(known.of(it->operand));
      return fits ? exact_cast(node.type(), it->operand) : node;
    });
    return map_bodies(head, [&](const Block& body) { return with_exact_casts(body, inner); });
  });
}

}  // namespace

Block normalized(const Block& region, ScheduleContext& context, bool assumes_apart) {
  Program program{.host = {.body = with_exact_casts(region, {})}};
  for (const auto& [name, var] : free_vars(region)) {
    const auto known = std::ranges::find(context.parameters, var, &Parameter::var);
    Parameter parameter = known != context.parameters.end() ? *known : Parameter{var};
    parameter.is_restrict |= context.scratch.contains(name) || context.kept_apart.contains(name);
    program.host.parameters.push_back(parameter);
  }
  PassContext own = context.pass;
  own.assume_no_overlap |= assumes_apart;
  for (const PassFunction pass : {count_loops, privatize, select_values, widen_subscripts})
    program = pass(std::move(program), own);
  return context.names.renewed(program.host.body);
}

VarSet steering_arrays(const Block& block) {
  VarSet arrays;
  for (const While& loop : stmts_in<While>(block))
    arrays.merge(pointers_among(used_vars(loop.condition)));
  return arrays;
}

const ForLoop* as_lone_loop(const Block& region) {
  return region.size() == 1 ? region.front().as<ForLoop>() : nullptr;
}

Block located(const Block& block, const SourceLocation& location) {
  return rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    return {stmt.location().file ? stmt : Stmt(StmtNode{stmt.node().kind, location})};
  });
}

}  // namespace heddle

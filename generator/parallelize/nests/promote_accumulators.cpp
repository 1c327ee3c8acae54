#include "generator/parallelize/nests/promote_accumulators.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {
namespace {

using namespace ir;

// The loops and branches that hold all of the body's work, and that the launcher can judge.
Block gates_in(Block body, const Domain& launcher) {
  Block gates;
  while (true) {
    std::erase_if(body, [](const Stmt& it) { return it.as<Declare>(); });
    const auto* loop = body.size() == 1 ? body.front().as<ForLoop>() : nullptr;
    const auto* branch = body.size() == 1 ? body.front().as<IfThenElse>() : nullptr;
    if (!loop && (!branch || !branch->else_body.empty())) return gates;
    const Expr test = test_to_enter(body.front());
    if (launcher.is_parameter(test) && without_traps(test) == test) gates.push_back(body.front());
    body = Block(loop ? loop->body : branch->then_body);
  }
}

Block promote_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty()) return site.unchanged();
  const Block gates = gates_in(nest.body, Domain(site.kernel.body));
  const CellVariables promoted = accumulators_of(nest, site.kernel.in_place, site.names);
  for (const auto& [name, array] : promoted.arrays)
    site.remark("a cell of '" + stem_of(name) + "' is kept in a register");
  std::vector<Expr> has_work;
  for (const Stmt& gate : gates) {
    if (std::ranges::count(promoted.assumed, test_to_enter(gate)) == 0) continue;
    const auto* loop = gate.as<ForLoop>();
    has_work.push_back(loop ? at_most(1, Polynomial(trip_count(*loop))) : test_to_enter(gate));
  }
  nest.body = promoted.block;
  const Stmt kernel = site.with_body(nest.to_block());
  return {has_work.empty() ? kernel : make(IfThenElse{all_of(has_work), {kernel}})};
}

}  // namespace

CellVariables accumulators_of(const Nest& nest, const std::vector<Expr>& in_place, Names& names) {
  CellContext context{Domain(nest.to_block()), in_place};
  for (const Stmt& gate : gates_in(nest.body, context.place))
    context.offered.push_back(test_to_enter(gate));
  for (const ForLoop& loop : nest.loops) context.place = context.place.inside(loop);
  return with_cells_in_variables(nest.body, context, names);
}

Program promote_accumulators(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, promote_in_kernel);
}

}  // namespace heddle

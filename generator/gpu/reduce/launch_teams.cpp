#include "generator/gpu/reduce/launch_teams.h"

#include "generator/analysis/bounds.h"
#include "generator/analysis/index_math.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/reductions/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Threads with nothing to do leave, unless their block has bins to look after.
Block only_if_before(const Expr& value, const Expr& end, const Block& body, bool may_leave) {
  if (!may_leave) return {make(IfThenElse{less(value, end), body})};
  Block code = {
      make(IfThenElse{binary(BinaryOp::GreaterEqual, value, end), {make(Exit{ExitKind::Return})}})};
  append(code, body);
  return code;
}

}  // namespace

Block launch_teams(const Block& body, bool fills_a_block, KernelSite& site) {
  const std::vector<ForLoop>& loops = site.nest.loops;
  const Var team = *site.kernel.block.as<Var>();
  if (loops.empty()) {
    site.kernel.grid = int_constant(1);
    site.kernel.block = threads_in(team);
    return {site.with_body(body)};
  }

  const bool may_leave = !contains_stmt<Evaluate>(site.nest.body);
  const Domain launcher(site.kernel.body);
  Expr number = cast(index_type, grid_query(GridValue::BlockIndex, 0));
  if (!fills_a_block)
    number = number * grid_query(GridValue::BlockSize, 1) + grid_query(GridValue::ThreadIndex, 1);
  const Var named = site.names.fresh("team_number", index_type);

  // The innermost counter changes fastest. The outermost one alone can pass a fixed end.
  Block code = body;
  Expr rest = loops.size() == 1 ? number : Expr(named);
  Expr teams = constant(index_type, 1);
  for (size_t at = loops.size(); at-- > 0;) {
    const ForLoop& loop = loops[at];
    const Expr trips = simplify(without_traps(most_trips(loops, at, site.kernel.body)->to_expr()));
    if ((at == 0 && !fills_a_block) || !launcher.is_parameter(loop.begin + loop.end))
      code = only_if_before(loop.counter, loop.end, code, may_leave);
    code.insert(code.begin(), declare(loop.counter, loop.begin + (at == 0 ? rest : rest % trips)));
    rest = rest / trips;
    teams = trips * teams;
  }
  code.insert(code.begin(), declare(named, number));

  const Var grid = site.names.fresh("grid", team.type);
  const Expr blocks = fills_a_block ? teams : tiles_in(teams, field(unsigned_type, team, "y"));
  site.kernel.grid = grid;
  return {declare(grid, call(grid.type, "heddle::grid_of", {blocks})), site.with_body(code)};
}

}  // namespace heddle

#include "generator/gpu/reduce/sums/deal_rows.h"

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/sums/plan_uneven_rows.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/unfold.h"
#include "generator/target/card.h"
#include "ir/plan.h"
#include "ir/records.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Has code for a team as wide as its block run on any `width` lanes of a warp.
Block on_lanes(const Block& code, const Var& member, const Var& width) {
  return rewrite_exprs(code, [&](const Expr& expr) -> Expr {
    if (expr == team_thread()) return member;
    if (expr == team_size()) return width;
    if (!has(expr, Trait::SyncsBlock)) return expr;
    Call helper = *expr.as<Call>();
    helper.arguments.emplace_back(width);
    return Expr({expr.type(), helper});
  });
}

class Dealer {
 public:
  explicit Dealer(KernelSite& site) : site_(site) {}

  Block on_warps() const {
    const Var first = names_.fresh("first_row", index_type);
    const Var length = names_.fresh("length", index_type);
    const Expr lane = team_thread();
    const Expr rows = iteration_count(site_.nest);
    const Expr warps = grid_query(GridValue::BlockSize, 1);
    const Expr warp = cast(index_type, grid_query(GridValue::BlockIndex, 0)) * warps +
                      grid_query(GridValue::ThreadIndex, 1);
    Block measure = unfold(first + lane, site_.nest.loops);
    measure.push_back(make(Assign{length, index_constant(0)}));
    append(measure, *measure_row(site_, length));
    const Expr is_long = less(cast(index_type, uneven_.longest), length);
    const Stmt list =
        make(Evaluate{call(void_type, Intrinsic::Enlist, {uneven_.long_rows, first + lane})});
    const Expr has_row =
        all_of({less(cast(int_type, lane), uneven_.warp_rows), less(first + lane, rows)});

    const Var turn = names_.fresh("turn", records::deduced);
    const Var width = names_.fresh("width", unsigned_type);
    const Var member = names_.fresh("member", unsigned_type);
    const Expr row = field(int_type, turn, "row");
    const Expr lanes = field(unsigned_type, turn, "width");
    Block work = {declare(width, lanes),
                  declare(member, binary(BinaryOp::BitAnd, lane, width - 1))};
    append(work, unfold(first + row, site_.nest.loops));
    append(work, on_lanes(row_code(int_type, team_size()), member, width));

    const Stmt no_row = make(Assign{length, index_constant(-1)});
    const Block body = {
        comment("Each lane measures a row. One with no row, or a long one, asks for no lanes."),
        declare(first, warp * uneven_.warp_rows),
        declare(length, index_constant(-1)),
        make(IfThenElse{has_row, measure}),
        make(IfThenElse{is_long, {list, no_row}}),
        comment("In each turn the longest rows that are left share the warp."),
        declare(turn, call(turn.type, Intrinsic::FirstTurn, {cast(int_type, length)},
                           {uneven_.lane_cells})),
        make(While{less(constant(unsigned_type, 0), lanes),
                   {make(IfThenElse{binary(BinaryOp::GreaterEqual, row, int_constant(0)), work})},
                   {make(Assign{turn, call(turn.type, Intrinsic::NextTurn, {turn})})}})};
    return launch(tiles_in(rows, uneven_.warp_rows * field(site_.kernel.block, "y")), body);
  }

  Block on_blocks() const {
    const Var place = names_.fresh("place", index_type);
    const auto listed = [&](const Expr& at) {
      return cast(index_type, load(uneven_.long_rows, {at}));
    };
    const auto of_grid = [](GridValue value) { return cast(index_type, grid_query(value, 0)); };
    const Expr threads = plan_.layout.lanes.front().extent;
    Block work = unfold(listed(place + 1), site_.nest.loops);
    append(work, row_code(index_type, threads));
    const Stmt loop = make(ForLoop{place, of_grid(GridValue::BlockIndex), listed(index_constant(0)),
                                   work, Binding::Serial, of_grid(GridValue::GridSize)});
    return launch(minimum(tiles_in(card_threads(), threads), iteration_count(site_.nest)), {loop});
  }

 private:
  // `type` holds a row's length.
  Block row_code(const Type& type, const Expr& threads) const {
    return team_code(site_, [&](const ForLoop& it) { return walk(it, type, cast(type, threads)); });
  }

  Block walk(const ForLoop& sweep, const Type& type, const Expr& threads) const {
    const Expr batch = plan_.layout.registers.front().extent;
    const Var begin = names_.derived(sweep.counter, "begin", sweep.counter.type);
    const Var count = names_.derived(sweep.counter, "count", type);
    const Var step = names_.derived(sweep.counter, "step", type);
    ForLoop loop{step, cast(type, team_thread()), count, {}, Binding::Serial, threads};
    if (evaluate(batch) == 1 || writes_memory(sweep.body) ||
        intersect(stored_arrays(sweep.body), free_vars(sweep.body))) {
      loop.body = {declare(sweep.counter, begin + Expr(step))};
      append(loop.body, sweep.body);
    } else {
      const Var cell = names_.fresh("cell", int_type);
      const Var offset = names_.derived(sweep.counter, "offset", type);
      Block body = {declare(offset, step + cell * threads),
                    declare(sweep.counter, begin + minimum(offset, count - 1))};
      Block restore;
      for (const auto& [name, var] : carried_vars(sweep)) {
        const Var before = names_.derived(var, "before", var.type);
        body.push_back(declare(before, var));
        restore.push_back(make(Assign{var, before}));
      }
      append(body, sweep.body);
      body.push_back(make(IfThenElse{binary(BinaryOp::GreaterEqual, offset, count), restore}));
      loop.body = {unrolled(cell, batch, body)};
      loop.step = threads * batch;
    }
    return {declare(begin, sweep.begin),
            declare(count, maximum(sweep.end - begin, constant(begin.type, 0))), make(loop)};
  }

  Block launch(const Expr& blocks, const Block& body) const {
    const Var grid = names_.fresh("grid", records::dim3);
    site_.kernel.grid = grid;
    return {declare(grid, call(grid.type, Intrinsic::GridOf, {blocks})), site_.with_body(body)};
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const UnevenRows& uneven_ = plan_.uneven;
};

}  // namespace

Program deal_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    if (!site.kernel.plan || !site.kernel.plan->uneven.exist()) return site.unchanged();
    return site.kernel.plan->uneven.warp_rows ? Dealer(site).on_warps() : Dealer(site).on_blocks();
  });
}

}  // namespace heddle

#include "generator/gpu/resident/resident_group.h"

#include <optional>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/reduce/reduce_over.h"
#include "generator/gpu/resident/step_nest.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/target/thresholds/steps.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Stmt strided(const ForLoop& loop, const Expr& start, const Expr& step, Block body,
             Binding binding = Binding::Serial) {
  return make(ForLoop{loop.counter, loop.begin + start, loop.end, std::move(body), binding,
                      cast(loop.counter.type, step)});
}

Block only_if(const Expr& condition, const Block& body) {
  return body.empty() ? Block{} : Block{make(IfThenElse{condition, body})};
}

// One iteration of the innermost loop, if there is such a one.
Block at_offset(const Nest& nest, const Expr& offset) {
  const ForLoop& row = nest.loops.back();
  return {declare(row.counter, row.begin + offset),
          make(IfThenElse{less(row.counter, row.end), nest.body})};
}

// How much longer each row is than the one before, where that is a constant.
std::optional<int64_t> growth_of_rows(const Nest& nest) {
  return Polynomial(trip_count(nest.loops.back())).stride(nest.loops.end()[-2].counter);
}

// The rows of which a thread takes a cell at once. Several need a body that ends in its one store.
int batch_for(const Nest& nest) {
  const auto* store = nest.body.empty() ? nullptr : nest.body.back().as<Store>();
  if (!store || !store->array.type.is_pointer() || !growth_of_rows(nest)) return 1;
  const Block before(nest.body.begin(), nest.body.end() - 1);
  const Expr& subscript = store->subscripts.front();
  if (writes_memory(before) || !assigned_vars(before).empty() || contains_expr<Load>(subscript) ||
      uses_any(subscript, declared_vars(before))) {
    return 1;
  }
  return thresholds::batch_rows;
}

}  // namespace

ResidentGroup::ResidentGroup(Residents residents, const Target& target, Names& names)
    : residents_(residents),
      warp_lanes_(constant(unsigned_type, target.warp_lanes)),
      names_(names) {
  const auto named = [&](const char* name, const Expr& value, const Type& type = unsigned_type) {
    Var var = names.fresh(name, type);
    prologue_.push_back(declare(var, value));
    return var;
  };
  const Expr block = grid_query(GridValue::BlockIndex, 0);
  const Expr blocks = grid_query(GridValue::GridSize, 0);
  const bool is_grid = residents == Residents::Grid;
  lane_ = named("lane", team_thread() % warp_lanes_);
  // Neighbouring warps of a short loop are in different blocks, so that no cache serves them all.
  thread_ =
      named("thread", is_grid ? (team_thread() / warp_lanes_ * blocks + block) * warp_lanes_ + lane_
                              : team_thread());
  threads_ = named("threads", is_grid ? blocks * team_size() : team_size());
  warp_ =
      named("warp", (is_grid ? block * team_size() + team_thread() : team_thread()) / warp_lanes_,
            int_type);
  warps_ = named("warps", threads_ / warp_lanes_, int_type);
}

Expr ResidentGroup::is_first_thread() const {
  return binary(BinaryOp::Equal, thread_, constant(unsigned_type, 0));
}

Stmt ResidentGroup::barrier() const {
  if (residents_ == Residents::Block) return make(Barrier{});
  return make(Evaluate{call(void_type, Intrinsic::SyncGrid, {})});
}

Block ResidentGroup::share(const Nest& nest, const std::vector<Expr>& in_place) {
  if (strip_of(nest)) return in_strips(nest);
  if (!contains_stmt<Reduce>(nest.body)) return share_unchecked(nest);
  const Block sweep = with_binding(nest.to_block(), Binding::Parallel, Binding::Team);
  const CheckedSweep checked =
      check_range(sweep.front(), {}, changing_arrays(sweep, in_place), names_);
  Block code = checked.before;
  append(code,
         share_unchecked(nest_of(with_binding({checked.sweep}, Binding::Team, Binding::Parallel))));
  for (const Stmt& check : checked.after) {
    IfThenElse branch = *check.as<IfThenElse>();
    branch.then_body = rewrite_stmts(branch.then_body, [&](const Stmt& stmt) {
      const ForLoop* loop = as_seldom_sweep(stmt);
      return loop ? share_unchecked({{*loop}, loop->body}) : Block{stmt};
    });
    if (is_seldom(check)) branch.then_body.push_back(barrier());
    code.push_back(make(branch));
  }
  return code;
}

Block ResidentGroup::share_unchecked(Nest nest) {
  const Group group{[&](const Var& value, const Expr& combiner, const Expr& spare) {
    if (residents_ == Residents::Block)
      return call(value.type, Intrinsic::AcrossBlock, {value, combiner});
    partials_.push_back(names_.derived(value, "parts", pointer_to(value.type.scalar)));
    return call(value.type, Intrinsic::AcrossGrid, {value, combiner, spare, partials_.back()});
  }};
  const SharedLoop loop = reduce_over(group, nest.body, {}, names_);
  nest.body = loop.body;
  const Block shared = nest.loops.size() > 1
                           ? in_pieces(nest)
                           : Block{strided(nest.loops.front(), thread_, threads_, nest.body)};
  return concat({loop.before, shared, loop.after});
}

// A piece is a warp's worth of one row, or of a batch of rows. A block's warps take pieces from
// neighbouring rows, which share the cells of a stencil. The launcher has found that pieces can be
// counted in 32 bits.
Block ResidentGroup::in_pieces(const Nest& nest) {
  const size_t last = nest.loops.size() - 1;
  const int batch = batch_for(nest);
  const Domain launcher(nest.to_block());
  const Var piece = names_.fresh("piece", int_type);
  const Var first_row = names_.derived(nest.loops[last - 1].counter, "first", index_type);
  Block code;
  Block counters;
  Expr rest = cast(unsigned_type, piece);
  Expr pieces = cast(unsigned_type, tiles_in(extent_of(nest, last), warp_lanes_));
  for (size_t at = last; at-- > 0;) {
    const ForLoop& loop = nest.loops[at];
    const bool is_batched = at + 1 == last && batch > 1;
    const Var count = names_.derived(loop.counter, "count", unsigned_type);
    const Expr extent = extent_of(nest, at);
    code.push_back(declare(count, is_batched ? tiles_in(extent, int_constant(batch)) : extent));
    counters.insert(counters.begin(), is_batched
                                          ? declare(first_row, loop.begin + rest % count * batch)
                                          : declare(loop.counter, loop.begin + rest % count));
    rest = rest / count;
    pieces = count * pieces;
  }

  // A bound is worked out only where the counters in it are in range.
  const Expr offset = rest * warp_lanes_ + lane_;
  Block body = batch > 1 ? in_batch(nest, first_row, offset) : at_offset(nest, offset);
  for (size_t at = last; at-- > 0;) {
    const ForLoop& loop = nest.loops[at];
    if ((at + 1 < last || batch == 1) && !launcher.is_parameter(trip_count(loop)))
      body = only_if(less(loop.counter, loop.end), body);
    body.insert(body.begin(), counters[at]);
  }
  const Var count = names_.fresh("pieces", int_type);
  code.push_back(declare(count, pieces));
  code.push_back(make(ForLoop{piece, warp_, count, body, Binding::Serial, warps_}));
  return code;
}

// A compiler keeps a load behind any store that might be to its cell, so the loads are put first.
Block ResidentGroup::in_batch(const Nest& nest, const Var& first_row, const Expr& place) {
  const ForLoop& rows = nest.loops.end()[-2];
  const ForLoop& row = nest.loops.back();
  const Store& store = *nest.body.back().as<Store>();
  const int batch = batch_for(nest);
  const Var offset = names_.derived(row.counter, "offset", index_type);
  const Var values = names_.derived(store.array, "values", array_of(store.array.type.scalar, 1));
  const Var number = names_.fresh("e", int_type);
  const auto for_each_row = [&](Block body) {
    body.insert(body.begin(), {declare(rows.counter, first_row + number),
                               declare(row.counter, row.begin + offset)});
    return unrolled(number, int_constant(batch), body);
  };
  Block loads = nest.body;
  loads.back() = make(Store{values, {number}, store.value}, nest.body.back().location());
  const Stmt stores = make(Store{store.array, store.subscripts, load(values, {number})},
                           nest.body.back().location());

  const Expr end = first_row + batch;
  const Expr shortest = *growth_of_rows(nest) < 0 ? end - 1 : Expr(first_row);
  const Expr is_whole =
      all_of({binary(BinaryOp::LessEqual, end, rows.end),
              less(offset, substitute(trip_count(row), {{rows.counter.name, shortest}}))});
  return {declare(offset, place),
          make(IfThenElse{is_whole,
                          {make(Allocate{values, {int_constant(batch)}}), for_each_row(loads),
                           for_each_row({stores})},
                          {make(ForLoop{rows.counter, first_row, minimum(end, rows.end),
                                        at_offset(nest, offset)})}})};
}

// Threads past the loop's end repeat its last iteration, and store nothing.
Block ResidentGroup::in_strips(const Nest& nest) {
  const ForLoop& loop = nest.loops.front();
  const Strip strip = *strip_of(nest);
  const Var width = names_.fresh("width", unsigned_type);
  const Var first = names_.derived(loop.counter, "first", loop.counter.type);
  const Var leads = names_.fresh("leads", bool_type);
  Block body = {
      declare(loop.counter, minimum(first + team_thread() % width, loop.end - 1)),
      declare(leads, all_of({less(team_thread(), width), less(first + team_thread(), loop.end)}))};
  append(body, only_if(leads, strip.head));
  if (!strip.head.empty()) body.push_back(make(Barrier{}));
  append(body, strip.lets);

  const CheckedSweep checked = check_range(strip.sweep, strip.lets, {}, names_);
  append(body, checked.before);
  const Group group{[&](const Var& value, const Expr& combiner, const Expr& /*spare*/) {
    return call(value.type, Intrinsic::AcrossStrip, {value, combiner, width});
  }};
  const ForLoop& sweep = *as_sweep(checked.sweep);
  const SharedLoop shared = reduce_over(group, sweep.body, body, names_);
  append(body, shared.before);
  body.push_back(
      strided(sweep, team_thread() / width, team_size() / width, shared.body, Binding::Unrolled));
  append(body, shared.after);
  append(body, only_if(leads, concat({in_sequence(checked.after), strip.tail})));

  ForLoop strips = loop;
  strips.counter = first;
  const bool is_grid = residents_ == Residents::Grid;
  const Expr start =
      is_grid ? grid_query(GridValue::BlockIndex, 0) * width : constant(unsigned_type, 0);
  const Expr step = is_grid ? grid_query(GridValue::GridSize, 0) * width : Expr(width);
  return {comment("A block takes a strip of iterations, and all its threads share their loops."),
          declare(width, call(unsigned_type, Intrinsic::StripWidth, {trip_count(loop)})),
          strided(strips, start, step, body)};
}

}  // namespace heddle

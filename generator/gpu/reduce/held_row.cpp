#include "generator/gpu/reduce/held_row.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

bool is_held(const Plan& plan) { return !plan.layout.warps.empty(); }

HeldRow::HeldRow(KernelSite& site)
    : site_(site),
      plan_(*site.kernel.plan),
      cells_(plan_.layout.registers.front()),
      stride_(cells_.stride),
      first_(site.names.fresh("first", int_type)),
      left_(site.names.fresh("left", int_type)),
      slot_(site.names.fresh("k", int_type)) {
  for (const Stream& stream : plan_.streams) {
    if (stream.route != Route::Registers || !stream.layout.registers.empty()) continue;
    streams_.push_back(stream);
    const size_t row = row_of(stream);
    const Type type = array_of(stream.array.type.scalar, 1);
    registers_.push_back(row < registers_.size() ? registers_[row]
                                                 : site.names.derived(stream.array, "held", type));
  }
}

size_t HeldRow::row_of(const Stream& stream) const {
  const auto cell_of = [&](const Stream& it) {
    return load(it.array, {substitute(it.subscript, {{plan_.axes[it.at].name, slot_}})});
  };
  return std::ranges::find(streams_, cell_of(stream), cell_of) - streams_.begin();
}

Block HeldRow::prologue() const {
  const Expr lanes = int_constant(site_.context.target.warp_lanes);
  Block code;
  const Var thread = declare_thread(code, site_.names);
  const Expr run = coordinate_of(plan_.layout.warps, thread / lanes, cells_.axis);
  code.push_back(declare(first_, run + thread % lanes));
  for (size_t at = 0; at < streams_.size(); ++at) {
    if (row_of(streams_[at]) == at) code.push_back(make(Allocate{registers_[at], {cells_.extent}}));
  }
  return code;
}

Expr HeldRow::is_past_end(const Expr& slot) const {
  return binary(BinaryOp::GreaterEqual, slot * stride_, left_);
}

Stmt HeldRow::for_own_cells(const ForLoop& sweep, const Block& work, bool may_be_cut) const {
  Block body = {declare(sweep.counter, sweep.begin + first_ + slot_ * stride_)};
  append(body, work);
  body = with_value_forwarded(body, sweep.counter);
  if (may_be_cut && site_.context.target.unrolls_past_breaks) {
    body.insert(body.begin(), make(IfThenElse{is_past_end(slot_), {make(Exit{ExitKind::Break})}}));
  } else if (may_be_cut) {
    body = {make(IfThenElse{less(slot_ * stride_, left_), body})};
  }
  return unrolled(slot_, cells_.extent, body);
}

// The last row may be shorter, as a scan's last part is.
Block HeldRow::prefetches(const ForLoop& sweep) const {
  if (!plan_.ahead) return {};
  const ForLoop& rows = site_.nest.loops.back();
  const Expr place = cast(int_type, grid_query(GridValue::ThreadIndex, 0)) * cells_.extent;
  const Substitution there = {{rows.counter.name, rows.counter + plan_.ahead},
                              {sweep.counter.name, sweep.begin + place}};
  VarSet unknown = computed_vars(site_.nest.body);
  unknown.erase(sweep.counter.name);
  Block code;
  for (const Stream& it : streams_) {
    if (it.at != cells_.axis || !it.is_loaded || uses_any(it.subscript, unknown)) continue;
    const Expr cell = address(it.array, {substitute(it.subscript, there)});
    code.push_back(make(Evaluate{call(void_type, Intrinsic::Prefetch, {cell})}));
  }
  if (code.empty() || uses(sweep.begin, rows.counter) || uses_any(sweep.begin, unknown)) return {};
  return {make(IfThenElse{
      all_of({less(int_constant(0), plan_.ahead), less(rows.counter + plan_.ahead, rows.end - 1),
              less(cast(index_type, place), trip_count(sweep))}),
      code})};
}

// Has `work` take the cells that all rows share from a few registers, which `code` gets.
void HeldRow::load_in_batches(const ForLoop& sweep, Block& work, Block& code) const {
  const Var ahead = site_.names.fresh("ahead", int_type);
  const Substitution later = {{sweep.counter.name, sweep.counter + ahead * stride_}};
  Expr batch;
  Block loads;
  for (const Stream& it : plan_.streams) {
    if (it.at != plan_.axis_of(sweep.counter) || it.layout.registers.empty()) continue;
    batch = count_of(it.layout.registers);
    const Var registers = site_.names.derived(it.array, "batch", array_of(it.array.type.scalar, 1));
    code.push_back(make(Allocate{registers, {batch}}));
    loads.push_back(
        make(Store{registers, {ahead}, load(it.array, {substitute(it.subscript, later)})}));
    work = redirect_cell(work, {it.array, {it.subscript}}, load(registers, {slot_ % batch}));
  }
  if (loads.empty()) return;
  const Stmt each = unrolled(
      ahead, batch, {make(IfThenElse{less((slot_ + Expr(ahead)) * stride_, left_), loads})});
  work.insert(work.begin(),
              make(IfThenElse{binary(BinaryOp::Equal, slot_ % batch, int_constant(0)), {each}}));
}

Block HeldRow::spread(const ForLoop& sweep) {
  const int axis = plan_.axis_of(sweep.counter);
  Block loads;
  Block work = sweep.body;
  Block stores;
  Expr last_use;
  for (size_t at = 0; at < streams_.size(); ++at) {
    const Stream& it = streams_[at];
    if (it.at != axis) continue;
    const Expr cell = load(registers_[at], {slot_});
    work = redirect_cell(work, {it.array, {it.subscript}}, cell);
    if (it.is_loaded)
      loads.push_back(make(Store{registers_[at], {slot_}, load(it.array, {it.subscript})}));
    if (it.is_stored) stores.push_back(make(Store{it.array, {it.subscript}, cell}));
    if (it.is_stored && std::ranges::none_of(streams_, [&](const Stream& later) {
          return later.at > axis && row_of(later) == row_of(it);
        })) {
      last_use = cell;
    }
  }
  // A last value that nothing reads again goes straight to memory.
  if (const auto* last = work.empty() ? nullptr : work.back().as<Store>();
      last && stores.size() == 1 && load(last->array, last->subscripts) == last_use) {
    Store direct = *stores.front().as<Store>();
    direct.value = last->value;
    work.back() = make(direct, work.back().location());
  } else {
    append(work, stores);
  }

  Block code;
  if (axis == cells_.axis) {
    const Expr length = maximum(trip_count(sweep), constant(index_type, 0));
    code.push_back(declare(left_, cast(int_type, length) - first_));
    append(code, prefetches(sweep));
    site_.remark("rows stay in registers, " + std::to_string(*evaluate(cells_.extent)) +
                 " cells a thread");
  }
  load_in_batches(sweep, work, code);
  const auto loops = [&](bool may_be_cut) {
    Block both = {for_own_cells(sweep, work, may_be_cut)};
    if (!loads.empty()) both.insert(both.begin(), for_own_cells(sweep, loads, may_be_cut));
    return both;
  };
  const Expr is_whole = less((cells_.extent - 1) * stride_, left_);
  append(code,
         plan_.peels
             ? Block{make(IfThenElse{all_of({plan_.peels, is_whole}), loops(false), loops(true)})}
             : loops(true));
  return code;
}

}  // namespace heddle

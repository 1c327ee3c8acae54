#include "generator/gpu/reduce/hold_rows.h"

#include <algorithm>

#include "generator/gpu/plan/row_storage.h"
#include "generator/gpu/reduce/launch_teams.h"
#include "generator/gpu/reduce/team_code.h"
#include "generator/gpu/tile/builders.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Cells of a broadcast that a thread of a long row loads at once, since it has few neighbours to
// hide their latency behind.
constexpr int batch_cells = 5;

class RowHolder {
 public:
  explicit RowHolder(KernelSite& site) : site_(site) {
    for (const RowStream& stream : plan_.streams) {
      if (!is_held(stream)) continue;
      held_.push_back({stream, site.names.derived(stream.array, "held",
                                                  array_of(stream.array.type.scalar, 1))});
    }
  }

  Block run() {
    const Spreading spreading{first_ + slot_ * Expr(stride_), true,
                              [&](const ForLoop& sweep) { return spread(sweep); }};
    Block body = declare_place();
    for (const Held& it : held_) body.push_back(make(Allocate{it.registers, {cells_}}));
    append(body, team_code(plan_.nest.body, spreading, site_));
    site_.remark("rows of up to " + std::to_string(*constant_value(cells_) * site_.kernel.threads) +
                 " cells stay in registers");
    return launch_teams(body, is_long_, site_);
  }

 private:
  struct Held {
    RowStream stream;
    Var registers;
  };

  // Each warp has a run of cells of its own, so that in a long row all offsets are constants.
  Block declare_place() const {
    const Expr lanes = int_constant(site_.context.target.warp_lanes);
    const Var thread = site_.names.fresh("thread", int_type);
    return {declare(thread, team_thread()),
            declare(first_, thread / lanes * lanes * cells_ + thread % lanes),
            declare(stride_, is_long_ ? lanes : minimum(cast(int_type, team_size()), lanes))};
  }

  Expr is_past_end(const Expr& slot) const {
    return binary(BinaryOp::GreaterEqual, slot * Expr(stride_), left_);
  }

  Stmt for_own_cells(const ForLoop& sweep, const Block& work, bool may_be_cut) const {
    Block body = {declare(sweep.counter, sweep.begin + first_ + slot_ * Expr(stride_))};
    append(body, work);
    if (may_be_cut && site_.context.target.unrolls_past_breaks) {
      body.insert(body.begin(),
                  make(IfThenElse{is_past_end(slot_), {make(Exit{ExitKind::Break})}}));
    } else if (may_be_cut) {
      body = {make(IfThenElse{less(slot_ * Expr(stride_), left_), body})};
    }
    return unrolled(slot_, cells_, body);
  }

  // Has `work` take a sweep's broadcasts from registers, which `code` gets.
  void load_in_batches(const ForLoop& sweep, size_t number, Block& work, Block& code) const {
    const Expr batch = named_constant("batch", batch_cells);
    const Var ahead = site_.names.fresh("ahead", int_type);
    Block loads;
    for (const RowStream& stream : plan_.streams) {
      if (!stream.is_broadcast || !stream.uses[number].is_loaded) continue;
      const Var registers =
          site_.names.derived(stream.array, "batch", array_of(stream.array.type.scalar, 1));
      const Substitution later = {{sweep.counter.name, sweep.counter + ahead * Expr(stride_)}};
      code.push_back(make(Allocate{registers, {batch}}));
      loads.push_back(make(
          Store{registers, {ahead}, load(stream.array, {substitute(stream.subscript, later)})}));
      work = redirect_stream(work, stream, load(registers, {slot_ % batch}));
    }
    if (loads.empty()) return;
    const Stmt each = unrolled(
        ahead, batch, {make(IfThenElse{less((slot_ + Expr(ahead)) * stride_, left_), loads})});
    work.insert(work.begin(),
                make(IfThenElse{binary(BinaryOp::Equal, slot_ % batch, int_constant(0)), {each}}));
  }

  Block spread(const ForLoop& sweep) {
    const size_t number = done_++;
    Block loads;
    Block work = sweep.body;
    Block stores;
    for (const auto& [stream, registers] : held_) {
      const Expr cell = load(registers, {slot_});
      work = redirect_stream(work, stream, cell);
      if (stream.first_use() == number && stream.uses[number].is_loaded)
        loads.push_back(make(Store{registers, {slot_}, load(stream.array, {stream.subscript})}));
      if (stream.last_store() == number)
        stores.push_back(make(Store{stream.array, {stream.subscript}, cell}));
    }
    append(work, stores);

    Block code;
    if (number == 0) {
      const Expr length = maximum(trip_count(sweep), constant(index_type, 0));
      code.push_back(declare(left_, cast(int_type, length) - first_));
    }
    if (is_long_) load_in_batches(sweep, number, work, code);
    const auto loops = [&](bool may_be_cut) {
      Block both = {for_own_cells(sweep, work, may_be_cut)};
      if (!loads.empty()) both.insert(both.begin(), for_own_cells(sweep, loads, may_be_cut));
      return both;
    };
    append(code, is_long_
                     ? Block{make(IfThenElse{is_past_end(cells_ - 1), loops(true), loops(false)})}
                     : loops(true));
    return code;
  }

  KernelSite& site_;
  const RowPlan plan_ = *plan_rows(site_.nest);
  const Expr cells_ = named_constant("cells", site_.kernel.workload.front());
  const bool is_long_ =
      site_.kernel.workload.front() != holdings_for(plan_, site_.context.target).front().cells;
  const Var first_ = site_.names.fresh("first", int_type);
  const Var stride_ = site_.names.fresh("stride", int_type);
  const Var left_ = site_.names.fresh("left", int_type);
  const Var slot_ = site_.names.fresh("k", int_type);
  std::vector<Held> held_;
  size_t done_ = 0;
};

}  // namespace

Program hold_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const Kernel& it = site.kernel;
    const bool holds = it.root == RootOperation::Sweeps && it.block && !it.workload.empty();
    return holds ? RowHolder(site).run() : site.unchanged();
  });
}

}  // namespace heddle

#include "generator/analysis/row_plan.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/sweeps.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

std::optional<RowStream> stream_at(const Access& cell, const RowPlan& plan) {
  RowStream stream{cell.array, cell.subscript};
  size_t covered = 0;
  bool exists = false;
  for (size_t number = 0; number < plan.sweeps.size(); ++number) {
    StreamUse& use = stream.uses.emplace_back();
    bool may_store = false;
    for (const Access& access : accesses_to(cell.array, accesses_in(plan.sweep(number).body))) {
      if (access.index != cell.index) continue;
      ++covered;
      exists |= !access.is_conditional;
      may_store |= access.is_write;
      use.is_used = true;
      use.is_loaded |= !access.is_write && !use.is_stored;
      use.is_stored |= access.is_write && !access.is_conditional;
    }
    if ((use.is_used && !exists) || may_store != use.is_stored) return {};
  }
  const bool is_written = stored_arrays(plan.nest.body).contains(cell.array.name);
  // A range check reads only what is in memory by then.
  Block usual = plan.nest.body;
  std::erase_if(usual, is_seldom);
  if (is_written && covered != accesses_to(cell.array, accesses_in(usual)).size()) return {};
  stream.is_broadcast =
      !plan.nest.loops.empty() && !is_written &&
      Domain(plan.nest.to_block()).inside(plan.sweep(0)).is_static(cell.subscript);
  return stream;
}

std::vector<RowStream> streams_of(const RowPlan& plan) {
  VarSet unsteady = assigned_vars(plan.nest.body);
  for (size_t number = 0; number < plan.sweeps.size(); ++number)
    unsteady.merge(declared_vars(plan.sweep(number).body));
  std::vector<RowStream> streams;
  for (size_t number = 0; number < plan.sweeps.size(); ++number) {
    for (const Access& access : accesses_in(plan.sweep(number).body)) {
      const auto is_known = [&](const RowStream& it) {
        return it.array == access.array && Polynomial(it.subscript) == access.index;
      };
      if (!access.index.uses(plan.sweep(0).counter) || uses_any(access.subscript, unsteady) ||
          contains_expr<Load>(access.subscript) || std::ranges::any_of(streams, is_known)) {
        continue;
      }
      if (auto stream = stream_at(access, plan)) streams.push_back(std::move(*stream));
    }
  }
  return streams;
}

}  // namespace

size_t RowStream::first_use() const {
  return std::ranges::find_if(uses, &StreamUse::is_used) - uses.begin();
}

size_t RowStream::last_use() const {
  return uses.rend() - std::ranges::find_if(uses.rbegin(), uses.rend(), &StreamUse::is_used) - 1;
}

std::optional<size_t> RowStream::last_store() const {
  const auto last = std::ranges::find_if(uses.rbegin(), uses.rend(), &StreamUse::is_stored);
  return last == uses.rend() ? std::nullopt : std::optional<size_t>(uses.rend() - last - 1);
}

const ForLoop& RowPlan::sweep(size_t number) const { return *as_sweep(nest.body[sweeps[number]]); }

std::optional<RowPlan> plan_rows(Nest nest, const Expr& length) {
  RowPlan plan{std::move(nest)};
  for (size_t at = 0; at < plan.nest.body.size(); ++at) {
    Stmt& stmt = plan.nest.body[at];
    if (!holds_sweep({stmt})) continue;
    const ForLoop* sweep = as_sweep(stmt);
    if (!sweep || contains_stmt<ForLoop, While>(sweep->body)) return {};
    plan.sweeps.push_back(at);
    const ForLoop first = plan.sweep(0);
    if (sweep->begin != first.begin || sweep->end != first.end) return {};
    stmt = rename({stmt}, sweep->counter, first.counter).front();
  }
  if (plan.sweeps.empty() || exits_early(plan.nest.body)) return {};
  plan.length = length ? length : most_trips_in(plan.nest, plan.sweep(0));
  if (!plan.length) return {};
  plan.streams = streams_of(plan);
  return plan;
}

Block redirect_stream(const Block& block, const RowStream& stream, const Expr& cell) {
  return redirect_cell(block, {stream.array, {stream.subscript}}, cell);
}

}  // namespace heddle

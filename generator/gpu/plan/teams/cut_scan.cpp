#include "generator/gpu/plan/teams/cut_scan.h"

#include <algorithm>
#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "generator/target/thresholds/teams.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

int count_updates(const Block& body, const Reduce& like) {
  return static_cast<int>(std::ranges::count(stmts_in<Reduce>(body), like.cells, &Reduce::cells));
}

int note_words(const Reduce& reduce) {
  return reduce.values.front().type().element_bytes() > unsigned_type.element_bytes() ? 2 : 1;
}

class ScanCutter {
 public:
  ScanCutter(const Nest& nest, KernelSite& site) : nest_(nest), site_(site) {
    int tile_bytes = 0;
    for (const Reduce& it : running_)
      tile_bytes += count_updates(scan_.body, it) * it.values.front().type().element_bytes();
    cut_.holding = holding_for_scan(*plan_rows(nest), tile_bytes, site.context.target);
    cells_ = named_constant("cells", cut_.holding->cells);
    threads_ = named_constant("threads", cut_.holding->threads);
  }

  CutScan run(const VarSet& needed) {
    declare_parts();
    Block& body = cut_.nest.body;
    const Var second = names_.fresh(stem_of(place_.name), index_type);
    const Expr iteration = scan_.begin + cut_.part * (cells_ * threads_) + Expr(place_);
    steps_ = substitute(scan_.body, {{scan_.counter.name, iteration}});
    terms_ = aggregate_of(steps_);
    for (const Reduce& reduce : running_)
      through_tile(reduce, needed.contains(holder_of(reduce.cells.front()).name));
    body.push_back(make(ForLoop{place_, index_constant(0), count_, terms_, Binding::Team}));
    append(body, scans_);
    body.push_back(make(
        ForLoop{second, index_constant(0), count_, rename(steps_, place_, second), Binding::Team}));

    const Expr cells = simplify(iteration_count(nest_) * cut_.parts * words_ + 1);
    append(cut_.setup, {make(Allocate{notes_, {cells}, Memory::Scratch}),
                        make(Evaluate{call(void_type, Intrinsic::Clear, {notes_, cells})})});
    return {cut_, reloads_};
  }

 private:
  void declare_parts() {
    const Expr run = cast(index_type, cells_ * threads_);
    const Var parts = names_.derived(scan_.counter, "parts", index_type);
    const Var part = names_.derived(scan_.counter, "part", index_type);
    const Expr count = maximum(tiles_in(most_trips_in(nest_, scan_), run), index_constant(1));
    const Expr left = maximum(trip_count(scan_) - part * run, index_constant(0));
    cut_.setup = {make(Declare{parts, count})};
    cut_.nest = {nest_.loops, {make(Declare{count_, minimum(left, run)})}};
    cut_.nest.loops.push_back({part, index_constant(0), parts, {}, Binding::Parallel});
    cut_.parts = parts;
    cut_.part = part;
    cut_.team = whole_block(threads_);
    cut_.tickets = address(notes_, {index_constant(0)});
    cut_.holding->prefetches = Domain(nest_.to_block()).is_parameter(trip_count(scan_));
  }

  void through_tile(const Reduce& reduce, bool is_needed) {
    const Var& var = *reduce.cells.front().as<Var>();
    const Type& type = reduce.values.front().type();
    const int updates = count_updates(scan_.body, reduce);
    const Var tile = names_.derived(var, "tile", array_of(type.scalar, 1));
    const auto cell = [&](int update) {
      return simplify(cast(int_type, place_) * updates + update);
    };
    cut_.nest.body.push_back(
        make(Allocate{tile, {simplify(cells_ * threads_ * updates)}, Memory::Shared}));

    // An update that is skipped leaves a term that changes nothing.
    const Expr identity = identity_of(reduce.op, type);
    Block starts;
    Block stores;
    terms_ = rewrite_reduces(terms_, reduce, [&](const Reduce& it) {
      const Partial term(it, names_, "term");
      append(starts, term.start());
      stores.push_back(
          make(Store{tile, {cell(static_cast<int>(stores.size()))}, term.vars().front()}));
      // A NaN loses a selection, and so must not stand for one.
      return is_selection(it.op) ? in_sequence(term.redirect({make(it)}))
                                 : Block{make(Assign{term.vars().front(), it.values.front()})};
    });
    terms_.insert(terms_.begin(), starts.begin(), starts.end());
    append(terms_, stores);

    const Var here = names_.derived(var, "here", var.type);
    steps_ = rewrite_reduces(steps_, reduce, [](const Reduce& it) { return in_sequence(it); });
    steps_ = rename(steps_, var, here);
    steps_.insert(steps_.begin(), make(Declare{here, cast(var.type, load(tile, {cell(0)}))}));

    // The tickets' cell comes first, and then the notes of each running value.
    const Expr row = iteration_count(nest_) * words_ + iteration_number(nest_) * note_words(reduce);
    words_ += note_words(reduce);
    const Expr last = call(
        type, Intrinsic::ScanPart,
        {address(tile, {constant(int_type, 0)}), simplify(cast(int_type, count_) * updates),
         address(notes_, {simplify(row * cut_.parts + 1)}), cut_.part, var, combiner_for(reduce.op),
         combiner_for(regroups_floats(reduce) ? telling_op(reduce.op) : reduce.op), identity},
        {simplify(cells_ * updates)});
    if (!is_needed) return scans_.push_back(make(Evaluate{last}));
    const Var end = names_.derived(var, "end", type);
    scans_.push_back(make(Declare{end, last}));
    const Var saved = names_.derived(var, "last", pointer_to(var.type.scalar));
    cut_.setup.push_back(make(Allocate{saved, {iteration_count(nest_)}, Memory::Scratch}));
    scans_.push_back(
        make(IfThenElse{binary(BinaryOp::Equal, cut_.part, cut_.parts - 1),
                        {make(Store{saved, {iteration_number(nest_)}, cast(var.type, end)})}}));
    reloads_.push_back(make(Assign{var, load(saved, {iteration_number(nest_)})}));
  }

  const Nest& nest_;
  KernelSite& site_;
  Names& names_ = site_.names;
  const ForLoop& scan_ = *as_sweep(nest_.body.front());
  const std::vector<Reduce> running_ = running_values_of(scan_.body);
  const Var notes_ = names_.fresh("notes", pointer_to(Scalar::U64));
  const Var count_ = names_.derived(scan_.counter, "count", index_type);
  const Var place_ = names_.derived(scan_.counter, "local", index_type);
  CutSweep cut_;
  Expr cells_, threads_;
  Block terms_, scans_, steps_, reloads_;
  int words_ = 0;  // Of a part's notes so far.
};

}  // namespace

CutScan cut_scan(const Nest& nest, const VarSet& needed, KernelSite& site) {
  return ScanCutter(nest, site).run(needed);
}

}  // namespace heddle

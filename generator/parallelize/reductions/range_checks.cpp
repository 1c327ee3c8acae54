#include "generator/parallelize/reductions/range_checks.h"

#include <algorithm>

#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/analysis/term_sizes.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/reductions/plain_reductions.h"
#include "generator/parallelize/reductions/wide_form.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Block statements_of(const std::vector<Reduce>& updates) {
  return mapped(updates, [](const Reduce& it) { return make(it); });
}

class RangeChecker {
 public:
  RangeChecker(CheckedSweep& checked, const Reduce& reduce, const VarSet& unsteady, Names& names)
      : checked_(checked),
        reduce_(reduce),
        names_(names),
        terms_(
            make(*with_binding(with_only(checked.sweep, reduce), Binding::Seldom).as<ForLoop>())),
        can_repeat_(!intersect(free_vars({terms_}), unsteady)),
        wide_(reduce, names) {}

  void check(Expr start) {
    const Expr& cell = reduce_.cells.front();
    if (!can_repeat_) append(checked_.before, wide_.start());
    replace_updates(checked_.sweep, [&](const Expr& term) { return tellingly(term); });
    if (cell.as<Address>()) return check_in_memory();
    if (!start) {
      start = names_.derived(*cell.as<Var>(), "start", cell.type());
      checked_.before.push_back(make(Declare{*start.as<Var>(), cell}));
    }
    unless_in_range(cell, again(*cell.as<Var>(), start));
  }

 private:
  template <typename Rewriter>
  void replace_updates(Stmt& loop, const Rewriter& rewriter) const {
    loop = rewrite_reduces({loop}, reduce_, [&](const Reduce& it) {
             return rewriter(it.values.front());
           }).front();
  }

  Block tellingly(const Expr& value) const {
    const ReduceOp op = telling_op(reduce_.op);
    if (can_repeat_) return {make(Reduce{op, reduce_.cells, {value}})};
    const Var term = names_.fresh("term", value.type());
    return concat({{make(Declare{term, value}), make(Reduce{op, reduce_.cells, {term}})},
                   statements_of(wide_.updates(term))});
  }

  // The C may leave the cell alone, but not if a term took the partial result out of range.
  void check_in_memory() {
    const Expr& cell = reduce_.cells.front();
    const Partial partial(reduce_, names_, "terms");
    append(checked_.before, partial.start());
    checked_.sweep = partial.redirect({checked_.sweep}).front();
    const Var& part = partial.vars().front();
    checked_.after.push_back(
        make(IfThenElse{stayed_in_range(reduce_.op, part), in_sequence(partial.take_in())}));
    const Var start = names_.derived(holder_of(cell), "start", read_cell(cell).type());
    const Var value = names_.derived(holder_of(cell), "value", start.type);
    unless_in_range(part, concat({{make(Declare{start, read_cell(cell)}), make(Declare{value})},
                                  again(value, start),
                                  {write_cell(cell, value)}}));
  }

  void unless_in_range(const Expr& result, Block code) {
    code.insert(code.begin(), make(Comment{range_comment}));
    checked_.after.push_back(
        make(IfThenElse{unary(UnaryOp::Not, stayed_in_range(reduce_.op, result)), code}));
  }

  Block again(const Var& result, const Expr& start) const {
    const Stmt from_wide = make(Assign{result, wide_.result(start)});
    if (!can_repeat_) return {from_wide};
    Stmt widely = terms_;
    replace_updates(widely, [&](const Expr& term) { return statements_of(wide_.updates(term)); });

    // Sums that were unrolled by hand are one by now, so even this order may not be the C's.
    const Var ordered = names_.derived(result, "in_order", result.type);
    Stmt in_order = terms_;
    replace_updates(in_order, [&](const Expr& term) {
      return in_sequence(Reduce{reduce_.op, {ordered}, {term}});
    });
    const Stmt keep =
        make(IfThenElse{stayed_in_range(reduce_.op, ordered), {make(Assign{result, ordered})}});
    const Block repeat = {make(Declare{ordered, start}), in_order, keep};
    return concat(
        {wide_.start(),
         {widely, from_wide, make(IfThenElse{stayed_in_range(reduce_.op, result), repeat})}});
  }

  CheckedSweep& checked_;
  const Reduce& reduce_;
  Names& names_;
  const Stmt terms_;
  const bool can_repeat_;
  const WideForm wide_;
};

CheckedSweep check_range_but(const Stmt& sweep, const std::vector<Reduce>& covered,
                             const Block& earlier, const VarSet& unsteady, Names& names) {
  CheckedSweep checked{{}, sweep};
  for (const Reduce& reduce : reductions_out_of({sweep})) {
    const Expr start = constant_in(reduce.cells.front(), earlier);
    if (std::ranges::count(covered, reduce.cells, &Reduce::cells) == 0 &&
        may_leave_range({sweep}, reduce, start)) {
      RangeChecker(checked, reduce, unsteady, names).check(start);
    }
  }
  return checked;
}

class BodyChecker {
 public:
  BodyChecker(const std::vector<Expr>& in_place, Names& names)
      : in_place_(in_place), names_(names) {}

  // `covered` are the reductions of the sweeps around.
  Block check(const Block& block, const std::vector<Reduce>& covered) const {
    Block code;
    for (auto at = block.begin(); at != block.end(); ++at) {
      CheckedSweep checked{{}, *at};
      std::vector<Reduce> inner = covered;
      if (as_sweep(*at) && is_scan(*as_sweep(*at))) {
        // Its running values check themselves, and it cannot run again from where they end.
        checked = check_range_but(*at, running_values_of(as_sweep(*at)->body), code,
                                  free_vars({*at}), names_);
      } else if (as_sweep(*at)) {
        checked = check_range_but(*at, covered, code, unsteady_at(block, at), names_);
        append(inner, reductions_out_of({checked.sweep}));
      }
      append(code, checked.before);
      code.push_back(map_bodies(checked.sweep, [&](const Block& it) { return check(it, inner); }));
      append(code, checked.after);
    }
    return code;
  }

 private:
  // A cell that is stored before a sweep and again after it may be kept out of memory between.
  VarSet unsteady_at(const Block& block, Block::const_iterator sweep) const {
    VarSet arrays = changing_arrays({block.begin(), sweep}, in_place_);
    const VarSet later = changing_arrays({sweep + 1, block.end()}, in_place_);
    std::erase_if(arrays, [&](const auto& entry) { return !later.contains(entry.first); });
    return united(arrays, changing_arrays({*sweep}, in_place_));
  }

  const std::vector<Expr>& in_place_;
  Names& names_;
};

}  // namespace

CheckedSweep check_range(const Stmt& sweep, const Block& earlier, const VarSet& unsteady,
                         Names& names) {
  return check_range_but(sweep, {}, earlier, unsteady, names);
}

Block with_range_checks(const Block& body, const std::vector<Expr>& in_place, Names& names) {
  return BodyChecker(in_place, names).check(body, {});
}

}  // namespace heddle

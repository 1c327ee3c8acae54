// Walks forward with the boxes of cells that are surely written. A scalar has no dimensions.
#include "generator/normalize/coverage.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/polynomial.h"
#include "generator/normalize/index_form.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// From begin up to, but not including, end.
struct Span {
  Expr begin, end;
  bool operator==(const Span&) const = default;
};

using Box = std::vector<Span>;
using Boxes = std::vector<Box>;

Span point(const Expr& subscript) {
  const Expr index = as_index(subscript);
  return {index, simplify(index + 1)};
}

bool at_most(const Expr& small, const Expr& large) {
  return small == large || evaluate(binary(BinaryOp::LessEqual, small, large)) == 1;
}

bool within(const Span& inner, const Span& outer) {
  return at_most(outer.begin, inner.begin) && at_most(inner.end, outer.end);
}

// Joins boxes that touch along one dimension, as those of v[0], v[1] and v[2] do.
void add(Boxes& boxes, Box box) {
  for (auto other = boxes.begin(); other != boxes.end(); ++other) {
    const auto [mine, theirs] = std::ranges::mismatch(box, *other);
    if (mine == box.end()) return;
    const bool are_constant = evaluate(mine->begin) && evaluate(mine->end) &&
                              evaluate(theirs->begin) && evaluate(theirs->end);
    if (!are_constant || !std::equal(mine + 1, box.end(), theirs + 1)) continue;
    if (!at_most(mine->begin, theirs->end) || !at_most(theirs->begin, mine->end)) continue;
    *mine = {simplify(minimum(mine->begin, theirs->begin)),
             simplify(maximum(mine->end, theirs->end))};
    boxes.erase(other);
    add(boxes, std::move(box));
    return;
  }
  boxes.push_back(std::move(box));
}

// The cells that a span passes over, if each trip's starts where the last one's ended.
std::optional<Span> swept(const Span& span, const Var& counter, const Span& range) {
  if (span == point(counter)) return range;
  const Polynomial begin(span.begin);
  const auto length = (Polynomial(span.end) - begin).as_constant();
  if (!length || *length <= 0 || begin.stride(counter) != length) return {};
  const auto start_at = [&](const Expr& trip) {
    return simplify((begin + (Polynomial(trip) - Polynomial(counter)) * *length).to_expr());
  };
  return Span{start_at(range.begin), start_at(range.end)};
}

// Spells out a short loop, which covers a flattened t[i * 4 + j] once both counters are constants.
void add_each_trip(const Box& box, const Var& counter, const Span& range, Boxes& boxes) {
  const std::optional<int64_t> begin = evaluate(range.begin);
  const std::optional<int64_t> trips = evaluate(range.end - range.begin);
  if (!begin || !trips || std::cmp_greater(*trips, thresholds::most_written_boxes)) return;
  for (int64_t trip = 0; trip < *trips && boxes.size() < thresholds::most_written_boxes; ++trip) {
    const Substitution value = {{counter.name, constant(counter.type, *begin + trip)}};
    Box instance;
    for (const Span& span : box) {
      instance.push_back(
          {simplify(substitute(span.begin, value)), simplify(substitute(span.end, value))});
    }
    add(boxes, std::move(instance));
  }
}

bool ends_with_exit(const Block& block) { return !block.empty() && block.back().as<Exit>(); }

class Coverage {
 public:
  Coverage(const Block& block, const Stmt& declaration)
      : var_(*declared_by(declaration)), assigned_(assigned_vars(block)) {
    for (const Expr& extent : operands_of(declaration))
      whole_.push_back({constant(index_type, 0), as_index(extent)});
    walk(block, {});
  }

  bool is_complete() const { return is_complete_; }

 private:
  bool is_stable(const Span& span) const {
    return !depends_on_data(span.begin + span.end, assigned_);
  }

  Span place_of(const Expr& subscript) const { return point(substitute(subscript, offsets_)); }

  // An inlined callee reaches the array at an offset that a variable holds.
  void note_offset(const Declare& it) {
    if (whole_.empty() || !it.value || !it.var.type.is_integer() || assigned_.contains(it.var.name))
      return;
    const Expr value = substitute(it.value, offsets_);
    if (!depends_on_data(value, assigned_) && node_count(value) <= thresholds::most_offset_nodes)
      offsets_[it.var.name] = value;
  }

  // Over the trips of the innermost loop that it follows.
  Span reach_of(const Span& cell) const {
    for (const auto& [name, var] : used_vars(cell.begin)) {
      const auto loop = loops_.find(name);
      if (const auto all = loop == loops_.end() ? std::nullopt : swept(cell, var, loop->second))
        return *all;
    }
    return cell;
  }

  bool covers(const Box& box, const std::vector<Expr>& subscripts) const {
    for (size_t axis = 0; axis < box.size(); ++axis) {
      const Span cell = place_of(subscripts[axis]);
      const auto* counter = cell.begin.as<Var>();
      const auto loop = counter ? loops_.find(counter->name) : loops_.end();
      if (!within(whole_[axis], box[axis]) && !within(cell, box[axis]) &&
          !within(reach_of(cell), box[axis]) &&
          (loop == loops_.end() || !within(loop->second, box[axis]))) {
        return false;
      }
    }
    return true;
  }

  void check_reads(const Stmt& stmt, const Boxes& written) {
    const auto check = [&](const Var& var, const std::vector<Expr>& subscripts) {
      if (var != var_) return;
      const bool is_escape = subscripts.size() < whole_.size();
      is_complete_ &= !is_escape && std::ranges::any_of(written, [&](const Box& box) {
        return covers(box, subscripts);
      });
    };
    if (const auto* store = stmt.as<Store>(); store && whole_.empty()) check(store->array, {});
    for (const Expr& operand : operands_of(stmt)) {
      visit_exprs(operand, [&](const Expr& expr) {
        if (const auto* var = expr.as<Var>()) check(*var, {});
        if (const auto* cell = expr.as<Load>()) check(cell->array, cell->subscripts);
        if (const auto* pointer = expr.as<Address>()) check(pointer->array, {});
      });
    }
  }

  Boxes walk(const Block& block, Boxes written) {
    for (const Stmt& stmt : block) {
      check_reads(stmt, written);
      if (const auto* it = stmt.as<Declare>()) note_offset(*it);
      if (const auto* it = stmt.as<Assign>(); it && it->var == var_) add(written, {});
      if (const auto* it = stmt.as<Store>(); it && it->array == var_) add_store(*it, written);
      if (const auto* it = stmt.as<IfThenElse>()) written = walk_branch(*it, written);
      if (const auto* it = stmt.as<ForLoop>()) walk_loop(*it, written);
      if (const auto* it = stmt.as<While>()) {
        const Boxes at_end = walk(it->body, written);
        walk(it->next, exits_early(it->body) ? written : at_end);
      }
    }
    return written;
  }

  void add_store(const Store& store, Boxes& written) const {
    if (whole_.empty()) return;
    Box box = mapped(store.subscripts, [&](const Expr& it) { return place_of(it); });
    if (std::ranges::all_of(box, [&](const Span& span) { return is_stable(span); })) {
      add(written, std::move(box));
    }
  }

  Boxes walk_branch(const IfThenElse& branch, const Boxes& before) {
    Boxes if_true = walk(branch.then_body, before);
    Boxes if_false = walk(branch.else_body, before);
    if (ends_with_exit(branch.then_body)) return if_false;
    if (ends_with_exit(branch.else_body)) return if_true;
    Boxes both = before;
    for (const Box& box : if_true) {
      if (std::ranges::find(if_false, box) != if_false.end()) add(both, box);
    }
    return both;
  }

  // A box that follows the counter along one dimension grows to the loop's range, empty or not.
  void walk_loop(const ForLoop& loop, Boxes& written) {
    const Span range{as_index(loop.begin), as_index(loop.end)};
    if (is_stable(range)) loops_[loop.counter.name] = range;
    const Boxes each_time = walk(loop.body, written);
    if (!is_stable(range) || exits_early(loop.body)) return;
    const VarSet varying = declared_vars({make(loop)});
    for (Box box : each_time) {
      const auto along = std::ranges::find_if(
          box, [&](const Span& it) { return swept(it, loop.counter, range).has_value(); });
      if (along == box.end()) {
        add_each_trip(box, loop.counter, range, written);
        continue;
      }
      *along = *swept(*along, loop.counter, range);
      const auto varies = [&](const Span& span) {
        return uses_any(span.begin + span.end, varying);
      };
      if (std::ranges::none_of(box, varies)) add(written, std::move(box));
    }
  }

  Var var_;
  Box whole_;
  VarSet assigned_;
  Substitution offsets_;
  std::map<std::string, Span> loops_;
  bool is_complete_ = true;
};

}  // namespace

bool writes_before_reading(const Block& block, const Stmt& declaration) {
  return Coverage(block, declaration).is_complete();
}

}  // namespace heddle

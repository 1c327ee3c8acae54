#include "generator/parallelize/nests/expand_temporaries.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/nest.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Expr value_of(const Polynomial& value) { return simplify(without_traps(value.to_expr())); }

// Numbers the iterations of some loops, within the box around them.
struct Slots {
  Polynomial slot;
  std::vector<Polynomial> extents;

  void add(const Polynomial& offset, const Polynomial& extent) {
    slot = slot * extent + offset;
    extents.push_back(extent);
  }

  Polynomial count() const {
    Polynomial product = 1;
    for (const Polynomial& extent : extents) product = product * extent;
    return product;
  }
};

std::optional<Slots> slots_for(const std::vector<ForLoop>& loops, Domain domain) {
  Slots slots;
  for (const ForLoop& loop : loops) {
    domain = domain.inside(loop);
    const auto first = bound(Polynomial(loop.counter), domain, Side::Lower);
    const auto last = bound(Polynomial(loop.counter), domain, Side::Upper);
    if (!first || !last) return {};
    slots.add(Polynomial(loop.counter) - *first, *last - *first + 1);
  }
  return slots;
}

// Where each iteration of the last loop has operands of its own, and the two before it share
// theirs, threads will lie along one of those. So that one becomes the finest.
std::vector<ForLoop> in_order_of_threads(std::vector<ForLoop> loops, const Stmt& producer) {
  const auto* sum = producer.as<ForLoop>();
  if (!sum || loops.size() < 3) return loops;
  const std::vector<Access> operands = accesses_in(sum->body);
  const auto shares = [&](const ForLoop& loop) {
    return !uses(sum->begin, loop.counter) && std::ranges::any_of(operands, [&](const Access& it) {
      return !uses(it.subscript, loop.counter);
    });
  };
  const auto last = loops.end() - 1;
  if (!shares(*last) && shares(last[-1]) && shares(last[-2]) && Nest{loops}.is_rectangular())
    std::iter_swap(last - 1, last);
  return loops;
}

using SubscriptMap = std::function<Expr(const std::vector<Expr>&)>;

Block with_array_replaced(const Block& block, const Var& old, const Var& array,
                          const SubscriptMap& subscript) {
  return rewrite_cells(block, [&](const Load& it) {
    return it.array == old ? load(array, {subscript(it.subscripts)}, it.location) : Expr();
  });
}

// An array of the caller's that each iteration of `outer` fills from `first` on, before it reads
// it.
struct Refilled {
  std::vector<ForLoop> outer;
  std::vector<Polynomial> trips;  // Of the loops that fill it.
  Polynomial first, cells = 1;
  std::vector<Expr> conditions;  // That the other accesses stay within those cells.
};

std::vector<ForLoop> loops_around(const Access& access, const Block& nest) {
  std::vector<ForLoop> loops = stmts_in<ForLoop>(nest);
  std::erase_if(loops, [&](const ForLoop& it) { return !access.is_inside(it.counter); });
  return loops;
}

bool stays_within(const Access& access, Refilled& array) {
  const auto least = bound(access.index, access.domain, Side::Lower);
  const auto most = bound(access.index, access.domain, Side::Upper);
  if (!least || !most) return false;
  for (const Polynomial& room : {*least - array.first, array.first + array.cells - 1 - *most}) {
    if (proves_nonnegative(-1 - room, access.domain)) return false;
    if (!proves_nonnegative(room, access.domain)) array.conditions.push_back(at_most(0, room));
  }
  return true;
}

std::optional<Refilled> as_refilled(const std::vector<Access>& accesses, const Block& nest) {
  const Access& fill = accesses.front();
  if (!fill.is_write || fill.is_conditional || is_pointed_into(nest, fill.array)) return {};
  Refilled array{.outer = loops_around(fill, nest), .first = fill.index};
  const auto is_fixed = [&](const ForLoop& it) {
    return fill.domain.is_parameter(it.begin + it.end);
  };
  if (array.outer.size() != fill.domain.counters().size()) return {};
  if (!std::ranges::all_of(array.outer, is_fixed)) return {};
  std::vector<Var> inner;
  for (; !array.outer.empty() && fill.index.uses(array.outer.back().counter);
       array.outer.pop_back()) {
    const ForLoop& loop = array.outer.back();
    if (fill.index.slope(loop.counter) != array.cells) return {};
    array.first = array.first - array.cells * (Polynomial(loop.counter) - Polynomial(loop.begin));
    array.trips.emplace_back(trip_count(loop));
    array.cells = array.cells * array.trips.back();
    inner.push_back(loop.counter);
  }
  if (array.outer.empty() || !fill.domain.is_parameter(array.first.to_expr())) return {};

  for (const Access& access : accesses) {
    const auto is_around = [&](const Var& counter) { return access.is_inside(counter); };
    if (!is_around(array.outer.back().counter)) return {};
    const bool follows_cell = access.index == fill.index && std::ranges::all_of(inner, is_around);
    if (!follows_cell && (std::ranges::any_of(inner, is_around) || !stays_within(access, array)))
      return {};
  }
  return array;
}

class Expander {
 public:
  Expander(const Block& nest, int64_t short_trips, Names& names)
      : launcher_(nest), short_trips_(short_trips), names_(names), result_{nest} {}

  Expansion run() && {
    const Block nest = result_.nest;
    const std::vector<Access> accesses = accesses_in(nest);
    for (const auto& [name, array] : pointers_among(stored_arrays(nest))) {
      if (const auto refilled = as_refilled(accesses_to(array, accesses), nest))
        expand_refilled(array, *refilled);
    }
    result_.nest = expand_locals(result_.nest, {}, long_loop_depth(nest, short_trips_));
    if (bytes_ != 0) require(at_most(bytes_, thresholds::most_expanded_bytes));
    return std::move(result_);
  }

 private:
  void require(const Expr& condition) {
    if (evaluate(condition) != 1) append_once(result_.conditions, condition);
  }

  Var allocate(const Var& temporary, const Slots& slots) {
    const Var all = names_.derived(temporary, "all", pointer_to(temporary.type.scalar));
    for (const Polynomial& extent : slots.extents) require(at_most(1, extent));
    result_.allocations.push_back(make(Allocate{all, {value_of(slots.count())}, Memory::Scratch}));
    bytes_ = bytes_ + slots.count() * all.type.element_bytes();
    return all;
  }

  void expand_refilled(const Var& array, const Refilled& refilled) {
    Slots slots = *slots_for(refilled.outer, launcher_);
    for (const Polynomial& trips : refilled.trips) slots.add(0, trips);
    const Var all = allocate(array, slots);
    for (const Expr& condition : refilled.conditions) require(condition);
    result_.nest = with_array_replaced(result_.nest, array, all, [&](const auto& subscripts) {
      return value_of(slots.slot + Polynomial(subscripts.front()) - refilled.first);
    });

    const Var cell = names_.fresh("cell", index_type);
    const Expr last = load(all, {value_of(slots.count() - refilled.cells + Polynomial(cell))});
    const Stmt copy = make(Store{array, {value_of(refilled.first + Polynomial(cell))}, last});
    result_.last_values.push_back(
        make(ForLoop{cell, constant(index_type, 0), value_of(refilled.cells), {copy}}));
  }

  // `depth` is what the deepest loops have left from here.
  Block expand_locals(Block block, const std::vector<ForLoop>& around, int depth) {
    for (size_t at = 0; at < block.size(); ++at) {
      const Stmt stmt = block[at];
      if (depth == 0 || long_loop_depth({stmt}, short_trips_) < depth) continue;
      std::vector<ForLoop> inside = around;
      int depth_inside = depth;
      if (const auto* loop = stmt.as<ForLoop>()) {
        inside.push_back(*loop);
        depth_inside = long_loop_depth(loop->body, short_trips_);
      }
      block[at] = map_bodies(
          stmt, [&](const Block& body) { return expand_locals(body, inside, depth_inside); });
      const auto slots =
          around.empty() ? std::nullopt : slots_for(in_order_of_threads(around, stmt), launcher_);
      if (!slots) continue;
      const VarSet declared =
          declared_vars({block.begin(), block.begin() + static_cast<ptrdiff_t>(at)});
      const VarSet outer = free_vars({stmt});
      for (const auto& [name, local] : changed_locals({stmt})) {
        if (!declared.contains(name) || !outer.contains(name)) continue;
        if (local.type.is_value() && depth == 1) expand_variable(block, at, local, *slots);
        if (local.type.form == Form::Array) expand_array(block, local, *slots);
      }
    }
    return block;
  }

  // What comes after `block[at]` takes the variable's value from scratch.
  void expand_variable(Block& block, size_t at, const Var& variable, const Slots& slots) {
    const auto next = block.begin() + static_cast<ptrdiff_t>(at) + 1;
    if (!used_vars({next, block.end()}).contains(variable.name)) return;
    const Var all = allocate(variable, slots);
    const Var value = names_.fresh(stem_of(variable.name), variable.type);
    const Block later = rename({next, block.end()}, variable, value);
    block.erase(next, block.end());
    block.push_back(make(Store{all, {value_of(slots.slot)}, variable}));
    block.push_back(make(Declare{value, load(all, {value_of(slots.slot)})}));
    append(block, later);
  }

  // The allocation stays, unused, so that the block's statements keep their places.
  void expand_array(Block& block, const Var& array, Slots slots) {
    const auto allocation = std::ranges::find_if(block, [&](const Stmt& it) {
      return it.as<Allocate>() && it.as<Allocate>()->array == array;
    });
    if (allocation == block.end() || is_pointed_into(block, array)) return;
    if (!stored_arrays(block).contains(array.name)) return;
    const std::vector<Expr> extents = allocation->as<Allocate>()->extents;
    const Slots rows = slots;
    for (const Expr& extent : extents) slots.add(0, Polynomial(extent));
    block = with_array_replaced(block, array, allocate(array, slots), [&](const auto& subscripts) {
      Slots cell = rows;
      for (size_t at = 0; at < extents.size(); ++at)
        cell.add(Polynomial(subscripts[at]), Polynomial(extents[at]));
      return value_of(cell.slot);
    });
  }

  Domain launcher_;
  int64_t short_trips_;
  Names& names_;
  Expansion result_;
  Polynomial bytes_;
};

}  // namespace

Expansion expand_temporaries(const Block& nest, int64_t short_trips, Names& names) {
  return Expander(nest, short_trips, names).run();
}

}  // namespace heddle

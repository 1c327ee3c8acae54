#include "generator/parallelize/nests/expand_temporaries.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/nest.h"
#include "generator/analysis/refills.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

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

// A thread walks such a line alone, so its neighbours' cells should lie beside its own.
bool is_walked_in_order(const Var& array, const Stmt& nest, const Refills& refills) {
  bool found = false;
  visit_stmts(refills.outer.back().body, [&](const Stmt& stmt) {
    found = found || (stmt.as<ForLoop>() && stored_arrays({stmt}).contains(array.name) &&
                      !judge_loop({nest}, stmt).is_parallel());
  });
  return found;
}

Stmt copy_where(const Expr& test, std::vector<ForLoop> loops, const Stmt& copy,
                const SourceLocation& location, Names& names) {
  for (ForLoop& loop : loops) loop.binding = Binding::Serial;
  const Block code = Nest{loops, {make(IfThenElse{test, {copy}})}}.to_block();
  return make(*names.renewed(code).front().as<ForLoop>(), location);
}

void expand_array(const Var& array, const Stmt& nest, const Refills& refills, Expansion& result,
                  Names& names) {
  const Slots lines = *slots_for(refills.outer, Domain({nest}));
  const bool lines_are_finest = is_walked_in_order(array, nest, refills);
  const auto slots_at = [&](const Polynomial& line, const std::vector<Polynomial>& place) {
    Slots slots = lines_are_finest ? Slots() : Slots{line, lines.extents};
    for (size_t at = place.size(); at-- > 0;)
      slots.add(place[at] - Polynomial(refills.box[at].begin),
                Polynomial(trip_count(refills.box[at])));
    if (!lines_are_finest) return slots;
    slots.slot = slots.slot * lines.count() + line;
    append(slots.extents, lines.extents);
    return slots;
  };
  const auto cell = mapped(refills.box, [](const ForLoop& it) { return Polynomial(it.counter); });
  const Var all =
      result.scratch.allocate(names.derived(array, "all", array.type), slots_at(0, cell));
  for (const Expr& condition : refills.conditions) result.scratch.require(condition);
  result.nest = with_array_replaced(result.nest, array, all, [&](const auto& subscripts) {
    const auto known =
        std::ranges::find(refills.places, subscripts.front(), [](auto& it) { return it.first; });
    return value_of(slots_at(lines.slot, known->second).slot);
  });

  Polynomial own;
  for (size_t at = 0; at < cell.size(); ++at) own = own + cell[at] * refills.strides[at];
  std::vector<ForLoop> loops(refills.box.rbegin(), refills.box.rend());
  const Expr last = load(all, {value_of(slots_at(lines.count() - 1, cell).slot)});
  result.last_values.push_back(copy_where(refills.is_written, loops,
                                          make(Store{array, {value_of(own)}, last}),
                                          nest.location(), names));
  if (evaluate(refills.is_given) == 0) return;
  loops.insert(loops.begin(), refills.outer.begin(), refills.outer.end());
  const Store first{all, {value_of(slots_at(lines.slot, cell).slot)}, load(array, {value_of(own)})};
  result.first_values.push_back(
      copy_where(refills.is_given, loops, make(first), nest.location(), names));
}

class Expander {
 public:
  Expander(Expansion begun, int64_t short_trips, Names& names)
      : launcher_(begun.nest),
        short_trips_(short_trips),
        names_(names),
        result_(std::move(begun)) {}

  Expansion run() && {
    result_.nest = expand_locals(result_.nest, {}, long_loop_depth(result_.nest, short_trips_));
    return std::move(result_);
  }

 private:
  Var allocate(const Var& temporary, const Slots& slots) {
    return result_.scratch.allocate(names_.derived(temporary, "all", temporary.type), slots);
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
};

}  // namespace

Expansion expand_refilled(const Stmt& nest, Names& names) {
  Expansion result{{nest}};
  for (const auto& [name, array] : pointers_among(stored_arrays({nest}))) {
    // One array's subscripts may have held another's cells.
    const Stmt current = result.nest.front();
    if (const auto refills = refills_of(array, current, names)) {
      expand_array(array, current, *refills, result, names);
      result.refilled.emplace(name, array);
    }
  }
  return result;
}

Expansion expand_temporaries(const Block& nest, int64_t short_trips, Names& names) {
  return Expander(expand_refilled(nest.front(), names), short_trips, names).run();
}

}  // namespace heddle

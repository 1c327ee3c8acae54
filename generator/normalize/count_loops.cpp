#include "generator/normalize/count_loops.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/invariance.h"
#include "generator/normalize/loop_exits.h"
#include "generator/normalize/loop_tests.h"
#include "generator/normalize/renaming.h"
#include "generator/normalize/strided_loops.h"
#include "generator/normalize/trip_count.h"
#include "generator/normalize/versioning.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// One iteration, cut at the only statement that moves the counter.
struct Iteration {
  Counter counter;
  Block before;
  Expr update;
  Block after;
};

// The counter's first value, and the statements before the loop that go with it.
struct Start {
  Expr value;
  Block preceding;
};

// C's i++ arrives as `let old = i; i = old + 1` where its value is used.
Assign through_copies(const Assign& update, const Block& iteration) {
  const VarSet assigned = assigned_vars(iteration);
  Substitution copies;
  for (const Stmt& stmt : iteration) {
    const auto* it = stmt.as<Declare>();
    if (it && it->value == update.var && !assigned.contains(it->var.name)) {
      copies[it->var.name] = update.var;
    }
  }
  return {update.var, substitute(update.value, copies)};
}

std::vector<Iteration> ways_to_cut(const While& loop) {
  const Block whole = whole_iteration(loop).value_or(Block{});
  const bool continues = has_exit(whole, ExitKind::Continue);

  std::vector<Iteration> ways;
  for (auto at = continues ? std::prev(whole.end()) : whole.begin(); at != whole.end(); ++at) {
    const auto* update = at->as<Assign>();
    const std::optional<Counter> counter =
        update ? counter_of(through_copies(*update, whole)) : std::nullopt;
    if (!counter || !uses(loop.condition, counter->var)) continue;
    Iteration way{*counter, {whole.begin(), at}, update->value, {std::next(at), whole.end()}};
    const std::string& name = counter->var.name;
    if (!assigned_vars(way.before).contains(name) && !assigned_vars(way.after).contains(name)) {
      ways.push_back(std::move(way));
    }
  }
  return ways;
}

// The value that a statement gives to `var`, unless it does so under a condition or not at all.
Expr value_given(const Stmt& stmt, const Var& var) {
  const auto it = as_definition(stmt);
  return it && it->var == var ? it->value : Expr();
}

// The user's counter when the ForLoop's own is at `position`.
Expr value_at(const Expr& position, const Counter& counter, const Expr& start,
              const TripCount& trips) {
  const Type& type = counter.var.type;
  if (trips.is_counter) return exact_cast(type, position);
  const bool is_exact = range_of(index_type).contains(trips.visited);
  const Expr first = is_exact ? cast(index_type, start) : start;
  const Expr count = cast(first.type(), position);
  const Expr value =
      simplify(counter.step > 0 ? first + count * counter.step : first - count * -counter.step);
  return is_exact ? exact_cast(type, value) : value;
}

Block with_tests_in_headers(const Block& block, Names& names) {
  Block code;
  for (const Stmt& stmt : block) {
    const Stmt inside = map_usual_bodies(
        stmt, [&](const Block& body) { return with_tests_in_headers(body, names); });
    append(code, with_test_first(with_break_in_test(inside), names));
  }
  return code;
}

class LoopCounter {
 public:
  LoopCounter(const Function& function, bool assume_no_overlap)
      : names_(function), overlaps_(function, assume_no_overlap) {
    for (const Address& it : exprs_in<Address>(function.body))
      locals_exposed_ |= !it.array.type.is_pointer();
  }

  // Outer loops go first, since the ranges of their counters help to prove inner ones.
  Block convert(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      if (std::optional<Block> counted = with_counted(result, stmt)) {
        result = std::move(*counted);
      } else {
        result.push_back(map_usual_bodies(stmt, [&](const Block& body) { return convert(body); }));
      }
    }
    return result;
  }

 private:
  // `preceding` and then the loop in its new form.
  std::optional<Block> with_counted(const Block& preceding, const Stmt& stmt) {
    if (!stmt.as<While>()) return std::nullopt;
    const RotatedLoop rotated = rotate_test(*stmt.as<While>());
    const Changes changes({stmt}, locals_exposed_, &overlaps_);
    for (const Iteration& iteration : ways_to_cut(rotated.loop)) {
      const Counter& counter = iteration.counter;
      const auto tests = tests_of(rotated.loop.condition, counter, changes, ranges_);
      if (!tests) continue;
      Start start = start_of(counter.var, preceding, stmt);
      const std::optional<TripCount> trips = count_trips(counter, start.value, *tests, ranges_);
      if (!trips) continue;
      const Expr last = value_at(maximum(trips->end, trips->begin), counter, start.value, *trips);
      const Stmt loop = make(for_loop(iteration, start.value, *trips, stmt), stmt.location());
      return concat({start.preceding,
                     {loop, make(Assign{counter.var, last}, stmt.location())},
                     rotated.after});
    }
    const std::optional<Block> strided = count_strided(stmt, changes, names_);
    if (!strided) return std::nullopt;
    return concat({preceding, convert(*strided)});
  }

  // The initial value as written where it stays the same, else a variable that keeps it.
  Start start_of(const Var& counter, Block preceding, const Stmt& loop) {
    // NOLINTNEXTLINE(modernize-use-ranges): base() needs plain reverse iterators.
    const auto setter = std::find_if(preceding.rbegin(), preceding.rend(), [&](const Stmt& stmt) {
      return value_given(stmt, counter) || assigned_vars({stmt}).contains(counter.name);
    });
    const Expr value = setter == preceding.rend() ? Expr() : value_given(*setter, counter);
    Block since(setter.base(), preceding.end());
    since.push_back(loop);
    if (value && Changes(since, locals_exposed_).spare(value)) return {value, preceding};

    const Var kept = names_.derived(counter, "begin", counter.type);
    if (value) {
      ranges_.assume(kept, ranges_.of(value));
      const Stmt keep = make(Declare{kept, value}, setter->location());
      *setter = map_operands(*setter, [&](const Expr&) { return Expr(kept); });
      preceding.insert(std::prev(setter.base()), keep);
    } else {
      preceding.push_back(make(Declare{kept, counter}, loop.location()));
    }
    return {kept, preceding};
  }

  ForLoop for_loop(const Iteration& iteration, const Expr& start, const TripCount& trips,
                   const Stmt& original) {
    const Var& user = iteration.counter.var;
    const Var own = names_.fresh(user.name, trips.is_counter ? index_type : user.type);
    const Var position = trips.is_counter ? own : names_.derived(user, "trip", index_type);
    const Expr value = value_at(position, iteration.counter, start, trips);
    ranges_.assume(own, trips.visited);

    Block body = iteration.before;
    if (!trips.is_counter)
      body.insert(body.begin(), make(Declare{own, value}, original.location()));
    if (used_vars(iteration.after).contains(user.name)) {
      const Var moved = names_.derived(user, "next", user.type);
      body.push_back(make(Declare{moved, iteration.update}, original.location()));
      append(body, substitute(iteration.after, {{user.name, moved}}));
    } else {
      append(body, iteration.after);
    }
    body = substitute(body, {{user.name, trips.is_counter ? value : Expr(own)}});
    const Binding binding = original.as<While>()->is_promised ? Binding::Promised : Binding::Serial;
    return {position, trips.begin, trips.end, convert(body), binding, {}, !trips.is_counter};
  }

  Names names_;
  Overlaps overlaps_;
  Ranges ranges_;
  bool locals_exposed_ = false;
};

}  // namespace

Program count_loops(Program program, const PassContext& context) {
  Names names(program.host);
  program.host.body = with_tests_in_headers(program.host.body, names);
  Function function = with_unique_names(std::move(program.host));
  function.body = LoopCounter(function, context.assume_no_overlap).convert(function.body);
  program.host = with_unique_names(std::move(function));
  return program;
}

}  // namespace heddle

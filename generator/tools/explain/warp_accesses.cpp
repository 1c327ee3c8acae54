#include "generator/tools/explain/warp_accesses.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <utility>

#include "generator/tools/explain/plain_text.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle::explain {
namespace {

using namespace ir;

// What one lane moves through a pointer. Sizes are in cells.
struct Move {
  Action action = Action::Load;
  int64_t cells = 1;
  int64_t width = 1;
  bool is_aligned = false;  // To its width.
};

// Of the helper's argument number `at`.
Move move_by(const Call& helper, size_t at, int cell_bytes, const Target& target) {
  const Intrinsic name = helper.intrinsic;
  const auto size = [&](size_t number) {
    return evaluate(helper.template_arguments.at(number)).value_or(1);
  };
  Move move;
  if (writes_through(helper, at)) move.action = Action::Store;
  if (has(name, Trait::Atomic)) move.action = Action::Atomic;
  if (name == Intrinsic::Prefetch) move.action = Action::Prefetch;
  if (name == Intrinsic::Pack) return move;

  if (!helper.template_arguments.empty()) move.cells = move.width = size(0);
  for (const Expr& argument : helper.arguments) {
    if (argument.type().form != Form::Vector) continue;
    move.cells = argument.type().size;
    if (helper.template_arguments.empty()) move.width = move.cells;
  }
  if (name == Intrinsic::CopyWordAsync) move.cells = move.width = 4 / cell_bytes;
  if (name == Intrinsic::LoadShifted) {
    move.width = size(helper.template_arguments.size() - 1);
    if (move.width * cell_bytes < 4) move.width = 1;
  }
  move.width = std::min<int64_t>(move.width & -move.width, target.vector_bytes / cell_bytes);
  move.is_aligned = !has(name, Trait::Unaligned);
  return move;
}

// A thread's arrays that just one statement fills.
std::set<std::string> tables_in(const Block& body) {
  std::set<std::string> tables;
  std::set<std::string> stored;
  visit_stmts(body, [&](const Stmt& stmt) {
    const auto* own = stmt.as<Allocate>();
    if (own && own->memory == Memory::Thread) tables.insert(own->array.name);
    const auto* store = stmt.as<Store>();
    if (store && !stored.insert(store->array.name).second) tables.erase(store->array.name);
  });
  visit_exprs(body, [&](const Expr& it) {
    if (it.as<Address>()) tables.erase(it.as<Address>()->array.name);
  });
  return tables;
}

// What is known at one point of the kernel.
struct Point {
  LaneVariables variables;
  std::vector<bool> is_active;
};

class AccessFinder {
 public:
  AccessFinder(const Block& body, const std::set<std::string>& shared, LaneModel& model,
               const Target& target)
      : shared_(shared), tables_(tables_in(body)), model_(model), target_(target) {}

  void walk(const Block& block, Point& point) {
    for (const Stmt& stmt : block) {
      location_ = stmt.location();
      if (const auto* copy = stmt.as<AsyncCopy>()) {
        inspect(call(void_type, Intrinsic::CopyAsync, {copy->to, copy->from}), point);
      } else if (!stmt.as<While>()) {
        for (const Expr& operand : operands_of(stmt)) inspect(operand, point);
      }
      if (const auto* store = stmt.as<Store>()) {
        record(address(store->array, store->subscripts), {Action::Store}, point);
        if (tables_.contains(store->array.name))
          model_.fill(store->array, value(store->value, point));
      } else if (const auto* declare = stmt.as<Declare>()) {
        assign(declare->var, declare->value, point);
      } else if (const auto* assignment = stmt.as<Assign>()) {
        assign(assignment->var, assignment->value, point);
      } else if (const auto* branch = stmt.as<IfThenElse>()) {
        walk_branch(*branch, point);
      } else if (!bodies_of(stmt).empty()) {
        walk_repeated(stmt, point);
      }
    }
  }

  WarpAccesses found;

 private:
  LaneValue value(const Expr& expr, const Point& point) {
    return model_.value(expr, point.variables);
  }

  void set(const Var& var, LaneValue value, Point& point) {
    if (!value.is_uniform()) found.varying.insert(var.name);
    point.variables[var.name] = std::move(value);
  }

  void assign(const Var& var, const Expr& from, Point& point) {
    if (const auto* cell = from.as<Address>()) origins_.emplace(var.name, origin_of(cell->array));
    set(var, from ? value(from, point) : LaneValue{}, point);
  }

  std::string origin_of(const Var& pointer) const {
    const auto known = origins_.find(pointer.name);
    return known == origins_.end() ? stem_of(pointer.name) : known->second;
  }

  Point where(const Expr& condition, bool holds, Point point) {
    std::vector<bool> lanes = model_.lanes_where(condition, holds, point.variables);
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = lanes[lane] && point.is_active[lane];
    // What no lane of the first warp reaches is another warp's.
    if (llvm::is_contained(lanes, true)) point.is_active = lanes;
    if (!condition.as<Var>()) return point;
    const LaneValue flag = value(condition, point);
    if (flag.is_uniform() && flag.terms.size() == 1 && flag.terms.begin()->first.size() == 1) {
      for (auto& [name, it] : point.variables) it = it.given(flag.terms.begin()->first[0], holds);
    }
    return point;
  }

  void record(const Expr& pointer, const Move& move, const Point& point) {
    const auto* cell = pointer.as<Address>();
    const Var& array = cell ? cell->array : *pointer.as<Var>();
    if (is_rehearsal_ || (!array.type.is_pointer() && !shared_.contains(array.name))) return;
    const auto in_bytes = [&](int64_t cells) {
      return static_cast<int>(cells) * array.type.element_bytes();
    };
    const Expr shown = load(array, cell ? cell->subscripts : std::vector{constant(index_type, 0)});
    found.all.push_back({{origin_of(array), plain_text(shown), move.action, in_bytes(move.width),
                          in_bytes(move.cells)},
                         array,
                         location_,
                         in_bytes(move.is_aligned ? move.width : 1),
                         value(pointer, point),
                         point.is_active});
  }

  void inspect(const Expr& expr, const Point& point) {
    if (is_rehearsal_) return;
    for (const Expr& operand : operands_of(expr)) inspect(operand, point);
    if (const auto* it = expr.as<Load>()) record(address(it->array, it->subscripts), {}, point);
    const auto* helper = expr.as<Call>();
    if (!helper || helper->intrinsic == Intrinsic::NoteSpan) return;
    // A copy reads before it writes.
    for (size_t at = helper->arguments.size(); at-- > 0;) {
      const Expr& argument = helper->arguments[at];
      if (use_of(*helper, at) == PointerUse::None ||
          (!argument.as<Address>() && !argument.as<Var>()))
        continue;
      record(argument, move_by(*helper, at, argument.type().element_bytes(), target_), point);
    }
  }

  void walk_branch(const IfThenElse& branch, Point& point) {
    Point yes = where(branch.condition, true, point);
    Point no = where(branch.condition, false, point);
    walk(branch.then_body, yes);
    walk(branch.else_body, no);
    const LaneValue test = value(branch.condition, point);
    for (const auto& [name, var] : assigned_outside({make(branch)}, point)) {
      const LaneValue& chosen = yes.variables.at(name);
      const bool keeps_pattern = test.is_uniform() && move_alike(chosen, no.variables.at(name));
      set(var, keeps_pattern ? shifted(chosen, var) : unknown(var, {test, chosen}), point);
    }
  }

  static VarSet assigned_outside(const Block& block, const Point& point) {
    VarSet vars = assigned_vars(block);
    std::erase_if(vars, [&](const auto& it) { return !point.variables.contains(it.first); });
    return vars;
  }

  LaneValue shifted(const LaneValue& value, const Var& var) {
    return model_.moved(value, uniform_constant(1), var);
  }

  static LaneValue unknown(const Var& var, std::initializer_list<LaneValue> causes) {
    for (const LaneValue& cause : causes) {
      if (cause.culprit) return cause;
    }
    return {.culprit = var};
  }

  // One walk stands for every trip of a loop, or every call of a routine. A variable that it
  // changes keeps its pattern over the lanes if a rehearsal shows that all of them move alike.
  void walk_repeated(const Stmt& stmt, Point& point) {
    const VarSet carried = assigned_outside({stmt}, point);
    const Block* body = bodies_of(stmt).front();
    VarSet steady;
    for (const auto& [name, var] : carried) {
      const LaneValue before = point.variables.at(name);
      const bool may_skip = exits_early(*body) && assigned_vars(*body).contains(name);
      const bool is_followed = !before.culprit && !may_skip && !var.type.is_float();
      set(var, is_followed ? shifted(before, var) : unknown(var, {before}), point);
      if (is_followed) steady.emplace(name, var);
    }
    const bool was_rehearsal = std::exchange(is_rehearsal_, true);
    for (size_t lost = steady.size(); lost > 0 && !steady.empty();) {
      const Point after = walk_trip(stmt, point);
      lost = std::erase_if(steady, [&](const auto& it) {
        const LaneValue& next = after.variables.at(it.first);
        if (move_alike(next, point.variables.at(it.first))) return false;
        set(it.second, unknown(it.second, {next}), point);
        return true;
      });
    }
    is_rehearsal_ = was_rehearsal;
    if (!is_rehearsal_) walk_trip(stmt, point);

    const auto is_uniform = [&](const Expr& it) { return value(it, point).is_uniform(); };
    if (std::ranges::all_of(operands_of(stmt), is_uniform) && !exits_early(*body)) return;
    for (const auto& [name, var] : steady) set(var, unknown(var, {}), point);
  }

  Point walk_trip(const Stmt& stmt, Point point) {
    if (const auto* loop = stmt.as<ForLoop>()) {
      point = where(less(loop->begin, loop->end), true, point);
      const LaneValue step = loop->step ? value(loop->step, point) : uniform_constant(1);
      set(loop->counter, model_.moved(value(loop->begin, point), step, loop->counter), point);
    } else if (const auto* search = stmt.as<While>()) {
      location_ = stmt.location();
      inspect(search->condition, point);
    }
    for (const Block* body : bodies_of(stmt)) walk(*body, point);
    return point;
  }

  const std::set<std::string>& shared_;
  std::set<std::string> tables_;
  LaneModel& model_;
  const Target& target_;
  std::map<std::string, std::string> origins_;  // The array that a pointer variable points into.
  SourceLocation location_;
  bool is_rehearsal_ = false;
};

}  // namespace

WarpAccesses warp_accesses(const Block& body, const std::set<std::string>& shared, LaneModel& model,
                           const Target& target) {
  AccessFinder finder(body, shared, model, target);
  Point start{.is_active = std::vector<bool>(model.lanes(), true)};
  finder.walk(body, start);
  return std::move(finder.found);
}

}  // namespace heddle::explain

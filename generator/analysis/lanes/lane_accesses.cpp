#include "generator/analysis/lanes/lane_accesses.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "generator/target/thresholds/budgets.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

constexpr std::array line_helpers = {
    Intrinsic::FillLines,   Intrinsic::FillAligned, Intrinsic::DrainLines, Intrinsic::DrainAligned,
    Intrinsic::DrainMarked, Intrinsic::ClearMarks,  Intrinsic::Mark};

Move one_cell(Action action, const Var& array) {
  const int bytes = array.type.element_bytes();
  return {action, bytes, bytes, bytes};
}

// Of the helper's argument number `at`.
Move move_by(const Call& helper, size_t at, int cell_bytes, const Target& target) {
  const Intrinsic name = helper.intrinsic;
  const auto size = [&](size_t number) {
    return static_cast<int>(evaluate(helper.template_arguments.at(number)).value_or(1));
  };
  const Action action = has(name, Trait::Atomic)      ? Action::Atomic
                        : name == Intrinsic::Prefetch ? Action::Prefetch
                        : writes_through(helper, at)  ? Action::Store
                                                      : Action::Load;
  const bool is_sized = !helper.template_arguments.empty() && name != Intrinsic::Pack;
  int cells = is_sized ? size(0) : 1;
  int width = cells;
  for (const Expr& argument : helper.arguments) {
    if (argument.type().form != Form::Vector || name == Intrinsic::Pack) continue;
    cells = argument.type().size;
    if (!is_sized) width = cells;
  }
  if (name == Intrinsic::CopyWordAsync) cells = width = 4 / cell_bytes;
  if (name == Intrinsic::LoadShifted) {
    width = size(helper.template_arguments.size() - 1);
    if (width * cell_bytes < 4) width = 1;
  }
  // A longer vector moves in pieces, as wide as its alignment and the target allow.
  const int piece = std::min((width & -width) * cell_bytes, target.vector_bytes);
  return {action, cells * cell_bytes, piece, has(name, Trait::Unaligned) ? cell_bytes : piece};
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
  for (const Address& it : exprs_in<Address>(body)) tables.erase(it.array.name);
  return tables;
}

struct Cell {
  Var array;
  std::vector<LaneValue> subscripts;
};

// What is known at one point of the kernel.
struct Point {
  LaneVariables variables;
  std::vector<bool> is_active;
};

bool is_unknown(const LaneAccess& access) {
  return std::ranges::any_of(access.patterns, [](const LanePattern& it) {
    return !std::ranges::all_of(it.subscripts, &LaneValue::has_known_distances);
  });
}

class AccessFinder {
 public:
  AccessFinder(const Block& body, bool wants_shared, LaneModel& model, const Target& target)
      : wants_shared_(wants_shared), tables_(tables_in(body)), model_(model), target_(target) {
    Point start{.is_active = std::vector<bool>(model.lanes(), true)};
    walk(body, start);
  }

  std::vector<LaneAccess> found;

 private:
  void walk(const Block& block, Point& point) {
    for (const Stmt& stmt : block) {
      location_ = stmt.location();
      if (stmt.as<AsyncCopy>()) {
        inspect(call_in(stmt), point);
      } else if (!stmt.as<While>()) {
        for (const Expr& operand : operands_of(stmt)) inspect(operand, point);
      }
      if (const auto* store = stmt.as<Store>()) {
        record(address(store->array, store->subscripts), one_cell(Action::Store, store->array),
               point);
        if (tables_.contains(store->array.name))
          model_.fill(store->array, value(store->value, point));
      } else if (const auto* own = stmt.as<Allocate>()) {
        if (own->memory == Memory::Shared) shared_.emplace(own->array.name, own->array);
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

  LaneValue value(const Expr& expr, const Point& point) {
    return model_.value(expr, point.variables);
  }

  static void set(const Var& var, LaneValue value, Point& point) {
    point.variables[var.name] = std::move(value);
  }

  // The array and the subscripts of the cell that `pointer`, an Address or a Var, leads to.
  Cell cell_at(const Expr& pointer, const Point& point) {
    const auto* it = pointer.as<Address>();
    const Var& array = it ? it->array : *pointer.as<Var>();
    const auto origin = origins_.find(array.name);
    Cell cell = origin == origins_.end() ? Cell{array} : origin->second;
    if (cell.array.type.is_pointer()) return {cell.array, {value(pointer, point)}};
    if (it && !array.type.is_pointer()) {
      for (const Expr& subscript : it->subscripts)
        cell.subscripts.push_back(value(subscript, point));
    } else if (it) {
      cell.subscripts.back() = sum_of(cell.subscripts.back(), value(it->subscripts[0], point));
    }
    return cell;
  }

  void assign(const Var& var, const Expr& from, Point& point) {
    if (from.as<Address>()) origins_[var.name] = cell_at(from, point);
    set(var, from ? value(from, point) : LaneValue{}, point);
  }

  Point where(const Expr& condition, bool holds, Point point) {
    std::vector<bool> lanes = model_.lanes_where(condition, holds, point.variables);
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = lanes[lane] && point.is_active[lane];
    // What no lane of the first warp reaches is another warp's.
    if (wants_shared_ || std::ranges::count(lanes, true) > 0) point.is_active = lanes;
    if (!condition.as<Var>()) return point;
    const LaneValue flag = value(condition, point);
    if (flag.is_uniform() && flag.terms.size() == 1 && flag.terms.begin()->first.size() == 1) {
      for (auto& [name, it] : point.variables) it = it.given(flag.terms.begin()->first[0], holds);
    }
    return point;
  }

  void record(const Expr& pointer, const Move& move, const Point& point) {
    if (is_rehearsal_) return;
    const auto* it = pointer.as<Address>();
    const Var& named = it ? it->array : *pointer.as<Var>();
    const Var& array = origins_.contains(named.name) ? origins_[named.name].array : named;
    if (wants_shared_ ? !shared_.contains(array.name) : !array.type.is_pointer()) return;
    const Expr shown = load(named, it ? it->subscripts : std::vector{constant(index_type, 0)});
    found.push_back(
        {array, shown, location_, move, {{cell_at(pointer, point).subscripts, point.is_active}}});
  }

  void inspect(const Expr& expr, const Point& point) {
    if (is_rehearsal_) return;
    for (const Expr& operand : operands_of(expr)) inspect(operand, point);
    if (const auto* it = expr.as<Load>())
      record(address(it->array, it->subscripts), one_cell(Action::Load, it->array), point);
    const auto* helper = expr.as<Call>();
    if (!helper || helper->intrinsic == Intrinsic::NoteSpan) return;
    // A copy reads before it writes.
    for (size_t at = helper->arguments.size(); at-- > 0;) {
      const Expr& argument = helper->arguments[at];
      if (use_of(*helper, at) == PointerUse::None ||
          (!argument.as<Address>() && !argument.as<Var>()))
        continue;
      if (std::ranges::count(line_helpers, helper->intrinsic) > 0) {
        record_lines(*helper, at, point);
        continue;
      }
      record(argument, move_by(*helper, at, argument.type().element_bytes(), target_), point);
    }
  }

  // Such a helper gives neighbouring pieces to neighbouring threads.
  void record_lines(const Call& helper, size_t at, const Point& point) {
    const Address& first = *helper.arguments[at].as<Address>();
    if (!first.array.type.is_pointer() || helper.template_arguments.size() < 2) return;
    const Expr& cells = helper.template_arguments[1];
    const Expr own = cast(index_type, grid_query(GridValue::ThreadIndex, 0)) * cells;
    const int bytes = static_cast<int>(*evaluate(cells)) * first.array.type.element_bytes();
    record(address(first.array, {first.subscripts.front() + own}),
           {writes_through(helper, at) ? Action::Store : Action::Load, bytes, bytes, bytes}, point);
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
    if (!is_rehearsal_) walk_trips(stmt, point);

    const auto is_uniform = [&](const Expr& it) { return value(it, point).is_uniform(); };
    if (std::ranges::all_of(operands_of(stmt), is_uniform) && !exits_early(*body)) return;
    for (const auto& [name, var] : steady) set(var, unknown(var, {}), point);
  }

  // Where the counter is needed to tell the threads' shared cells, each trip gets a walk.
  void walk_trips(const Stmt& stmt, const Point& point) {
    const size_t first = found.size();
    walk_trip(stmt, point);
    const auto* loop = stmt.as<ForLoop>();
    if (!wants_shared_ || !loop ||
        std::ranges::none_of(std::span(found).subspan(first), is_unknown))
      return;
    const auto length = as_numbers(value(loop->end - loop->begin, point));
    const auto step = as_numbers(step_of(*loop, point));
    if (!length || !step || step->size() > 1 || step->front() <= 0) return;
    const int64_t trips = (std::ranges::max(*length) + step->front() - 1) / step->front();
    if (trips <= 0 || trips > trips_left_) return;
    trips_left_ -= trips;
    const size_t end = found.size();
    for (size_t at = first; at < end; ++at) found[at].patterns.clear();
    for (int64_t trip = 0; trip < trips; ++trip) {
      walk_trip(stmt, point, trip * step->front());
      for (size_t at = end; at < found.size(); ++at)
        std::ranges::move(found[at].patterns, std::back_inserter(found[first + at - end].patterns));
      found.resize(end);
    }
  }

  LaneValue step_of(const ForLoop& loop, const Point& point) {
    return loop.step ? value(loop.step, point) : uniform_constant(1);
  }

  Point walk_trip(const Stmt& stmt, Point point, std::optional<int64_t> past_begin = {}) {
    if (const auto* loop = stmt.as<ForLoop>()) {
      const Expr known = past_begin ? loop->begin + *past_begin : loop->begin;
      point = where(less(known, loop->end), true, point);
      LaneValue counter = value(known, point);
      if (!past_begin) counter = model_.moved(counter, step_of(*loop, point), loop->counter);
      const bool is_lockstep =
          loop->binding <= Binding::Unrolled || loop->binding == Binding::Blocks;
      set(loop->counter, is_lockstep ? counter : unknown(loop->counter, {}), point);
    } else if (const auto* search = stmt.as<While>()) {
      location_ = stmt.location();
      inspect(search->condition, point);
    }
    for (const Block* body : bodies_of(stmt)) walk(*body, point);
    return point;
  }

  bool wants_shared_;
  VarSet shared_;
  int64_t trips_left_ = thresholds::most_trips_followed;
  std::set<std::string> tables_;
  LaneModel& model_;
  const Target& target_;
  std::map<std::string, Cell> origins_;  // Of pointer variables.
  SourceLocation location_;
  bool is_rehearsal_ = false;
};

}  // namespace

std::vector<LaneAccess> global_accesses(const Block& body, LaneModel& model, const Target& target) {
  return AccessFinder(body, false, model, target).found;
}

std::vector<LaneAccess> shared_accesses(const Block& body, int threads, const Target& target) {
  LaneModel model(body, threads, target.warp_lanes);
  return AccessFinder(body, true, model, target).found;
}

}  // namespace heddle

#include "generator/analysis/lanes/shared_accesses.h"

#include <algorithm>
#include <utility>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Over all loops of a kernel. Past this, an access is left unevaluated.
constexpr int64_t most_trips_followed = 2048;

// A helper moves as many cells as its template argument says, or else the vector that it is given.
int64_t cells_moved_by(const Call& helper) {
  if (!helper.template_arguments.empty())
    return evaluate(helper.template_arguments.front()).value_or(1);
  for (const Expr& argument : helper.arguments) {
    if (argument.type().form == Form::Vector) return argument.type().size;
  }
  return 1;
}

bool has_opaque_subscript(const SharedAccess& access) {
  return std::ranges::any_of(access.layouts, [](const ThreadLayout& layout) {
    return std::ranges::any_of(layout.subscripts, &ThreadValues::is_opaque);
  });
}

bool writes_through_address(const Stmt& stmt, const Var& array) {
  const Expr made = call_in(stmt);
  const auto* it = made.as<Call>();
  for (size_t at = 0; it && at < it->arguments.size(); ++at) {
    const auto* cell = it->arguments[at].as<Address>();
    if (cell && cell->array == array && writes_through(*it, at)) return true;
  }
  return false;
}

// What is known at one point of the kernel.
struct Point {
  ThreadScope values;
  ThreadValues is_active{{1}};

  Point where(const ThreadValues& condition) const {
    return {values,
            condition.is_exact() ? combine(BinaryOp::And, is_active, condition) : is_active};
  }

  void forget(const VarSet& vars) {
    for (const auto& [name, var] : vars) values.set(var, {});
  }
};

using Accesses = std::vector<SharedAccess>;

class AccessFinder {
 public:
  AccessFinder(Var array, const Target& target) : array_(std::move(array)), target_(target) {}

  void walk(const Block& block, Point point, Accesses& found) {
    for (const Stmt& stmt : block) {
      const size_t earlier = found.size();
      for (const Expr& operand : operands_of(stmt)) inspect(operand, point, found);
      if (writes_through_address(stmt, array_)) found[earlier].is_store = true;
      if (const auto* store = stmt.as<Store>()) {
        record(store->array, store->subscripts, 1, point, found);
        if (store->array == array_) found.back().is_store = true;
      } else if (const auto* declare = stmt.as<Declare>()) {
        point.values.set(declare->var,
                         declare->value ? point.values(declare->value) : ThreadValues{});
        if (const auto* alias = declare->value.as<Address>(); alias && alias->array == array_)
          found.back().layouts.front().subscripts.back() = {};  // Its uses are not followed.
      } else if (const auto* assign = stmt.as<Assign>()) {
        point.values.set(assign->var, point.values(assign->value));
      } else {
        if (used_vars(Block{stmt}).contains(array_.name)) walk_bodies(stmt, point, found);
        point.forget(assigned_vars({stmt}));
      }
    }
  }

 private:
  void record(const Var& array, const std::vector<Expr>& subscripts, int64_t cells,
              const Point& point, Accesses& found) const {
    if (array != array_) return;
    ThreadLayout layout{{}, point.is_active};
    for (const Expr& subscript : subscripts) layout.subscripts.push_back(point.values(subscript));
    // A longer vector moves in pieces, as wide as its alignment and the target allow.
    const int64_t widest = target_.vector_bytes / array.type.element_bytes();
    found.push_back({{std::move(layout)}, static_cast<int>(std::min(cells & -cells, widest))});
  }

  void inspect(const Expr& expr, const Point& point, Accesses& found, int64_t cells = 1) const {
    if (const auto* it = expr.as<Load>()) record(it->array, it->subscripts, 1, point, found);
    const auto* helper = expr.as<Call>();
    for (const Expr& operand : operands_of(expr))
      inspect(operand, point, found, helper ? cells_moved_by(*helper) : 1);
    if (const auto* it = expr.as<Address>()) record(it->array, it->subscripts, cells, point, found);
  }

  void walk_bodies(const Stmt& stmt, Point point, Accesses& found) {
    if (const auto* branch = stmt.as<IfThenElse>()) {
      const ThreadValues holds = point.values(branch->condition);
      walk(branch->then_body, point.where(holds), found);
      walk(branch->else_body, point.where(combine(BinaryOp::Equal, holds, {{0}})), found);
    } else if (const auto* counted = stmt.as<ForLoop>()) {
      point.forget(assigned_vars(counted->body));
      walk_for(*counted, point, found);
    } else if (const auto* loop = stmt.as<While>()) {
      walk_while(*loop, point, found);
    }
  }

  // A variable that starts uniform stays so, if it is only stepped by what is uniform.
  void walk_while(const While& loop, Point inside, Accesses& found) {
    inside.forget(assigned_vars(loop.body));
    const Point before = inside;
    inside.forget(assigned_vars(loop.next));
    for (const Stmt& stmt : loop.next) {
      const Assign& step = *stmt.as<Assign>();
      if (!before.values(step.var).is_uniform()) continue;
      inside.values.set(step.var, ThreadValues::any_uniform());
      if (!inside.values(step.value).is_uniform()) inside.values.set(step.var, {});
    }
    walk(loop.body, inside, found);
  }

  // One walk stands for all trips, unless the counter is needed to tell where the threads are.
  void walk_for(const ForLoop& loop, const Point& point, Accesses& found) {
    const ThreadValues begin = point.values(loop.begin);
    const ThreadValues end = point.values(loop.end);
    const ThreadValues step = loop.step ? point.values(loop.step) : ThreadValues{{1}};
    const bool is_lockstep = loop.binding <= Binding::Unrolled || loop.binding == Binding::Blocks;
    const auto walk_trip = [&](const ThreadValues& trip) {
      ThreadValues counter = combine(BinaryOp::Add, begin, combine(BinaryOp::Mul, step, trip));
      if (!is_lockstep) counter = {};
      Point inside = point.where(combine(BinaryOp::Less, trip.is_exact() ? counter : begin, end));
      inside.values.set(loop.counter, counter);
      Accesses accesses;
      walk(loop.body, inside, accesses);
      return accesses;
    };
    Accesses accesses = walk_trip(ThreadValues::any_uniform());
    const int64_t trips = is_lockstep ? most_trips(begin, end, step) : 0;
    if (trips > 0 && trips <= trips_left_ && std::ranges::any_of(accesses, has_opaque_subscript)) {
      trips_left_ -= trips;
      accesses = walk_trip({{0}});
      for (int64_t trip = 1; trip < trips; ++trip) add_layouts(accesses, walk_trip({{trip}}));
    }
    found.insert(found.end(), accesses.begin(), accesses.end());
  }

  // Zero if that is not known.
  static int64_t most_trips(const ThreadValues& begin, const ThreadValues& end,
                            const ThreadValues& step) {
    const ThreadValues length = combine(BinaryOp::Sub, end, begin);
    if (!length.is_exact() || !step.is_exact() || !step.is_uniform() || step[0] <= 0) return 0;
    return (std::ranges::max(length.known) + step[0] - 1) / step[0];
  }

  static void add_layouts(Accesses& accesses, const Accesses& again) {
    for (size_t at = 0; at < accesses.size(); ++at) {
      std::vector<ThreadLayout>& layouts = accesses[at].layouts;
      layouts.insert(layouts.end(), again[at].layouts.begin(), again[at].layouts.end());
    }
  }

  Var array_;
  const Target& target_;
  int64_t trips_left_ = most_trips_followed;
};

}  // namespace

std::vector<SharedAccess> shared_accesses(const Kernel& kernel, const Var& array,
                                          const Target& target) {
  Accesses found;
  AccessFinder(array, target).walk(kernel.body, {ThreadScope(kernel, target.warp_lanes)}, found);
  return found;
}

}  // namespace heddle

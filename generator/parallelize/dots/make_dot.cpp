#include "generator/parallelize/dots/make_dot.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/windows.h"
#include "generator/parallelize/dots/dot_terms.h"
#include "generator/parallelize/dots/pad_terms.h"
#include "generator/parallelize/nests/flatten_loops.h"
#include "generator/parallelize/nests/triangles.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Past this, the tiles would crowd shared memory, and the operands the registers.
constexpr size_t most_operands = 4;

Expr either_of(const Expr& a, const Expr& b) { return binary(BinaryOp::Or, a, b); }

Expr has_trips(const Expr& trips) {
  return binary(BinaryOp::Greater, trips, constant(index_type, 0));
}

// Settles comparisons whose sides differ by a constant, as they do at the corner of a triangle.
Expr with_plain_tests_decided(const Expr& condition) {
  return simplify(rewrite_exprs(condition, [](const Expr& node) {
    const auto* it = node.as<Binary>();
    if (!it || !is_comparison(it->op) || !it->left.type().is_signed() ||
        !it->left.type().is_integer())
      return node;
    const auto gap = (Polynomial(it->left) - Polynomial(it->right)).as_constant();
    return gap ? binary(it->op, index_constant(*gap), index_constant(0)) : node;
  }));
}

// Each step gives the reason why there can be no dot, or null.
class DotMaker {
 public:
  DotMaker(const Nest& nest, Block::const_iterator at, Sum sum, Names& names)
      : nest_(nest),
        before_(nest.body.begin(), at),
        after_(at + 1, nest.body.end()),
        location_(at->location()),
        sum_(std::move(sum)),
        launcher_(nest.to_block()),
        names_(names) {}

  std::variant<DotNest, Refusal> run() {
    for (const auto step :
         {&DotMaker::square_results, &DotMaker::square_window, &DotMaker::square_sum,
          &DotMaker::find_values, &DotMaker::pad_terms, &DotMaker::find_operands}) {
      if (const Refusal why = (this->*step)()) return why;
    }
    return flattened();
  }

 private:
  bool is_fixed(const ForLoop& loop) const { return launcher_.is_parameter(loop.begin + loop.end); }

  // Results outside a triangle are worked out from nothing, and not stored.
  Refusal square_results() {
    const auto varying =
        std::ranges::find_if_not(nest_.loops, [&](auto& it) { return is_fixed(it); });
    if (varying == nest_.loops.end()) return nullptr;
    const auto triangle = as_triangle(*varying, nest_.loops, launcher_);
    if (!triangle || !std::ranges::all_of(before_, [](const Stmt& it) { return it.as<Declare>(); }))
      return "a loop's bounds vary";
    ForLoop& mover = nest_.loops[triangle->mover];
    trim_empty_ends(mover, *varying);
    conditions_.push_back(has_trips(trip_count(mover)));
    for (const bool is_last : {false, true})
      conditions_.push_back(has_trips(at_end_of(trip_count(*varying), {mover}, is_last)));
    *varying = triangle->whole;
    if (!nest_.is_rectangular()) return "a loop's bounds vary";

    is_result_ = triangle->is_inside;
    for (Stmt& stmt : before_) {
      const Declare& it = *stmt.as<Declare>();
      if (!it.value || it.value.as<FloatConst>() || it.value.as<IntConst>()) continue;
      stmt = make(Declare{it.var, select(is_result_, it.value, constant(it.var.type, 0))});
    }
    after_ = {make(IfThenElse{is_result_, after_})};
    return nullptr;
  }

  // A window that is cut to fit at a border, by a max and a min, is taken whole behind tests. One
  // loop alone may be a band of a far longer range.
  Refusal square_window() {
    if (sum_.loops.size() == 1) return nullptr;
    const auto slides = [&](const Expr& cut) {
      return std::ranges::all_of(nest_.loops, [&](const ForLoop& it) {
        return !uses(cut, it.counter) || uses(sum_.update.value, it.counter);
      });
    };
    for (ForLoop& loop : std::views::reverse(sum_.loops)) {
      for (const bool is_end : {true, false}) {
        Expr& bound = is_end ? loop.end : loop.begin;
        const auto* it = bound.as<Binary>();
        if (!it || it->op != (is_end ? BinaryOp::Min : BinaryOp::Max) ||
            launcher_.is_parameter(bound))
          continue;
        const auto [whole, cut] = launcher_.is_parameter(it->left) ? std::pair(it->left, it->right)
                                                                   : std::pair(it->right, it->left);
        if (!slides(cut) || contains_expr<Load>(cut) || without_traps(cut) != cut) continue;
        const Expr test =
            binary(is_end ? BinaryOp::Less : BinaryOp::GreaterEqual, loop.counter, cut);
        sum_.guard = sum_.guard ? all_of({test, sum_.guard}) : test;
        bound = whole;
      }
    }
    return nullptr;
  }

  // Steps outside a triangle are masked.
  Refusal square_sum() {
    if (std::ranges::all_of(sum_.loops, [&](const ForLoop& it) { return is_fixed(it); }))
      return nullptr;
    const auto triangle = as_triangle(sum_.loops.front(), nest_.loops, launcher_);
    if (!triangle || sum_.loops.size() > 1) return "a loop's bounds vary";
    own_steps_ = std::exchange(sum_.loops.front(), triangle->whole);
    sum_.guard = sum_.guard ? all_of({triangle->is_inside, sum_.guard}) : triangle->is_inside;
    return nullptr;
  }

  // Only the accumulator crosses the loop in a register. Whatever else the code after it needs from
  // the code before must be safe to work out again, and the sum may need none of it.
  bool is_separable() const {
    const Var& accumulator = sum_.update.var;
    VarSet others = declared_vars(before_);
    others.erase(accumulator.name);
    if (contains_stmt<Store, Allocate, Evaluate>(before_) || uses_any(sum_.update.value, others) ||
        (sum_.guard && uses_any(sum_.guard, others))) {
      return false;
    }
    return !intersect(others, free_vars(after_)) ||
           std::ranges::all_of(before_, [&](const Stmt& stmt) {
             return stmt.as<Declare>() && !used_vars({stmt}).contains(accumulator.name);
           });
  }

  Refusal find_values() {
    if (!is_separable()) return "other values live across the sum";
    const auto values = values_in(sum_.update);
    if (!values) return "an operand is loaded only under a test of the sum";
    values_ = *values;
    is_masked_ = static_cast<bool>(sum_.guard);
    if (is_masked_) values_.push_back(cast(int_type, sum_.guard));
    if (values_.size() > most_operands) return "it has too many operands";
    const VarSet written = stored_arrays(nest_.body);
    if (std::ranges::any_of(values_, [&](const Expr& it) { return uses_any(it, written); }))
      return "an operand's array is also written";
    const auto roles = roles_in(nest_, values_);
    if (!roles) return "no two parallel loops each share an operand";
    roles_ = *roles;
    // A block finds its own range of steps from its corners, which several loops as one lack.
    const Expr moving = own_steps_ ? own_steps_->begin + own_steps_->end : Expr();
    for (const auto* loops : {&roles_.rows, &roles_.columns}) {
      for (const Expr& bound : {moving, is_result_}) {
        if (bound && loops->size() > 1 && moves_with(bound, *loops)) return "a loop's bounds vary";
      }
    }
    if (is_result_ && moves_with(is_result_, roles_.batch)) return "a loop's bounds vary";
    return nullptr;
  }

  Refusal pad_terms() {
    if (!is_masked_) return nullptr;
    const Expr factor = zeroing_factor(sum_.update, [&](const Expr& it) {
      return contains_expr<Load>(it) && !moves_with(it, roles_.across_from(roles_.side_of(it))) &&
             !moves_with(sum_.guard, roles_.across_from(roles_.side_of(it)));
    });
    if (!factor) return nullptr;
    const Expr rest = rewrite_exprs(sum_.update.value, [&](const Expr& it) {
      return it == factor ? constant(it.type(), 0) : it;
    });
    const auto others = values_in({sum_.update.var, rest});
    if (!others) return nullptr;
    is_masked_ = false;
    values_ = *others;
    values_.insert(values_.begin(), factor);
    const Block check = check_of_padded(sum_, is_result_, before_, names_);
    after_.insert(after_.begin(), check.begin(), check.end());
    return nullptr;
  }

  // Then the cells of all steps lie between those of the first and the last.
  bool only_rises(const Expr& cell) const {
    Domain place = launcher_;
    for (const ForLoop& loop : nest_.loops) place = place.inside(loop);
    for (const ForLoop& loop : sum_.loops) place = place.inside(loop);
    const Expr& subscript = cell.as<Load>()->subscripts.front();
    return place.is_static(subscript) && std::ranges::all_of(sum_.loops, [&](const ForLoop& it) {
             const auto slope = Polynomial(subscript).slope(it.counter);
             return slope && never_negative(*slope, place);
           });
  }

  // For a value of one side, where the guard moves with the other. Tries that side's two ends.
  bool show_to_exist(const Expr& value, const FlatLoop& steps) {
    if (!value.as<Load>() || is_result_) return false;
    const Expr subscript = steps.rewritten(value).as<Load>()->subscripts.front();
    if (!Polynomial(subscript).slope(steps.loop().counter) && !only_rises(value)) return false;
    const std::vector<ForLoop>& others = roles_.across_from(roles_.side_of(value));
    for (const bool is_last_step : {false, true}) {
      const Expr guard = at_end_of(sum_.guard, sum_.loops, is_last_step);
      const Expr reached =
          either_of(at_end_of(guard, others, false), at_end_of(guard, others, true));
      if (!launcher_.is_parameter(reached) || without_traps(reached) != reached) return false;
      if (std::ranges::find(conditions_, reached) == conditions_.end())
        conditions_.push_back(reached);
    }
    return true;
  }

  Refusal find_operands() {
    const FlatLoop steps(sum_.loops, true, names_);
    const ForLoop& range = own_steps_ ? *own_steps_ : steps.loop();
    dot_ = {sum_.update.var, range.counter, range.begin, range.end, {}, sum_.update.value};
    if (is_result_ && own_steps_) return "a loop's bounds vary";
    if (is_result_) dot_.end = select(is_result_, dot_.end, dot_.begin);
    for (const Expr& value : values_) {
      const bool is_mask = is_masked_ && &value == &values_.back();
      const DotSide side = roles_.side_of(value);
      Expr cell = value;
      if (sum_.guard && !is_mask) {
        if (!moves_with(sum_.guard, roles_.across_from(side))) {
          cell = select(sum_.guard, value, constant(value.type(), 0));
        } else if (!show_to_exist(value, steps)) {
          return "an operand is loaded only under a condition";
        }
      }
      const Var var = names_.fresh(is_mask ? "mask" : name_in(value), value.type());
      dot_.operands.push_back({var, steps.rewritten(cell), side});
      dot_.update = is_mask ? select(binary(BinaryOp::NotEqual, var, constant(int_type, 0)),
                                     dot_.update, dot_.accumulator)
                            : replaced(dot_.update, value, var);
    }
    for (const auto* loops : {&roles_.rows, &roles_.columns, &sum_.loops}) {
      if (moves_with(dot_.update, *loops)) return "the update needs a loop's counter";
    }
    if (is_result_ && may_be_undefined(dot_.update))
      return "the update may be undefined outside the triangle";
    return contains_expr<Load>(dot_.update) ? "an operand is loaded only under a condition"
                                            : nullptr;
  }

  static std::string name_in(const Expr& value) {
    std::string name;
    visit_exprs(value, [&](const Expr& it) {
      if (name.empty() && it.as<Load>()) name = it.as<Load>()->array.name;
    });
    return name;
  }

  // Values are replaced whole, so one that lies inside another stays there.
  Expr replaced(const Expr& expr, const Expr& value, const Var& var) const {
    if (expr == value) return var;
    if (std::ranges::find(values_, expr) != values_.end()) return expr;
    return map_operands(expr, [&](const Expr& it) { return replaced(it, value, var); });
  }

  DotNest flattened() const {
    DotNest result{{roles_.batch, before_},
                   with_plain_tests_decided(all_of(conditions_)),
                   constant(bool_type, 1)};
    result.nest.body.push_back(make(dot_, location_));
    append(result.nest.body, after_);
    for (const auto* loops : {&roles_.rows, &roles_.columns}) {
      const FlatLoop flat(*loops, false, names_);
      result.nest.loops.push_back(flat.loop());
      result.nest.body = flat.rewritten(result.nest.body);
    }
    if (roles_.rows.size() + roles_.columns.size() + sum_.loops.size() == 3 && !is_result_) {
      const auto has_several = [](const ForLoop& loop) {
        return binary(BinaryOp::Greater, trip_count(loop), constant(index_type, 1));
      };
      result.has_reuse = all_of({has_several(roles_.rows[0]), has_several(roles_.columns[0])});
    }
    return result;
  }

  Nest nest_;
  Block before_, after_;
  SourceLocation location_;
  Sum sum_;
  Domain launcher_;
  Names& names_;
  Expr is_result_;                    // Where the results form a triangle.
  std::optional<ForLoop> own_steps_;  // Where the steps do.
  std::vector<Expr> conditions_, values_;
  bool is_masked_ = false;  // The guard is the last of those values.
  Roles roles_;
  Dot dot_;
};

std::variant<DotNest, Refusal> dot_as_written(const Nest& nest, Names& names) {
  const auto at = std::ranges::find_if(nest.body, [](const Stmt& it) { return it.as<ForLoop>(); });
  const auto sum = at == nest.body.end() ? std::nullopt : as_sum(*at->as<ForLoop>());
  if (!sum || contains_stmt<ForLoop, While>({nest.body.begin(), at}) ||
      contains_stmt<ForLoop, While>({at + 1, nest.body.end()})) {
    return "the body is not one loop that updates one variable";
  }
  return DotMaker(nest, at, *sum, names).run();
}

}  // namespace

std::variant<DotNest, Refusal> make_dot(const Nest& nest, Names& names) {
  auto made = dot_as_written(nest, names);
  if (std::holds_alternative<DotNest>(made)) return made;
  // Each member of a batch may sum a section of its own, as a head or a group of weights does.
  VarSet counters;
  for (const ForLoop& loop : nest.loops) counters.emplace(loop.counter.name, loop.counter);
  bool is_shifted = false;
  const Block body = edit_stmts<ForLoop>(nest.body, [&](ForLoop& it) {
    const Expr begin = it.begin;
    it = from_fixed_start(it, counters);
    is_shifted |= it.begin != begin;
  });
  return is_shifted ? dot_as_written({nest.loops, body}, names) : made;
}

}  // namespace heddle

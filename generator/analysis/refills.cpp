#include "generator/analysis/refills.h"

#include <fmt/format.h>
#include <isl/ast_build.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/isl_notation.h"
#include "generator/analysis/shape.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using Text = std::optional<std::string>;

// The loops around all of the accesses, as far as they move none of them.
std::vector<ForLoop> reusing_loops(const std::vector<Access>& accesses, const Stmt& nest) {
  std::vector<ForLoop> loops;
  const Domain launcher({nest});
  for (const ForLoop& loop : stmts_in<ForLoop>({nest})) {
    if (!accesses.front().is_inside(loop.counter)) continue;
    const auto reuses = [&](const Access& it) {
      return it.is_inside(loop.counter) && !it.index.uses(loop.counter);
    };
    if (!std::ranges::all_of(accesses, reuses) || !launcher.is_parameter(loop.begin + loop.end))
      break;
    loops.push_back(loop);
  }
  return loops;
}

// The accesses, as points: a cell's coordinates o, then the time t within the nest.
class Events {
 public:
  Events(const Var& array, const Stmt& nest, const Refills& frame)
      : array_(array), launcher_({nest}), frame_(frame) {
    walk({nest}, {});
  }

  enum Kind : uint8_t { SureWrite, Write, SureRead, Read };

  // The times of the statements directly inside so many outer loops, in order.
  std::vector<std::string> statements(size_t outer) const {
    std::vector<std::string> times;
    for (const Event& it : events_) append_once(times, it.statement_in(outer));
    std::erase(times, "");
    return times;
  }

  // In one of those, from the outer counters and the cell, to the time.
  isl::map of(Kind kind, size_t outer, const std::string& statement, isl::ctx context) const {
    const std::string cell = name_list('o', 0, frame_.box.size());
    const std::string from = fmt::format("[{}, {}]", name_list('c', 0, outer), cell);
    const std::string to = fmt::format("[{}]", name_list('t', 0, 2 * depth_ + 1));
    std::string text = fmt::format("{} -> {} : false", from, to);
    for (const Event& it : events_) {
      if (it.kind != kind || it.statement_in(outer) != statement) continue;
      std::string all = it.constraints;
      for (size_t at = 0; at < 2 * depth_ + 1; ++at)
        all += fmt::format(" and t{} = {}", at, at < it.times.size() ? it.times[at] : "0");
      const std::string inner = name_list('c', outer, it.times.size() / 2);
      text += fmt::format("; {} -> {} : {}", from, to,
                          inner.empty() ? all : fmt::format("exists ({} : {})", inner, all));
    }
    return isl::map(context, with_parameters(parameters.size(), text)).coalesce();
  }

  // For which each loop of a length that the launcher knows has so many trips.
  isl::set sizes_with(int trips, isl::ctx context) {
    std::string text = ": true";
    for (const auto& [begin, end] : lengths_) text += " and " + *ordered(begin, end, trips, {});
    return isl::set(context, with_parameters(parameters.size(), text));
  }

  // Empty loops multiply the cases, which only a short nest can afford.
  isl::set sizes_in_question(isl::ctx context) {
    if (events_.size() > thresholds::most_events_at_any_size) return sizes_with(1, context);
    return isl::set(context, "{ : }");
  }

  // Where the outer loops run.
  isl::set box(isl::ctx context) {
    std::string text = fmt::format("[{}] : true", name_list('o', 0, frame_.box.size()));
    for (size_t at = 0; at < frame_.box.size(); ++at) text += within_box(at);
    for (const ForLoop& it : frame_.outer) text += " and " + *ordered(it.begin, it.end, 1, {});
    return isl::set(context, with_parameters(parameters.size(), text));
  }

  // Says that the counter of an outer loop has its last value.
  std::string is_last(size_t outer) {
    return fmt::format("c{} + 1 = {}", outer, *text_of(Polynomial(frame_.outer[outer].end), {}));
  }

  std::vector<Expr> parameters;

 private:
  struct Place {
    std::vector<Var> counters;
    std::string constraints = "true";
    std::vector<std::string> times;
    bool is_exact = true;  // The code runs at each point that meets the constraints.

    Place given(const Text& condition) const {
      return {counters, condition ? constraints + " and " + *condition : constraints, times,
              is_exact && condition};
    }
  };

  struct Event {
    Kind kind{};
    std::string constraints;
    std::vector<std::string> times;

    // Empty for what a branch around those loops writes.
    std::string statement_in(size_t outer) const {
      return 2 * outer < times.size() ? times[2 * outer] : "";
    }
  };

  Text text_of(const Polynomial& value, const Place& place) {
    return affine_text(value, place.counters, launcher_, parameters);
  }

  Text ordered(const Expr& low, const Expr& high, int gap, const Place& place) {
    return ordering_text(low, high, gap, place.counters, launcher_, parameters);
  }

  Text text_of(const Expr& condition, const Place& place) {
    using enum BinaryOp;
    if (const auto* it = condition.as<Unary>()) return negated(text_of(it->operand, place));
    if (const auto* it = as_binary(condition, And, Or)) {
      const Text left = text_of(it->left, place);
      const Text right = text_of(it->right, place);
      if (!left || !right) return {};
      return fmt::format("({} {} {})", *left, it->op == And ? "and" : "or", *right);
    }
    const auto* it = condition.as<Binary>();
    if (!it || !it->left.type().is_signed()) {
      const Text flag = text_of(Polynomial(cast(index_type, condition)), place);
      return flag ? Text(*flag + " >= 1") : flag;
    }
    const Text gap = text_of(Polynomial(it->left) - Polynomial(it->right), place);
    constexpr std::array signs = {"<", "<=", ">", ">=", "=", "!="};
    const auto sign = static_cast<size_t>(it->op) - static_cast<size_t>(Less);
    return gap ? Text(fmt::format("{} {} 0", *gap, signs.at(sign))) : gap;
  }

  static Text negated(const Text& text) { return text ? Text("not (" + *text + ")") : text; }

  std::string within_box(size_t at) {
    const auto end = [&](const Expr& limit) { return *text_of(Polynomial(limit), {}); };
    return fmt::format(" and {} <= o{} < {}", end(frame_.box[at].begin), at,
                       end(frame_.box[at].end));
  }

  Place at_cell(const Expr& subscript, Place place) {
    const auto known =
        std::ranges::find(frame_.places, subscript, [](auto& it) { return it.first; });
    for (size_t at = 0; at < frame_.box.size(); ++at) {
      const Text value = text_of(known->second[at], place);
      place.constraints += value ? fmt::format(" and o{} = {}", at, *value) : within_box(at);
      place.is_exact &= value.has_value();
    }
    return place;
  }

  void note(const Expr& subscript, bool is_write, const Place& place) {
    const Place cell = at_cell(subscript, place);
    const Kind sure = is_write ? SureWrite : SureRead;
    const Kind possible = is_write ? Write : Read;
    add(cell.is_exact ? sure : possible, cell);
  }

  void add(Kind kind, const Place& place) {
    // Only the first of equal accesses in one block tells anything.
    const std::string where =
        fmt::to_string(fmt::join(place.times.begin(), place.times.end() - 1, ","));
    if (seen_.emplace(kind, where + place.constraints).second)
      events_.push_back({kind, place.constraints, place.times});
    depth_ = std::max(depth_, place.counters.size());
  }

  void walk(const Expr& expr, const Place& place) {
    if (!uses(expr, array_)) return;
    if (const auto it = as_lazy(expr)) {
      const Text test = text_of(it->condition, place);
      walk(it->condition, place);
      walk(it->if_true, place.given(test));
      walk(it->if_false, place.given(negated(test)));
      return;
    }
    for (const Expr& operand : operands_of(expr)) walk(operand, place);
    if (const auto* it = expr.as<Load>(); it && it->array == array_)
      note(it->subscripts.front(), false, place);
  }

  Place next(Place place) {
    place.times.push_back(std::to_string(clock_++));
    return place;
  }

  Place inside(const ForLoop& loop, Place place) {
    place.times.push_back(fmt::format("c{}", place.counters.size()));
    place.counters.push_back(loop.counter);
    const Text rest = ordered(loop.counter, loop.end, 1, place);
    return place.given(ordered(loop.begin, loop.counter, 0, place)).given(rest);
  }

  void walk(const ForLoop& loop, Place place) {
    place = inside(loop, next(place));
    if (launcher_.is_parameter(loop.begin + loop.end) && !evaluate(loop.end - loop.begin)) {
      append_once(lengths_, {loop.begin, loop.end});
    }
    walk(loop.body, exits_early(loop.body) ? place.given({}) : place);
  }

  void walk(const Stmt& stmt, const IfThenElse& branch, const Place& place) {
    const Text test = text_of(branch.condition, place);
    walk(branch.then_body, place.given(test));
    walk(branch.else_body, place.given(negated(test)));
    if (!test && place.is_exact) add(SureWrite, next(place).given(surely_written({stmt}, place)));
  }

  // Says that the block writes the cell, whichever way the data sends it.
  std::string surely_written(const Block& block, const Place& place) {
    std::string any = "false";
    for (const Stmt& stmt : block) {
      if (exits_early({stmt})) break;
      if (!stored_arrays({stmt}).contains(array_.name)) continue;
      const Place bare{place.counters};
      if (const auto* it = stmt.as<Store>()) {
        const Place cell = at_cell(it->subscripts.front(), bare);
        if (cell.is_exact) any += " or (" + cell.constraints + ")";
      } else if (const auto* branch = stmt.as<IfThenElse>()) {
        any += fmt::format(" or ({} and {})", surely_written(branch->then_body, place),
                           surely_written(branch->else_body, place));
      } else if (const auto* loop = stmt.as<ForLoop>()) {
        const Place inner = inside(*loop, bare);
        if (!inner.is_exact) continue;
        any += fmt::format(" or (exists (c{} : {} and {}))", place.counters.size(),
                           inner.constraints, surely_written(loop->body, inner));
      }
    }
    return "(" + any + ")";
  }

  void walk(const Block& block, const Place& place) {
    for (const Stmt& stmt : block) {
      if (!used_vars({stmt}).contains(array_.name)) continue;
      for (const Expr& operand : operands_of(stmt)) walk(operand, next(place));
      if (const auto* it = stmt.as<Store>(); it && it->array == array_) {
        note(it->subscripts.front(), true, next(place));
      } else if (const auto* loop = stmt.as<ForLoop>()) {
        walk(*loop, place);
      } else if (const auto* branch = stmt.as<IfThenElse>()) {
        walk(stmt, *branch, place);
      } else {
        for (const Block* body : bodies_of(stmt)) walk(*body, place.given({}));
      }
    }
  }

  const Var& array_;
  const Domain launcher_;
  const Refills& frame_;
  std::vector<Event> events_;
  std::set<std::pair<Kind, std::string>> seen_;
  std::vector<std::pair<Expr, Expr>> lengths_;  // The bounds of such loops.
  size_t depth_ = 0;
  int clock_ = 0;
};

// All but the last three fields.
std::optional<Refills> frame_of(const std::vector<Access>& accesses, const Stmt& nest,
                                Names& names) {
  Refills frame{.outer = reusing_loops(accesses, nest), .strides = {1}};
  if (frame.outer.empty()) return {};
  const std::optional<Shape> shape = shape_of(accesses);
  if (shape) {
    frame.strides = shape->strides;
    frame.conditions = shape->assumptions;
  }
  for (size_t at = 0; at < accesses.size(); ++at) {
    const Access& it = accesses[at];
    const auto place = shape ? shape->coordinates[at] : std::vector{it.index};
    const auto is_torn = [&](auto& known) {
      return known.first == it.subscript && known.second != place;
    };
    if (std::ranges::any_of(frame.places, is_torn)) return {};
    frame.places.emplace_back(it.subscript, place);
  }
  for (size_t dimension = 0; dimension < frame.strides.size(); ++dimension) {
    std::vector<PlacedValue> values;
    values.reserve(accesses.size());
    for (size_t at = 0; at < accesses.size(); ++at)
      values.push_back({frame.places[at].second[dimension], accesses[at].domain});
    const auto first = bound(values, Side::Lower);
    const auto last = bound(values, Side::Upper);
    if (!first || !last) return {};
    frame.box.push_back({names.fresh("cell", index_type), simplify(without_traps(first->to_expr())),
                         simplify(without_traps((*last + 1).to_expr()))});
  }
  return frame;
}

// A test of the parameters, and of the box's counters if the set has dimensions.
Expr test_of(isl::set set, const Events& events, const Refills& frame) {
  if (!isl_set_is_params(set.get())) {
    isl::id_list names(set.ctx(), 0);
    for (size_t at = 0; at < frame.box.size(); ++at) names = names.add(fmt::format("o{}", at));
    set = set.bind(isl::multi_id(set.space(), names));
  }
  const isl::ast_expr test = isl::manage(isl_ast_build_expr_from_set(
      isl::ast_build::from_context(isl::set::universe(set.space())).get(),
      set.coalesce().release()));
  return simplify(cast(bool_type, value_of(test, [&](const std::string& name) -> Expr {
                         if (name.starts_with('p')) return events.parameters[number_in(name)];
                         return frame.box[number_in(name)].counter;
                       })));
}

std::optional<Refills> judged(Refills frame, Events& events, isl::ctx context) {
  const size_t outer = frame.outer.size();
  std::string last = "true";
  for (size_t at = 0; at < outer; ++at) last += " and " + events.is_last(at);
  const auto cells_of = [&](const isl::set& set) {
    return isl::manage(isl_set_project_out(set.copy(), isl_dim_set, 0, outer)).coalesce();
  };
  const isl::set sizes = events.sizes_in_question(context);
  const std::string point = name_list('c', 0, outer) + ", " + name_list('o', 0, frame.box.size());
  const auto points = [&](const std::string& test) {
    return isl::set(context,
                    with_parameters(events.parameters.size(), "[" + point + "] : " + test));
  };
  isl::set sure = points("false");
  isl::set unsure = sure;
  isl::set early = sure;
  isl::set maybe_early = sure;
  // Most reads follow an earlier statement's writes, which spares a comparison of their times.
  for (const std::string& statement : events.statements(outer)) {
    const auto of = [&](Events::Kind kind) {
      return events.of(kind, outer, statement, context).intersect_params(sizes).coalesce();
    };
    const isl::map writes = of(Events::SureWrite);
    const auto unwritten = [&](const isl::map& reads) {
      const isl::map rest = reads.intersect_domain(reads.domain().subtract(sure));
      const isl::map rivals = writes.intersect_domain(rest.domain());
      const isl::map later = isl::manage(isl_map_lex_lt(writes.range().space().release()));
      return rest.subtract(rivals.lexmin().apply_range(later)).domain();
    };
    early = early.unite(unwritten(of(Events::SureRead))).coalesce();
    maybe_early = maybe_early.unite(unwritten(of(Events::Read))).coalesce();
    sure = sure.unite(writes.domain().subtract(sure)).coalesce();
    unsure = unsure.unite(of(Events::Write).domain());
  }
  const isl::set given = cells_of(early);
  const isl::set maybe_given =
      cells_of(maybe_early);  // A cell that may not be read need not exist.
  const isl::set written = cells_of(sure.unite(unsure));
  const isl::set kept = cells_of(sure.intersect(points(last)));
  const isl::set holds = given.intersect(written)
                             .unite(maybe_given.subtract(given))
                             .unite(written.subtract(kept))
                             .params()
                             .complement()
                             .intersect(sizes);
  if (holds.intersect(events.sizes_with(thresholds::trips_of_use, context)).is_empty()) return {};

  const isl::set box = events.box(context);
  frame.conditions.push_back(test_of(holds, events, frame));
  frame.is_written = test_of(kept.gist(box).gist_params(holds), events, frame);
  frame.is_given = test_of(given.intersect_params(holds).gist_params(holds), events, frame);
  return frame;
}

}  // namespace

std::optional<Refills> refills_of(const Var& array, const Stmt& nest, Names& names) {
  const std::vector<Access> accesses = accesses_to(array, accesses_in({nest}));
  const auto is_sure = [](const Access& it) { return it.is_write && !it.is_conditional; };
  if (accesses.empty() || is_pointed_into({nest}, array)) return {};
  // An update of a cell, as in a sum, cannot be the first to write it.
  const auto first_write = std::ranges::find_if(accesses, &Access::is_write);
  if (first_write == accesses.end() ||
      (is_sure(*first_write) && std::any_of(accesses.begin(), first_write, [&](const Access& it) {
         return it.index == first_write->index && !it.is_conditional;
       })))
    return {};
  std::optional<Refills> frame = frame_of(accesses, nest, names);
  if (!frame) return {};
  Events events(array, nest, *frame);
  const IslContext context = isl_with_budget(thresholds::refill_operations);
  try {
    for (; !frame->outer.empty(); frame->outer.pop_back()) {
      if (auto refills = judged(*frame, events, context.get())) return refills;
    }
  } catch (const isl::exception&) {
    return {};
  } catch (const Unfit&) {
    return {};
  }
  return {};
}

}  // namespace heddle

#include "generator/parallelize/restate/fetch_sizes.h"

#include <algorithm>

#include "generator/parallelize/guards/device_values.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The bounds of loops and the subscripts of stores, and what those are worked out from.
std::vector<Expr> shaping_values(const Block& region) {
  std::vector<Expr> values;
  visit_stmts(region, [&](const Stmt& stmt) {
    if (stmt.as<ForLoop>() || stmt.as<While>()) append(values, operands_of(stmt));
    if (const auto* it = stmt.as<Store>()) append(values, it->subscripts);
  });
  VarSet needed;
  for (size_t done = 0; done < values.size();) {
    VarSet more;
    for (; done < values.size(); ++done) more.merge(used_vars(values[done]));
    std::erase_if(more, [&](const auto& entry) { return !needed.insert(entry).second; });
    visit_stmts(region, [&](const Stmt& stmt) {
      const auto it = as_definition(stmt);
      if (it && more.contains(it->var.name)) values.push_back(it->value);
    });
  }
  return values;
}

// What the launcher can tell of whether some code runs.
struct Place {
  std::vector<Expr> tests;
  bool is_sure = true;  // It runs whenever they hold.
};

struct Size {
  Expr cell;
  std::vector<Place> places;

  Expr is_loaded() const {
    Expr any = constant(bool_type, 0);
    for (const Place& it : places) {
      const auto is_wider = [&](const Place& other) { return &other < &it && covers(other, it); };
      if (it.is_sure && std::ranges::none_of(places, is_wider))
        any = binary(BinaryOp::Or, any, all_of(it.tests));
    }
    return simplify(any);
  }

  static bool covers(const Place& wide, const Place& narrow) {
    return wide.is_sure && std::ranges::all_of(wide.tests, [&](const Expr& it) {
             return std::ranges::count(narrow.tests, it) > 0;
           });
  }
};

class SizeFinder {
 public:
  SizeFinder(const Block& region, const VarSet& stored) : launcher_(region) {
    for (const Expr& value : shaping_values(region)) {
      for (const Load& it : exprs_in<Load>(value)) {
        const Expr cell = load(it.array, it.subscripts);
        if (it.array.type.is_pointer() && cell.type().is_integer() &&
            !stored.contains(it.array.name) && launcher_.is_parameter(it.subscripts.front()) &&
            std::ranges::count(sizes, cell, &Size::cell) == 0)
          sizes.push_back({cell});
      }
    }
    if (!sizes.empty()) walk(region, {});
    std::erase_if(sizes, [](const Size& it) { return evaluate(it.is_loaded()) == 0; });
  }

  std::vector<Size> sizes;

 private:
  Place given(Place place, const Expr& test) const {
    std::vector<Expr> parts;
    add_conjuncts(simplify(test), parts);
    for (const Expr& it : parts) {
      // A test that follows an unknown one may not be safe alone.
      place.is_sure &= launcher_.is_parameter(it);
      if (place.is_sure && evaluate(it) != 1) append_once(place.tests, it);
    }
    return place;
  }

  void walk(const Expr& expr, const Place& place) {
    if (!contains_expr<Load>(expr)) return;
    if (const auto it = as_lazy(expr)) {
      walk(it->condition, place);
      walk(it->if_true, given(place, it->condition));
      walk(it->if_false, given(place, unary(UnaryOp::Not, it->condition)));
      return;
    }
    const auto size = std::ranges::find(sizes, expr, &Size::cell);
    if (size != sizes.end()) size->places.push_back(place);
    for (const Expr& operand : operands_of(expr)) walk(operand, place);
  }

  void walk(const Block& block, Place place) {
    for (const Stmt& stmt : block) {
      for (const Expr& operand : operands_of(stmt)) walk(operand, place);
      if (const auto* loop = stmt.as<ForLoop>()) {
        walk(loop->body, given(place, less(loop->begin, loop->end)));
      } else if (const auto* branch = stmt.as<IfThenElse>()) {
        walk(branch->then_body, given(place, branch->condition));
        walk(branch->else_body, given(place, unary(UnaryOp::Not, branch->condition)));
      } else {
        for (const Block* body : bodies_of(stmt)) walk(*body, {place.tests, false});
      }
      place.is_sure &= !exits_early({stmt});
    }
  }

  const Domain launcher_;
};

}  // namespace

std::optional<Restatement> fetch_sizes(const Block& region, ScheduleContext& context) {
  Restatement result{region, "the launcher fetches the sizes of this nest"};
  const VarSet stored = stored_arrays(region);
  // Each round can count loops whose bodies load further sizes.
  while (true) {
    const std::vector<Size> sizes = SizeFinder(result.code, stored).sizes;
    if (sizes.empty()) break;
    for (const Size& size : sizes) {
      const Var& array = size.cell.as<Load>()->array;
      const Var value = context.names.derived(array, "cell", size.cell.type());
      const Expr is_loaded = size.is_loaded();
      result.setup.push_back(make(Declare{
          value, simplify(select(is_loaded, fetched(size.cell), constant(value.type, 0)))}));
      result.touched.push_back(make(Declare{{"'size", value.type}, size.cell}));
      result.kept_apart.emplace(array.name, array);
      for (const Place& it : size.places) {
        const auto covers = [&](const Place& other) { return Size::covers(other, it); };
        if (std::ranges::none_of(size.places, covers))
          result.scratch.require(
              simplify(binary(BinaryOp::Or, is_loaded, unary(UnaryOp::Not, all_of(it.tests)))));
      }
      result.code =
          rewrite_exprs(result.code, [&](const Expr& it) { return it == size.cell ? value : it; });
    }
    result.code = normalized(result.code, context);
  }
  if (result.setup.empty() || result.code.empty()) return {};
  append(result.touched, result.code);
  result.waits = true;
  return result;
}

}  // namespace heddle

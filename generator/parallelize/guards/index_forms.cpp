#include "generator/parallelize/guards/index_forms.h"

#include <algorithm>
#include <string>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr Wide most_values_by_type = 1 << 16;
constexpr int64_t most_cells = int64_t{1} << 40;  // More than any device has.

void forget(const VarSet& vars, Substitution& values) {
  std::erase_if(values, [&](const auto& entry) {
    return vars.contains(entry.first) || uses_any(entry.second, vars);
  });
}

// `if (test) var = value`, as that assignment with a Select.
Stmt as_assignment(const Stmt& stmt) {
  const auto* branch = stmt.as<IfThenElse>();
  if (!branch || branch->then_body.size() != 1 || branch->else_body.size() > 1) return stmt;
  const auto* first = branch->then_body.front().as<Assign>();
  if (!first) return stmt;
  const Stmt rest = branch->else_body.empty() ? make(Assign{first->var, first->var})
                                              : as_assignment(branch->else_body.front());
  const auto* other = rest.as<Assign>();
  if (!other || other->var != first->var) return stmt;
  return make(Assign{first->var, select(branch->condition, first->value, other->value)});
}

// Puts the values of integer variables in the place of their uses.
Block written_out(const Block& block, Substitution values) {
  Block result;
  for (const Stmt& original : block) {
    const Stmt stmt = as_assignment(original);
    if (!bodies_of(stmt).empty()) forget(assigned_vars({stmt}), values);
    const Stmt head = map_operands(stmt, [&](const Expr& it) { return substitute(it, values); });
    result.push_back(map_bodies(head, [&](const Block& it) { return written_out(it, values); }));
    if (head.as<Declare>() || head.as<Assign>()) forget(computed_vars({head}), values);
    const auto it = as_definition(head);
    if (it && it->var.type.is_integer() && !uses(it->value, it->var) &&
        node_count(it->value) <= thresholds::most_value_nodes)
      values[it->var.name] = it->value;
  }
  return result;
}

// The greatest value of an unsigned mask, remainder or shift, as an index. Empty if it is unknown.
Expr greatest_of(const Expr& value, const Domain& launcher) {
  const auto* it = value.as<Binary>();
  if (!it || value.type().is_signed()) return {};
  if (it->op == BinaryOp::ShiftRight) {
    const Wide greatest = Ranges().of(value).high;
    return greatest < INT32_MAX ? index_constant(static_cast<int64_t>(greatest)) : Expr();
  }
  const bool is_left = it->op == BinaryOp::BitAnd && launcher.is_parameter(it->left);
  Expr limit = is_left ? it->left : it->right;
  if ((it->op != BinaryOp::BitAnd && it->op != BinaryOp::Mod) || !launcher.is_parameter(limit))
    return {};
  if (!holds_all_values(index_type, limit.type()))
    limit = minimum(limit, constant(limit.type(), most_cells));
  return simplify(cast(index_type, limit) - (it->op == BinaryOp::Mod ? 1 : 0));
}

class DataCounters {
 public:
  DataCounters(Var array, const Block& region, bool by_type)
      : array_(std::move(array)),
        launcher_(region),
        changing_(written_vars(region)),
        by_type_(by_type) {}

  std::vector<Access> accesses_of(const Block& region) {
    const Block counted = rewrite_exprs(region, [&](const Expr& it) { return as_counter(it); });
    Domain place = launcher_;
    for (const Datum& it : data_) place = place.inside(it.values);
    return accesses_to(array_, accesses_in(counted, place));
  }

 private:
  struct Datum {
    Expr value;
    ForLoop values;  // A bound that loads is unknown.
  };

  Expr as_counter(const Expr& value) {
    const Type& type = value.type();
    if (!type.is_integer() || uses(value, array_) || launcher_.is_parameter(value)) return value;
    if (const Expr greatest = greatest_of(value, launcher_))
      return counter_for(value, index_constant(0), greatest + 1);
    const auto* converted = value.as<Cast>();
    if (converted && holds_all_values(type, converted->operand.type())) return value;
    const Datum* from = converted ? datum_of(converted->operand) : nullptr;
    if (from && constant_value(from->values.begin) == 0 &&
        (type == int_type || type == index_type)) {
      const Expr end = from->values.end;
      const Expr wraps =
          all_of({constant(bool_type, type == int_type), less(index_constant(INT32_MAX), end)});
      return counter_for(
          value, simplify(select(wraps, index_constant(INT32_MIN), index_constant(0))), end);
    }
    if (!converted && !value.as<Load>() && !value.as<Call>()) return value;
    const Range range = range_of(type);
    if (by_type_ && range.high - range.low < most_values_by_type) {
      return counter_for(value, index_constant(static_cast<int64_t>(range.low)),
                         index_constant(static_cast<int64_t>(range.high) + 1));
    }
    const Expr unknown = load(array_, {index_constant(0)});
    return counter_for(value, unknown, unknown);
  }

  const Datum* datum_of(const Expr& counter) const {
    const auto found = std::ranges::find_if(
        data_, [&](const Datum& it) { return Expr(it.values.counter) == counter; });
    return found == data_.end() ? nullptr : &*found;
  }

  // A test of a value tells of its later uses only if those see the same.
  Expr counter_for(const Expr& value, const Expr& begin, const Expr& end) {
    const auto known = std::ranges::find(data_, value, &Datum::value);
    if (known != data_.end() && !uses_any(value, changing_)) return known->values.counter;
    const ForLoop values{{"'datum" + std::to_string(data_.size()), value.type()}, begin, end};
    data_.push_back({value, values});
    launcher_ = launcher_.computing({make(values)});
    return values.counter;
  }

  Var array_;
  Domain launcher_;
  VarSet changing_;
  bool by_type_;
  std::vector<Datum> data_;
};

}  // namespace

std::vector<Access> accesses_by_form(const Var& array, const Block& region, bool by_type) {
  return DataCounters(array, region, by_type).accesses_of(written_out(region, {}));
}

}  // namespace heddle

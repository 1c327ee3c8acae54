#include "generator/tools/trial/count_work.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "generator/footprint/reports.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"
#include "ir/uses.h"
#include "templates/trial/subject.h"

namespace heddle {
namespace {

using namespace ir;
using heddle_trial::Tally;

const Type real_type{Scalar::F64};

// What a value depends on, beside the scalar parameters. Each includes those before it.
enum class Dependence : uint8_t { Nothing, Counters, Inputs, Results };

class WorkCounter {
 public:
  WorkCounter(const Function& normal, const std::map<std::string, int>& arguments, Var probe,
              Precision precision)
      : arguments_(arguments), probe_(std::move(probe)), is_rough_(precision == Precision::Rough) {
    const VarSet assigned = assigned_vars(normal.body);
    const VarSet stored = stored_arrays(normal.body);
    for (const Parameter& it : inputs_of(normal)) {
      if (stored.contains(it.var.name)) continue;
      known_[it.var.name] = Dependence::Nothing;
    }
    for (const auto& [name, var] : assigned) known_[name] = Dependence::Results;
  }

  // Counts `block` as if it ran `times` times. `amounts` are those of whatever holds it.
  Block count(const Block& block, const Expr& times, std::map<int, int> amounts = {}) {
    Block result;
    for (const Stmt& stmt : block) {
      for (const Expr& operand : operands_of(stmt)) add_work(operand, amounts, !stmt.as<ForLoop>());
      if (const auto* store = stmt.as<Store>()) add_access(store->array, true, amounts);
      if (stmt.as<Exit>()) ++amounts[Tally::Guesses];
      append(result, count_within(stmt, times));
    }
    for (const auto& [tally, amount] : amounts) {
      const Expr total = binary(BinaryOp::Mul, times, float_constant(real_type, amount));
      result.push_back(make(Evaluate{
          call(void_type, "heddle_trial::count", {probe_, constant(int_type, tally), total})}));
    }
    return result;
  }

 private:
  Dependence dependence_of(const Expr& expr) const {
    Dependence most = contains_expr<Load>(expr) ? Dependence::Inputs : Dependence::Nothing;
    for (const auto& [name, var] : used_vars(expr)) {
      const auto found = known_.find(name);
      most = std::max(most, found == known_.end() ? Dependence::Results : found->second);
    }
    return most;
  }

  bool can_work_out(const Expr& expr) const {
    return dependence_of(expr) <= (is_rough_ ? Dependence::Counters : Dependence::Inputs);
  }

  void add_access(const Var& array, bool is_store, std::map<int, int>& amounts) const {
    const auto found = arguments_.find(array.name);
    if (found != arguments_.end())
      ++amounts[Tally::Accesses + 2 * found->second + (is_store ? 1 : 0)];
  }

  // Integer operations count only where they work on data, and not on addresses.
  void add_work(const Expr& expr, std::map<int, int>& amounts, bool is_data) const {
    if (const auto* cell = expr.as<Load>()) add_access(cell->array, false, amounts);
    const auto* it = expr.as<Binary>();
    const bool is_operation = it ? !expr.type().is_bool() : has(expr, Trait::Libm);
    if (is_operation && expr.type().is_float()) {
      const bool is_fused = as_call(expr, Intrinsic::Fma) != nullptr;
      amounts[expr.type().scalar == Scalar::F64 ? Tally::DoubleOperations
                                                : Tally::FloatOperations] += is_fused ? 2 : 1;
    } else if (is_operation && is_data && dependence_of(expr) >= Dependence::Inputs) {
      ++amounts[Tally::IntegerOperations];
    }
    for (const Expr& operand : operands_of(expr)) {
      add_work(operand, amounts, is_data && !expr.as<Load>() && !expr.as<Address>());
    }
  }

  Block count_within(const Stmt& stmt, const Expr& times) {
    if (const auto* it = stmt.as<Declare>()) return declare(*it);
    if (const auto* it = stmt.as<ForLoop>()) return count_loop(*it, times);
    if (const auto* it = stmt.as<While>()) return count_one_trip(it->body, times);
    if (const auto* it = stmt.as<IfThenElse>()) return count_branches(*it, times);
    return {};
  }

  Block declare(const Declare& it) {
    const bool is_assigned =
        known_.contains(it.var.name) && known_[it.var.name] == Dependence::Results;
    const bool is_plain = it.value && !is_assigned && !it.var.type.is_pointer();
    known_[it.var.name] = is_plain ? dependence_of(it.value) : Dependence::Results;
    return can_work_out(it.var) ? Block{make(it)} : Block{};
  }

  Block count_one_trip(const Block& body, const Expr& times) {
    return count(body, times, {{Tally::Steps, 1}, {Tally::UnknownTrips, 1}});
  }

  Block count_loop(const ForLoop& loop, const Expr& times) {
    if (!can_work_out(loop.begin) || !can_work_out(loop.end)) {
      known_[loop.counter.name] = Dependence::Results;
      return count_one_trip(loop.body, times);
    }
    known_[loop.counter.name] = Dependence::Counters;
    const Expr trips =
        binary(BinaryOp::Sub, cast(real_type, loop.end), cast(real_type, loop.begin));
    const Block at_once =
        simplify(count(loop.body, binary(BinaryOp::Mul, times, trips), {{Tally::Steps, 1}}));
    if (!is_rough_ && used_vars(at_once).contains(loop.counter.name)) {
      return {make(ForLoop{loop.counter, loop.begin, loop.end,
                           count(loop.body, times, {{Tally::Steps, 1}})})};
    }
    Block body = {make(Declare{loop.counter, loop.begin + (loop.end - loop.begin) / 2})};
    append(body, at_once);
    return {make(IfThenElse{less(loop.begin, loop.end), std::move(body)})};
  }

  Block count_branches(const IfThenElse& branch, const Expr& times) {
    IfThenElse counted{branch.condition, count(branch.then_body, times),
                       count(branch.else_body, times)};
    const Dependence followed = is_rough_ ? Dependence::Nothing : Dependence::Counters;
    if (dependence_of(branch.condition) <= followed) return {make(std::move(counted))};
    // Each keeps a scope of its own.
    Block both;
    for (const Block& side : {counted.then_body, counted.else_body}) {
      if (!side.empty()) both.push_back(make(IfThenElse{constant(bool_type, 1), side}));
    }
    if (has_operations(both)) append(both, count({}, times, {{Tally::Guesses, 1}}));
    return both;
  }

  static bool has_operations(const Block& counts) {
    bool found = false;
    visit_stmts(counts, [&](const Stmt& stmt) {
      const auto* it = stmt.as<Evaluate>();
      found |= it && constant_value(it->call.as<Call>()->arguments[1]) < Tally::Accesses;
    });
    return found;
  }

  const std::map<std::string, int>& arguments_;
  Var probe_;
  bool is_rough_;
  std::map<std::string, Dependence> known_;
};

}  // namespace

Block count_work(const Function& normal, const std::map<std::string, int>& arguments,
                 const Var& probe, Precision precision) {
  const Block counts = WorkCounter(normal, arguments, probe, precision)
                           .count(normal.body, float_constant(real_type, 1));
  return footprint::naming_tables(normal, probe,
                                  footprint::loads_to_peeks(simplify(counts), probe));
}

}  // namespace heddle

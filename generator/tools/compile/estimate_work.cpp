#include "generator/tools/compile/estimate_work.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "generator/target/thresholds/offload.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

const Type real_type{Scalar::F64};

Expr number(double value) { return float_constant(real_type, value); }

bool is_number(const Expr& expr, double value) { return expr == number(value); }

// Addresses count for nothing, since a compiler steps them with the counter.
double operations_in(const Expr& expr) {
  if (expr.as<Address>()) return 0;
  if (const auto* cell = expr.as<Load>())
    return 1 + count_exprs(cell->subscripts.front(), [](const Expr& it) { return it.as<Load>(); });
  double sum = 0;
  for (const Expr& operand : operands_of(expr)) sum += operations_in(operand);
  if (const auto* it = as_binary(expr, BinaryOp::Div, BinaryOp::Mod);
      it && !constant_value(it->right))
    return sum + thresholds::division_operations;
  if (has(expr, Trait::Libm) && !has(expr, Trait::Instruction))
    return sum + (has(expr, Trait::Light) ? thresholds::light_call_operations
                                          : thresholds::call_operations);
  return sum + (expr.as<Binary>() || expr.as<Call>() || expr.as<Select>() ? 1 : 0);
}

double operations_in(const Stmt& stmt) {
  if (const auto* it = stmt.as<Store>()) return 1 + operations_in(it->value);
  double sum = 0;
  for (const Expr& operand : operands_of(stmt)) sum += operations_in(operand);
  const auto* it = stmt.as<Assign>();
  const bool is_chained =
      it && it->var.type.is_float() && used_vars(it->value).contains(it->var.name);
  return sum + (is_chained ? thresholds::chained_sum_operations : 0);
}

bool holds_loop(const Block& block) { return contains_stmt<ForLoop, While>(block); }

bool may_leave(const Block& body) {
  return llvm::any_of(body, [](const Stmt& stmt) {
    if (const auto* it = stmt.as<Exit>()) return it->kind != ExitKind::Continue;
    const auto* branch = stmt.as<IfThenElse>();
    return branch && (may_leave(branch->then_body) || may_leave(branch->else_body));
  });
}

enum class Measure : uint8_t { Operations, Launches, InOrder };

class Estimator {
 public:
  explicit Estimator(const Function& footprint) : names_(footprint) {
    for (const Parameter& it : footprint.parameters) {
      if (it.var.type.is_integer() || it.var.type.is_bool())
        parameters_[it.var.name] = {cast(real_type, it.var)};
    }
  }

  Expr measure(const Block& body, Measure what) {
    what_ = what;
    assigned_ = assigned_vars(body);
    values_ = parameters_;
    for (const auto& [name, var] : assigned_) values_.erase(name);
    return named(total(body));
  }

  // Those that `result` needs, and then it.
  Block ending_in(const Stmt& result) const {
    Block code = {result};
    VarSet needed = used_vars(code);
    for (const Declare& it : llvm::reverse(declared_)) {
      if (!needed.contains(it.var.name)) continue;
      needed.merge(used_vars(it.value));
      code.push_back(make(it));
    }
    std::ranges::reverse(code);
    return code;
  }

  bool has_guessed = false;

 private:
  struct Value {
    Expr real;
    bool varies = false;  // From trip to trip.
  };

  Expr named(const Expr& value) {
    if (value.as<FloatConst>() || value.as<Var>()) return value;
    const auto same = std::ranges::find(declared_, value, &Declare::value);
    if (same != declared_.end()) return same->var;
    return declared_.emplace_back(names_.fresh("amount", real_type), value).var;
  }

  static Expr sum(const Expr& a, const Expr& b) {
    const auto *left = a.as<FloatConst>(), *right = b.as<FloatConst>();
    if (left && right) return number(left->value + right->value);
    return is_number(a, 0) ? b : is_number(b, 0) ? a : binary(BinaryOp::Add, a, b);
  }

  static Expr product(const Expr& a, const Expr& b) {
    const auto *left = a.as<FloatConst>(), *right = b.as<FloatConst>();
    if (left && right) return number(left->value * right->value);
    if (is_number(a, 0) || is_number(b, 0)) return number(0);
    return is_number(a, 1) ? b : is_number(b, 1) ? a : binary(BinaryOp::Mul, a, b);
  }

  Expr extreme(BinaryOp which, const Expr& a, const Expr& b) {
    const auto *left = a.as<FloatConst>(), *right = b.as<FloatConst>();
    if (left && right) return (left->value < right->value) == (which == BinaryOp::Min) ? a : b;
    const BinaryOp test = which == BinaryOp::Min ? BinaryOp::Less : BinaryOp::Greater;
    return named(select(binary(test, named(a), named(b)), named(a), named(b)));
  }

  Expr real_of(BinaryOp op, const Expr& a, const Expr& b) {
    const auto power = [&] {
      const Expr bits = extreme(BinaryOp::Min, extreme(BinaryOp::Max, b, number(0)), number(62));
      return cast(real_type,
                  binary(BinaryOp::ShiftLeft, constant(index_type, 1), cast(int_type, bits)));
    };
    switch (op) {
      case BinaryOp::Add: return sum(a, b);
      case BinaryOp::Sub: return is_number(b, 0) ? a : binary(op, a, b);
      case BinaryOp::Mul: return product(a, b);
      case BinaryOp::Min:
      case BinaryOp::Max: return extreme(op, a, b);
      case BinaryOp::Div: return binary(op, a, extreme(BinaryOp::Max, b, number(1)));
      case BinaryOp::ShiftLeft: return product(a, power());
      case BinaryOp::ShiftRight: return binary(BinaryOp::Div, a, power());
      default: return {};
    }
  }

  // Null unless the parameters and counters decide it.
  Expr real_of(const Expr& expr) {
    if (!expr.type().is_integer() && !expr.type().is_bool()) return {};
    if (const auto value = constant_value(expr)) return number(static_cast<double>(*value));
    if (const auto* it = expr.as<Var>()) {
      const auto found = values_.find(it->name);
      return found == values_.end() ? Expr() : found->second.real;
    }
    if (const auto* it = expr.as<Cast>()) return real_of(it->operand);
    const std::vector<Expr> operands = operands_of(expr);
    if (const auto* it = expr.as<Select>()) {
      const Expr test = test_of(it->condition), a = real_of(it->if_true), b = real_of(it->if_false);
      return test && a && b ? named(select(test, a, b)) : Expr();
    }
    const auto reals = mapped(operands, [&](const Expr& it) { return real_of(it); });
    if (!llvm::all_of(reals, [](const Expr& it) { return static_cast<bool>(it); })) return {};
    if (const auto* it = expr.as<Binary>()) return real_of(it->op, reals[0], reals[1]);
    if (as_call(expr, Intrinsic::TilesIn)) return real_of(BinaryOp::Div, reals[0], reals[1]);
    if (as_call(expr, Intrinsic::ExactCast)) return reals[0];
    const auto* it = expr.as<Unary>();
    return it && it->op == UnaryOp::Negate ? unary(it->op, reals[0]) : Expr();
  }

  // Quotients are not rounded here, so only an order can be tested.
  Expr test_of(const Expr& condition) {
    if (const auto* it = as_binary(condition, BinaryOp::And, BinaryOp::Or)) {
      const Expr left = test_of(it->left), right = test_of(it->right);
      return left && right ? binary(it->op, left, right) : Expr();
    }
    if (const auto* it = condition.as<Unary>()) {
      const Expr test = test_of(it->operand);
      return test ? unary(UnaryOp::Not, test) : test;
    }
    const auto* it = condition.as<Binary>();
    const bool is_comparing = it && is_comparison(it->op);
    const Expr left = real_of(is_comparing ? it->left : condition);
    const Expr right = is_comparing ? real_of(it->right) : number(0);
    if (!left || !right) return {};
    return binary(is_comparing ? it->op : BinaryOp::NotEqual, left, right);
  }

  bool varies(const Expr& expr) const {
    return llvm::any_of(used_vars(expr), [&](const auto& it) {
      return values_.contains(it.first) && values_.at(it.first).varies;
    });
  }

  Expr guessed_trips(const Block& body, bool ends_by_data) {
    has_guessed |= what_ == Measure::Operations;
    const bool is_time_loop = ends_by_data && depth_ == 0 && !is_repeated_ && holds_loop(body);
    return number(is_time_loop ? thresholds::guessed_steps : thresholds::guessed_trips);
  }

  Expr over_trips(const Expr& trips, const Block& body, bool counts_step) {
    ++depth_;
    const Expr each = sum(total(body), number(counts_step ? 1 : 0));
    --depth_;
    return product(trips, each);
  }

  Expr of_loop(const ForLoop& loop) {
    if (loop.binding == Binding::Seldom) return number(0);
    const Expr begin = real_of(loop.begin), end = real_of(loop.end);
    Expr trips;
    values_.erase(loop.counter.name);
    if (begin && end) {
      values_[loop.counter.name] = {named(product(sum(begin, end), number(0.5))), true};
      trips = extreme(BinaryOp::Max, real_of(BinaryOp::Sub, end, begin), number(0));
      if (may_leave(loop.body))
        trips = extreme(BinaryOp::Min, trips, guessed_trips(loop.body, true));
    } else {
      trips = guessed_trips(loop.body, false);
    }
    const bool is_serial = loop.binding == Binding::Serial || loop.binding == Binding::Unrolled ||
                           loop.binding == Binding::Promised;
    const bool is_shared = what_ != Measure::Operations && (!is_serial || loop.step);
    return is_shared ? total(loop.body) : over_trips(trips, loop.body, counts_operations());
  }

  Expr of_branch(const IfThenElse& branch) {
    const Expr then_total = total(branch.then_body);
    if (branch.has_fallback() || branch.role == BranchRole::HasWork) return then_total;
    const Expr else_total = total(branch.else_body);
    if (then_total == else_total) return then_total;
    if (const Expr test = varies(branch.condition) ? Expr() : test_of(branch.condition))
      return named(select(test, then_total, else_total));
    // The last variant is the one for large sizes.
    if (branch.role == BranchRole::Variant) return else_total;
    return product(sum(then_total, else_total), number(0.5));
  }

  Expr of_kernel(const Kernel& kernel) {
    if (what_ == Measure::Launches) return number(1);
    if (kernel.is_last_resort) return number(0);
    const int outer_depth = std::exchange(depth_, 0);
    is_repeated_ = outer_depth > 0 || contains_stmt<ForLoop>(kernel.body, [](const ForLoop& it) {
                     return it.binding == Binding::Parallel;
                   });
    is_on_device_ = true;
    const Expr in_order = total(kernel.body);
    is_on_device_ = is_repeated_ = false;
    depth_ = outer_depth;
    return in_order;
  }

  // Code of a kernel that is in no serial loop takes no longer than its launch.
  bool counts_operations() const {
    return what_ == Measure::Operations || (is_on_device_ && depth_ > 0);
  }

  Expr total(const Block& block) {
    double own = 0;
    Expr all = number(0);
    for (const Stmt& stmt : block) {
      if (counts_operations() && !stmt.as<ForLoop>() && !stmt.as<Dot>()) own += operations_in(stmt);
      if (const auto* it = stmt.as<Declare>()) {
        const bool is_fixed = it->value && !assigned_.contains(it->var.name);
        const Expr value = is_fixed ? real_of(it->value) : Expr();
        values_.erase(it->var.name);
        if (value) values_[it->var.name] = {named(value), varies(it->value)};
      } else if (const auto* it = stmt.as<ForLoop>()) {
        all = sum(all, of_loop(*it));
      } else if (const auto* it = stmt.as<While>()) {
        all = sum(all, over_trips(guessed_trips(it->body, true), it->body, counts_operations()));
      } else if (const auto* it = stmt.as<IfThenElse>()) {
        all = sum(all, of_branch(*it));
      } else if (const auto* it = stmt.as<Kernel>()) {
        all = sum(all, of_kernel(*it));
      }
    }
    return named(sum(all, number(own)));
  }

  Names names_;
  std::vector<Declare> declared_;
  std::map<std::string, Value> parameters_, values_;
  VarSet assigned_;
  Measure what_ = Measure::Operations;
  int depth_ = 0;  // Of the serial loops around, in the launcher or in the kernel.
  bool is_on_device_ = false;
  bool is_repeated_ = false;  // The kernel is launched many times, or has many threads.
};

bool is_long(const InputFile& input, std::optional<size_t> loop) {
  double trips = 1;
  for (; loop; loop = input.loops[*loop].outer) trips *= input.loops[*loop].trips;
  return trips >= thresholds::many_calls;
}

bool stands_in(const SourceLocation& at, const WrittenLoop& loop) {
  const auto position = [](const SourceLocation& it) { return std::pair(it.line, it.column); };
  return at.file && loop.begin.file && at.file->name == loop.begin.file->name &&
         position(loop.begin) < position(at) && position(at) <= position(loop.end);
}

}  // namespace

bool is_in_host_loop(const Piece& piece, const std::vector<InputFile>& inputs) {
  const InputFile& home = inputs[piece.input];
  for (size_t loop = 0; loop < home.loops.size(); ++loop) {
    if (stands_in(piece.function->location, home.loops[loop]) && is_long(home, loop)) return true;
  }
  std::set<std::string> callers;
  for (std::vector<std::string> pending = {piece.name}; !pending.empty();) {
    const std::string callee = std::move(pending.back());
    pending.pop_back();
    for (const InputFile& input : inputs) {
      for (const WrittenCall& it : input.calls) {
        if (it.callee != callee) continue;
        if (is_long(input, it.loop)) return true;
        if (callers.insert(it.caller).second) pending.push_back(it.caller);
      }
    }
  }
  return false;
}

Function estimate_work(const Compiled& compiled, const Function& footprint) {
  Estimator estimator(footprint);
  const Expr operations = estimator.measure(compiled.normal.host.body, Measure::Operations);
  const Expr launches = estimator.measure(compiled.planned, Measure::Launches);
  const Expr in_order = estimator.measure(compiled.planned, Measure::InOrder);
  const Expr report = call(void_type, "heddle_runtime::costs",
                           {footprint.parameters.front().var, operations, launches, in_order,
                            constant(bool_type, estimator.has_guessed ? 1 : 0)});
  return {.name = "estimate",
          .parameters = footprint.parameters,
          .body = estimator.ending_in(make(Evaluate{report}))};
}

}  // namespace heddle

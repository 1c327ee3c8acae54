#include "ir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/text.h"
#include "ir/typing.h"

namespace heddle::ir {
namespace {

size_t least_operands(const Expr& expr) {
  if (expr.as<Select>()) return 3;
  if (expr.as<Binary>()) return 2;
  return expr.as<Unary>() || expr.as<Cast>() || expr.as<Field>() ? 1 : 0;
}

class Verifier {
 public:
  Verifier(const Program& program, const Function& function)
      : program_(program), function_(function) {
    place_.on_device = &function != &program.host;
  }

  void run() {
    for (const Parameter& parameter : function_.parameters) declare(parameter.var);
    for (const ConstantTable& table : program_.host.tables) {
      declare(table.array, "it is a table");
      for (const Expr& value : table.values) {
        // Halves are given by their bits, which no expression may hold.
        const Type cell = table.array.type.element();
        check_value(cell.is_half() && value.as<IntConst>() ? constant(value.type(), 0) : value,
                    cell);
      }
    }
    for (const Expr& condition : function_.expected) check_value(condition, bool_type);
    check_block(function_.body);
  }

 private:
  struct Visible {
    Var var;
    std::string_view why_fixed;  // Empty where the variable may change.
  };

  // What encloses the statement in hand. A nested scope changes it, and restores a copy.
  struct Place {
    size_t visible = 0;         // So many of `declared_`.
    size_t outside_kernel = 0;  // So many of those.
    std::vector<Var> in_bounds;
    bool in_loop = false;
    bool on_device = false;
  };

  [[noreturn]] void fail(std::string_view fault) const {
    std::string message = fmt::format("invalid IR in {}: {}", function_.name, fault);
    if (current_) {
      const std::string text = to_text(Block{*current_});
      message += "\n  at: " + text.substr(0, text.find('\n'));
    }
    throw InternalError(message);
  }

  void require(bool holds, std::string_view fault) const {
    if (!holds) fail(fault);
  }

  const Visible* look_up(const Var& var) const {
    const auto at = positions_.find(var.name);
    if (at == positions_.end() || at->second >= place_.visible) return nullptr;
    return declared_[at->second].var == var ? &declared_[at->second] : nullptr;
  }

  void declare(const Var& var, std::string_view why_fixed = {}) {
    if (look_up(var)) fail(fmt::format("'{}' hides another declaration", var.name));
    require(!var.name.empty() && var.type != void_type, "a variable needs a name and a type");
    declared_.resize(place_.visible);
    declared_.push_back({var, why_fixed});
    positions_[var.name] = place_.visible++;
  }

  const Visible& find(const Var& var) const {
    const Visible* found = look_up(var);
    if (!found) fail(fmt::format("'{}' is not declared", var.name));
    if (found->var.type != var.type) {
      fail(fmt::format("'{}' is declared as {} and used as {}", var.name, to_text(found->var.type),
                       to_text(var.type)));
    }
    return *found;
  }

  void check_changeable(const Var& var) {
    std::string_view why_fixed = find(var).why_fixed;
    if (positions_.at(var.name) < place_.outside_kernel) why_fixed = "it is outside the kernel";
    if (std::ranges::count(place_.in_bounds, var) != 0) why_fixed = "a loop's bounds read it";
    if (!why_fixed.empty()) fail(fmt::format("'{}' is assigned, but {}", var.name, why_fixed));
  }

  void check_expr(const Expr& expr) {
    require(static_cast<bool>(expr), "an expression is missing");
    const std::vector<Expr> operands = operands_of(expr);
    require(operands.size() >= least_operands(expr), "an operand is missing");
    for (const Expr& operand : operands) check_expr(operand);
    if (const auto* var = expr.as<Var>()) find(*var);
    if (const auto* cell = expr.as<Load>()) find(cell->array);
    if (const auto* pointer = expr.as<Address>()) find(pointer->array);
    require(place_.on_device || !expr.as<GridQuery>(), "the grid is queried outside a kernel");
    require(!place_.on_device || !has(expr, Trait::HostOnly), "only the host can make this call");
    if (has(expr, Trait::Syncs)) check_on_device();
    if (const Call* it = as_call(expr, Intrinsic::Named); it && !routines_.contains(it->callee))
      fail(fmt::format("'{}' is no routine, and has no row in intrinsics.def", it->callee));
    if (is_well_typed(expr)) return;
    std::string types;
    for (const Expr& operand : operands) types += " " + to_text(operand.type());
    fail(fmt::format("'{}' is ill-typed: {} from{}", to_text(expr), to_text(expr.type()), types));
  }

  void check_value(const Expr& expr, const Type& type) {
    check_expr(expr);
    if (is_assignable(type, expr.type())) return;
    fail(fmt::format("'{}' is {} where {} is needed", to_text(expr), to_text(expr.type()),
                     to_text(type)));
  }

  void check_block(const Block& block) {
    const size_t outer = place_.visible;
    for (const Stmt& stmt : block) {
      current_ = &stmt;
      std::visit([this](const auto& it) { this->check(it); }, stmt.node().kind);
    }
    place_.visible = outer;
  }

  // Checks a loop's bounds, fixes what they read, and declares the counter.
  void enter_range(const Var& counter, const std::vector<Expr>& bounds) {
    require(counter.type == int_type || counter.type == index_type, "a counter must be i32 or i64");
    for (const Expr& bound : bounds) {
      check_value(bound, counter.type);
      visit_exprs(bound, [&](const Expr& expr) {
        const auto* cell = expr.as<Load>();
        const Var* var = cell ? &cell->array : expr.as<Var>();
        if (var) place_.in_bounds.push_back(*var);
      });
    }
    declare(counter, "it is a loop's counter");
  }

  void check_shape(const Expr& shape) {
    check_expr(shape);
    require(shape.type().is_integer() || shape.type().form == Form::Record,
            "a launch's shape must be an integer or a record");
  }

  void check(const Declare& it) {
    require(it.var.type.form != Form::Array, "an array must be made by Allocate");
    if (it.value) check_value(it.value, it.var.type);
    declare(it.var);
  }

  void check(const Assign& it) {
    require(it.var.type.form != Form::Array, "an array is assigned whole");
    check_changeable(it.var);
    check_value(it.value, it.var.type);
  }

  void check(const Allocate& it) {
    const Scalar scalar = it.array.type.scalar;
    require(it.memory == Memory::Scratch
                ? it.array.type == pointer_to(scalar) && it.extents.size() == 1
                : it.array.type == array_of(scalar, static_cast<int>(it.extents.size())),
            "an array needs one extent a dimension");
    for (const Expr& extent : it.extents) {
      check_expr(extent);
      require(evaluate(extent).value_or(it.memory == Memory::Scratch ? 1 : 0) > 0,
              "an extent must be a positive constant");
    }
    declare(it.array);
  }

  void check(const Store& it) {
    check_expr(load(it.array, it.subscripts));
    require(!it.array.type.read_only, "a store goes through a read-only pointer");
    if (!it.array.type.is_pointer()) check_changeable(it.array);
    check_value(it.value, it.array.type.element());
  }

  void check(const ForLoop& it) {
    const Place outer = place_;
    std::vector<Expr> bounds = {it.begin, it.end};
    if (it.step) bounds.push_back(it.step);
    enter_range(it.counter, bounds);
    place_.in_loop = true;
    check_block(it.body);
    place_ = outer;
  }

  void check(const While& it) {
    check_value(it.condition, bool_type);
    require(std::ranges::all_of(it.next, [](const Stmt& stmt) { return stmt.as<Assign>(); }),
            "a loop's `next` may only assign");
    const Place outer = place_;
    place_.in_loop = true;
    check_block(it.body);
    check_block(it.next);
    place_ = outer;
  }

  void check(const IfThenElse& it) {
    check_value(it.condition, bool_type);
    check_block(it.then_body);
    check_block(it.else_body);
  }

  void check(const Exit& it) const {
    require(it.kind == ExitKind::Return || place_.in_loop, "an exit is outside any loop");
  }

  void check(const Evaluate& it) {
    require(it.call.as<Call>() != nullptr, "only a call can be evaluated");
    check_expr(it.call);
  }

  void check(const Routine& it) {
    const Place outer = place_;
    for (const Var& parameter : it.parameters) declare(parameter, "it is a routine's parameter");
    place_.in_loop = false;
    check_block(it.body);
    place_ = outer;
    routines_.insert(it.name);
  }

  static void check(const Comment& /*it*/) {}
  void check(const Barrier& /*it*/) const { check_on_device(); }
  void check(const AsyncCommit& /*it*/) const { check_on_device(); }
  void check_on_device() const { require(place_.on_device, "only a kernel can do this"); }

  void check(const Reduce& it) {
    check_on_device();
    require(!it.cells.empty() && it.cells.size() == it.values.size(),
            "a reduction needs a value for each cell");
    require(!it.order || it.op >= ReduceOp::FirstGreatest,
            "a reduction has an order only if one iteration wins");
    for (const Expr& cell : it.cells) {
      require(cell.as<Var>() || (cell.as<Address>() && !cell.type().read_only),
              "a reduction's cells must be variables or writable addresses");
      check_expr(cell);
    }
    for (const Expr& value : it.values) check_expr(value);
    if (it.order) check_value(it.order, index_type);
  }

  void check(const AsyncCopy& it) {
    check_on_device();
    require(it.to.as<Address>() && it.from.as<Address>(), "a copy's ends must be addresses");
    check_value(it.to, pointer_to(it.from.type().scalar));
    check_expr(it.from);
  }

  void check(const AsyncWait& it) {
    check_on_device();
    check_expr(it.pending);
    require(it.pending.type().is_integer(), "a count of groups must be an integer");
  }

  void check(const Dot& it) {
    const Place outer = place_;
    enter_range(it.counter, {it.begin, it.end});
    check_changeable(it.accumulator);
    for (const DotOperand& operand : it.operands) {
      check_value(operand.cell, operand.value.type);
    }
    for (const DotOperand& operand : it.operands) declare(operand.value);
    check_value(it.update, it.accumulator.type);
    place_ = outer;
  }

  void check(const Kernel& it) {
    require(!place_.on_device, "a kernel is inside another");
    if (it.grid) check_shape(it.grid);
    if (it.block) check_shape(it.block);
    const Place outer = place_;
    place_.outside_kernel = place_.visible;
    place_.in_bounds.clear();
    place_.in_loop = false;
    place_.on_device = true;
    check_block(it.body);
    place_ = outer;
  }

  void check(const Launch& it) {
    require(!place_.on_device, "a launch is inside a kernel");
    const auto kernel = std::ranges::find(program_.kernels, it.kernel, &Function::name);
    require(kernel != program_.kernels.end(), "no kernel has this name");
    require(kernel->parameters.size() == it.arguments.size(), "wrong number of arguments");
    for (size_t index = 0; index < it.arguments.size(); ++index) {
      check_value(it.arguments[index], kernel->parameters[index].var.type);
    }
    check_shape(it.grid);
    check_shape(it.block);
  }

  const Program& program_;
  const Function& function_;
  const Stmt* current_ = nullptr;
  std::vector<Visible> declared_;
  std::map<std::string, size_t> positions_;  // Where each name was last put in `declared_`.
  std::set<std::string> routines_;
  Place place_;
};

}  // namespace

void verify(const Program& program) {
  Verifier(program, program.host).run();
  std::set<std::string> names;
  for (const Function& kernel : program.kernels) {
    if (!names.insert(kernel.name).second) {
      throw InternalError("invalid IR: two kernels are named " + kernel.name);
    }
    Verifier(program, kernel).run();
  }
}

}  // namespace heddle::ir

#include "generator/normalize/resolve_pointers.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "generator/normalize/pointees.h"
#include "generator/normalize/scopes.h"
#include "generator/support/errors.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// Whether the array is known without the variable, also for a test against null.
bool is_static(const Pointee& pointee) { return pointee.sole_array() && !pointee.may_be_null; }

bool has_local_array(const Pointee& pointee) {
  return pointers_among(pointee.arrays) != pointee.arrays;
}

class Resolver {
 public:
  Resolver(const Function& function, Diagnostics& diagnostics)
      : names_(function), pointees_(function), diagnostics_(diagnostics) {
    visit_stmts(function.body, [&](const Stmt& stmt) {
      if (const auto* it = stmt.as<Allocate>()) extents_[it->array.name] = it->extents;
      if (const auto* it = stmt.as<Declare>(); it && it->var.type.is_pointer()) {
        if (!pointees_.of(it->var).is_moved) return;
        offsets_[it->var.name] = names_.derived(it->var, "offset", index_type);
      }
    });
  }

  Block run(const Block& body) {
    const Block resolved = resolve_block(body);
    return concat({temporaries_, resolved});
  }

  bool has_refused() const { return has_refused_; }

 private:
  void refuse(std::string message, std::string advice) {
    if (std::exchange(has_refused_, true)) return;
    diagnostics_.report(
        error_at(location_, "unresolved-pointer", std::move(message), std::move(advice)));
  }

  // The pointer with its offset taken off.
  Expr base_of(const Expr& pointer) {
    const Pointee pointee = pointees_.of(pointer);
    if (has_local_array(pointee)) {
      refuse("a pointer to a local array may be used only where it can name nothing else",
             "index the array directly");
      return pointer;
    }
    if (is_static(pointee)) return *pointee.sole_array();
    if (const auto* it = pointer.as<Address>()) return base_of(it->array);
    if (const auto* it = pointer.as<Select>()) {
      return select(value_of(it->condition), base_of(it->if_true), base_of(it->if_false));
    }
    return map_operands(pointer, [&](const Expr& operand) { return value_of(operand); });
  }

  Expr offset_of(const Expr& pointer) {
    if (!pointees_.of(pointer).is_moved) return constant(index_type, 0);
    if (const auto* var = pointer.as<Var>()) return offsets_.at(var->name);
    if (const auto* it = pointer.as<Select>()) {
      return select(value_of(it->condition), offset_of(it->if_true), offset_of(it->if_false));
    }
    const auto& it = *pointer.as<Address>();
    Expr flat = cast(index_type, value_of(it.subscripts[0]));
    for (size_t axis = 1; axis < it.subscripts.size(); ++axis) {
      flat = flat * extents_.at(it.array.name)[axis] + value_of(it.subscripts[axis]);
    }
    return simplify(offset_of(it.array) + flat);
  }

  Address cell_of(const Var& pointer, const Expr& subscript) {
    const Pointee pointee = pointees_.of(pointer);
    const Var array = pointee.sole_array() ? *pointee.sole_array() : pointer;
    if (!array.type.is_pointer() && !visible_arrays_.contains(array.name)) {
      refuse("this pointer is used outside the scope of the local array that it names",
             "declare the array before the pointer");
    }
    Expr flat = simplify(offset_of(pointer) + value_of(subscript));
    std::vector<Expr> subscripts(array.type.form == Form::Array ? array.type.size : 1);
    for (size_t axis = subscripts.size() - 1; axis > 0; --axis) {
      subscripts[axis] = flat % extents_.at(array.name)[axis];
      flat = flat / extents_.at(array.name)[axis];
    }
    subscripts[0] = flat;
    return {array, subscripts};
  }

  Expr comparison_of(const Binary& it) {
    const Pointee left = pointees_.of(it.left);
    const Pointee right = pointees_.of(it.right);
    if (is_static(left) && is_static(right) && left.arrays == right.arrays) {
      return binary(it.op, offset_of(it.left), offset_of(it.right));
    }
    if (it.left.as<IntConst>() || it.right.as<IntConst>()) {
      const Expr is_set = null_test_of(it.left.as<IntConst>() ? it.right : it.left);
      if (it.op == BinaryOp::NotEqual) return is_set;
      if (it.op == BinaryOp::Equal) return unary(UnaryOp::Not, is_set);
    }
    if (left.is_moved || right.is_moved) {
      refuse("cannot compare pointers that move within what may be different arrays",
             "pass a length, and compare indices");
    }
    return binary(it.op, base_of(it.left), base_of(it.right));
  }

  Expr null_test_of(const Expr& pointer) {
    const Pointee pointee = pointees_.of(pointer);
    if (is_static(pointee) && has_local_array(pointee)) return constant(bool_type, 1);
    return cast(bool_type, base_of(pointer));
  }

  Expr value_of(const Expr& expr) {
    if (const auto* it = expr.as<Load>(); it && it->array.type.is_pointer()) {
      const Address cell = cell_of(it->array, it->subscripts[0]);
      return load(cell.array, cell.subscripts, it->location);
    }
    if (const auto* it = expr.as<Binary>(); it && it->left.type().is_pointer()) {
      return comparison_of(*it);
    }
    if (const auto* it = expr.as<Cast>(); it && it->operand.type().is_pointer()) {
      return null_test_of(it->operand);
    }
    if (expr.type().is_pointer()) {
      if (pointees_.of(expr).is_moved) {
        refuse("cannot pass a pointer into the middle of an array to a call",
               "write out what the call does");
      }
      return base_of(expr);
    }
    return map_operands(expr, [&](const Expr& operand) { return value_of(operand); });
  }

  Block resolve_declaration(const Declare& it) {
    Block result;
    if (offsets_.contains(it.var.name)) {
      result.push_back(make(Declare{offsets_.at(it.var.name)}, location_));
    }
    if (!is_static(pointees_.of(it.var))) result.push_back(make(Declare{it.var}, location_));
    if (it.value) append(result, resolve_assignment({it.var, it.value}));
    return result;
  }

  Block resolve_assignment(const Assign& it) {
    const Expr base = is_static(pointees_.of(it.var)) ? Expr() : base_of(it.value);
    Block result;
    if (base && base != it.var) result.push_back(make(Assign{it.var, base}, location_));
    if (!offsets_.contains(it.var.name)) return result;

    // Each half may read the old value of the other.
    const Var& offset = offsets_.at(it.var.name);
    Var first = offset;
    if (base && uses(base, offset)) {
      first = names_.fresh(offset.name, index_type);
      temporaries_.push_back(make(Declare{first}, location_));
      result.push_back(make(Assign{offset, first}, location_));
    }
    result.insert(result.begin(), make(Assign{first, offset_of(it.value)}, location_));
    return result;
  }

  Block resolve(const Stmt& stmt) {
    location_ = stmt.location();
    if (const auto* it = stmt.as<Declare>(); it && it->var.type.is_pointer()) {
      return resolve_declaration(*it);
    }
    if (const auto* it = stmt.as<Assign>(); it && it->var.type.is_pointer()) {
      return resolve_assignment(*it);
    }
    if (const auto* it = stmt.as<Store>(); it && it->array.type.is_pointer()) {
      const Address cell = cell_of(it->array, it->subscripts[0]);
      return {make(Store{cell.array, cell.subscripts, value_of(it->value)}, location_)};
    }
    return {map_operands(stmt, [&](const Expr& operand) { return value_of(operand); })};
  }

  Block resolve_block(const Block& block) {
    const VarSet outer = visible_arrays_;
    Block result;
    for (const Stmt& stmt : block) {
      if (const auto* it = stmt.as<Allocate>()) visible_arrays_.emplace(it->array.name, it->array);
      append(result,
             resolve(map_bodies(stmt, [&](const Block& body) { return resolve_block(body); })));
    }
    visible_arrays_ = outer;
    return result;
  }

  Names names_;
  Pointees pointees_;
  Diagnostics& diagnostics_;
  VarSet offsets_;  // By the name of the pointer.
  std::map<std::string, std::vector<Expr>> extents_;
  VarSet visible_arrays_;
  Block temporaries_;
  SourceLocation location_;
  bool has_refused_ = false;
};

}  // namespace

Program resolve_pointers(Program program, const PassContext& context) {
  // A variable that is reused for several arrays in turn becomes one for each.
  Function function = narrow_scopes(program.host);
  Resolver resolver(function, context.diagnostics);
  function.body = resolver.run(function.body);
  if (!resolver.has_refused()) program.host = narrow_scopes(std::move(function));
  return program;
}

}  // namespace heddle

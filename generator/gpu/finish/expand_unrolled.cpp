#include "generator/gpu/finish/expand_unrolled.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "generator/gpu/finish/settle_constants.h"
#include "generator/parallelize/nests/simplify_program.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

bool allocates_shared(const Block& block) {
  bool found = false;
  visit_stmts(block, [&](const Stmt& stmt) {
    found |= stmt.as<Allocate>() && stmt.as<Allocate>()->memory == Memory::Shared;
  });
  return found;
}

const ForLoop* as_expandable(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop || loop->binding != Binding::Unrolled) return nullptr;
  if (!evaluate(loop->begin) || !evaluate(loop->end)) return nullptr;
  if (loop->step && evaluate(loop->step).value_or(0) <= 0) return nullptr;
  return exits_early(loop->body) || allocates_shared(loop->body) ? nullptr : loop;
}

// A named constant that stands alone keeps its name.
Expr folded(const Expr& expr, const Substitution& constants) {
  return simplify(rewrite_exprs(substitute(expr, constants), [](const Expr& node) {
    if (!node.as<Binary>() && !node.as<Unary>() && !node.as<Select>()) return node;
    const auto value = evaluate(node);
    return value ? constant(node.type(), *value) : node;
  }));
}

class Expander {
 public:
  explicit Expander(const Function& kernel) : names_(kernel) {}

  Block around_loops(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      if (const ForLoop* loop = as_expandable(stmt)) {
        append(code, trips_of(*loop, {}, ""));
      } else {
        code.push_back(map_bodies(stmt, [&](const Block& body) { return around_loops(body); }));
      }
    }
    return code;
  }

 private:
  // `suffix` numbers the trips of the loops that were written out into the same scope.
  Block trips_of(const ForLoop& loop, Substitution constants, const std::string& suffix) {
    const int64_t end = *evaluate(loop.end);
    const int64_t step = loop.step ? *evaluate(loop.step) : 1;
    Block code;
    for (int64_t value = *evaluate(loop.begin), trip = 0; value < end; value += step, ++trip) {
      constants[loop.counter.name] = constant(loop.counter.type, value);
      append(code, spliced(loop.body, constants, fmt::format("{}_{}", suffix, trip)));
    }
    return code;
  }

  // For a block that loses its scope, so that what it declares needs names of its own.
  Block spliced(const Block& block, const Substitution& constants, const std::string& suffix) {
    Block renamed = block;
    for (const Stmt& stmt : block) {
      if (!stmt.as<Declare>() && !stmt.as<Allocate>()) continue;
      const Var& var = stmt.as<Declare>() ? stmt.as<Declare>()->var : stmt.as<Allocate>()->array;
      renamed = rename(renamed, var, names_.fresh(stem_of(var.name) + suffix, var.type));
    }
    return in_trip(renamed, constants, suffix);
  }

  Block in_trip(const Block& block, Substitution constants, const std::string& suffix) {
    const VarSet assigned = assigned_vars(block);
    Block code;
    for (const Stmt& original : block) {
      const Stmt stmt =
          map_operands(original, [&](const Expr& it) { return folded(it, constants); });
      const auto* declare = stmt.as<Declare>();
      const auto* branch = stmt.as<IfThenElse>();
      if (declare && declare->value.as<IntConst>() && declare->var.type.is_value() &&
          !assigned.contains(declare->var.name)) {
        constants[declare->var.name] = declare->value;
      } else if (const ForLoop* loop = as_expandable(stmt)) {
        append(code, trips_of(*loop, constants, suffix));
      } else if (const auto holds = branch ? constant_value(branch->condition) : std::nullopt) {
        append(code,
               spliced(*holds != 0 ? branch->then_body : branch->else_body, constants, suffix));
      } else {
        code.push_back(
            map_bodies(stmt, [&](const Block& it) { return in_trip(it, constants, ""); }));
      }
    }
    return code;
  }

  Names names_;
};

}  // namespace

Program expand_unrolled(Program program, const PassContext& context) {
  for (Function& kernel : program.kernels) {
    // Instances of a template have different numbers of trips.
    kernel.template_name.clear();
    kernel.template_parameters = kernel.launch_bounds = {};
    kernel.body = Expander(kernel).around_loops(kernel.body);
    // A decided branch may have been a variable's only reader.
    kernel = simplify_program({kernel}, context).host;
  }
  return settle_constants(std::move(program), context);
}

}  // namespace heddle

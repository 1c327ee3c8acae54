#include "generator/footprint/foresight.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/footprint/reports.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle::footprint {
namespace {

using namespace ir;

using DefinitionVisitor = std::function<void(const Var& var, const Expr& value)>;

// Visits every definition until the visitor stops adding to `found`.
void propagate(const Block& block, const VarSet& found, const DefinitionVisitor& visitor) {
  size_t before = 0;
  do {
    before = found.size();
    visit_stmts(block, [&](const Stmt& stmt) {
      if (const auto it = as_definition(stmt)) visitor(it->var, it->value);
      if (const auto* it = stmt.as<Store>()) visitor(it->array, it->value);
    });
  } while (before != found.size());
}

// The pointer variables whose value a pointer expression may have.
VarSet sources_of(const Expr& pointer) {
  const auto* choice = pointer.as<Select>();
  return choice ? united(sources_of(choice->if_true), sources_of(choice->if_false))
                : used_vars(pointer);
}

void add_sources(const Block& body, VarSet& pointers) {
  propagate(body, pointers, [&](const Var& var, const Expr& value) {
    if (value.type().is_pointer() && pointers.contains(var.name)) pointers.merge(sources_of(value));
  });
}

// The pointers through which a stored array may be seen.
VarSet written_pointers(const Block& body) {
  VarSet written = stored_arrays(body);
  add_sources(body, written);
  propagate(body, written, [&](const Var& var, const Expr& value) {
    if (value.type().is_pointer() && intersect(sources_of(value), written)) {
      written.emplace(var.name, var);
    }
  });
  return written;
}

bool is_float_sum(const Expr& expr) {
  return expr.type().is_float() && as_binary(expr, BinaryOp::Add, BinaryOp::Sub);
}

// Whether a compiler could see a product here, and fuse it into a sum.
bool may_be_product(const Expr& expr, const VarSet& products) {
  if (!expr.type().is_float() || is_float_sum(expr)) return false;
  if (const auto* var = expr.as<Var>()) return products.contains(var->name);
  if (const auto* cell = expr.as<Load>()) return products.contains(cell->array.name);
  // A quotient counts, since dividing by a power of two becomes a product.
  return expr.as<Binary>() || std::ranges::any_of(operands_of(expr), [&](const Expr& operand) {
           return may_be_product(operand, products);
         });
}

VarSet product_vars(const Block& body) {
  VarSet products;
  propagate(body, products, [&](const Var& var, const Expr& value) {
    if (may_be_product(value, products)) products.emplace(var.name, var);
  });
  return products;
}

// Whether the statement adds or multiplies into one of the floats in `outer`.
bool accumulates(const Stmt& stmt, const VarSet& outer) {
  const auto* assign = stmt.as<Assign>();
  const auto* store = stmt.as<Store>();
  if (!assign && !store) return false;
  const Var& var = assign ? assign->var : store->array;
  const auto takes_in = [&](const Expr& it) {
    return it.type().is_float() && as_binary(it, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul) &&
           uses(it, var);
  };
  return outer.contains(var.name) && any_expr(assign ? assign->value : store->value, takes_in);
}

}  // namespace

Foresight::Foresight(const Function& normal, const Block& sliced, bool regroups)
    : normal_(normal), written_(written_pointers(normal.body)), products_(product_vars(sliced)) {
  for (const ForLoop& loop : stmts_in<ForLoop>(sliced)) {
    const VarSet outer = free_vars(loop.body);
    visit_stmts(loop.body, [&](const Stmt& inner) {
      if (regroups && accumulates(inner, outer)) reductions_.insert(&inner.node());
    });
  }
}

std::optional<Note> Foresight::doubt_about(const Expr& node, const SourceLocation& location) const {
  if (const Load* cell = as_memory_load(node); cell && written_.contains(cell->array.name)) {
    return Note{cell->location.file ? cell->location : location,
                fmt::format("a value from '{}', which the function also writes",
                            stem_of(cell->array.name))};
  }
  if (const auto* it = node.as<Call>(); it && !has(node, Trait::Exact)) {
    return Note{location, fmt::format("the result of '{}', which may round otherwise on the device",
                                      spelling_of(*it))};
  }
  const auto is_product = [&](const Expr& it) { return may_be_product(it, products_); };
  if (is_float_sum(node) && std::ranges::any_of(operands_of(node), is_product)) {
    return Note{location, "a floating-point multiply and add, which the device may fuse"};
  }
  return std::nullopt;
}

std::optional<Note> Foresight::doubt_about(const Stmt& stmt) const {
  if (!reductions_.contains(&stmt.node())) return std::nullopt;
  return Note{stmt.location(), "a floating-point reduction, which the device may regroup"};
}

VarSet Foresight::parameters_behind(const Var& pointer) const {
  VarSet sources = {{pointer.name, pointer}};
  add_sources(normal_.body, sources);
  VarSet parameters;
  for (const Parameter& each : normal_.parameters) {
    if (sources.contains(each.var.name)) parameters.emplace(each.var.name, each.var);
  }
  return parameters;
}

}  // namespace heddle::footprint

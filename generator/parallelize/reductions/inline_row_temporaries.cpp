#include "generator/parallelize/reductions/inline_row_temporaries.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/integers/polynomial.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Each use repeats the value, and so does each array that is filled from it.
bool is_small(const Expr& value) { return node_count(value) <= thresholds::most_value_nodes; }

// Takes the loop's first mention of the array out of it, if that is a store, with its temporaries
// written out.
std::optional<Store> take_store(ForLoop& loop, const Var& array) {
  const VarSet assigned = assigned_vars(loop.body);
  Substitution temporaries;
  for (auto at = loop.body.begin(); at != loop.body.end(); ++at) {
    if (const auto* store = at->as<Store>(); store && store->array == array) {
      Store taken{array, store->subscripts, substitute(store->value, temporaries)};
      loop.body.erase(at);
      return taken;
    }
    if (used_vars({*at}).contains(array.name)) break;
    const auto* declare = at->as<Declare>();
    if (!declare || !declare->value || assigned.contains(declare->var.name)) continue;
    const Expr value = substitute(declare->value, temporaries);
    if (is_small(value)) temporaries[declare->var.name] = value;
  }
  return {};
}

std::optional<Block> inlined(Block body, const Var& array) {
  const auto first = std::ranges::find_if(
      body, [&](const Stmt& it) { return used_vars({it}).contains(array.name); });
  if (first == body.end() || !first->as<ForLoop>()) return {};
  ForLoop filling = *first->as<ForLoop>();
  const auto store = take_store(filling, array);
  if (!store || exits_early(filling.body) || !is_small(store->value)) return {};

  VarSet changing = stored_arrays(body);
  changing.merge(assigned_vars({first, body.end()}));
  changing.merge(declared_vars(filling.body));
  const Expr& subscript = store->subscripts.front();
  if (uses_any(store->value, changing) ||
      uses_any(subscript + filling.begin + filling.end, changing) ||
      Polynomial(subscript).slope(filling.counter) != Polynomial(1)) {
    return {};
  }

  *first = make(filling, first->location());
  for (auto at = first; at != body.end(); ++at) {
    const auto* loop = at->as<ForLoop>();
    if (!loop || loop->begin != filling.begin || loop->end != filling.end) continue;
    const Substitution here = {{filling.counter.name, loop->counter}};
    const Expr own = load(array, {substitute(subscript, here)});
    const Expr value = substitute(store->value, here);
    *at = rewrite_exprs({*at}, [&](const Expr& it) { return it == own ? value : it; }).front();
  }
  if (used_vars(body).contains(array.name)) return {};
  std::erase_if(
      body, [&](const Stmt& it) { return it.as<Allocate>() && it.as<Allocate>()->array == array; });
  return body;
}

}  // namespace

Block inline_row_temporaries(Block body) {
  for (const Stmt& stmt : Block(body)) {
    const auto* it = stmt.as<Allocate>();
    if (it && it->extents.size() == 1) body = inlined(body, it->array).value_or(body);
  }
  return body;
}

}  // namespace heddle

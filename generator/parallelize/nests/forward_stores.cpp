#include "generator/parallelize/nests/forward_stores.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Whether any two accesses are always to one cell or never.
bool are_told_apart(const std::vector<Access>& accesses) {
  return std::ranges::all_of(accesses, [&](const Access& access) {
    return access.domain.is_parameter(access.subscript) &&
           (access.index - accesses.front().index).as_constant();
  });
}

bool is_used_after_a_store(const std::vector<Access>& accesses, const Polynomial& index) {
  const auto is_here = [&](const Access& it) { return it.index == index; };
  const auto store =
      std::ranges::find_if(accesses, [&](const Access& it) { return it.is_write && is_here(it); });
  return store != accesses.end() && std::any_of(store + 1, accesses.end(), is_here);
}

bool is_loaded(const Block& body, const Var& array) {
  return !std::ranges::all_of(accesses_to(array, accesses_in(body)), &Access::is_write);
}

}  // namespace

Block forward_stores(Block body, const VarSet& temporaries, Names& names) {
  for (const Stmt& stmt : Block(body)) {
    const auto* store = stmt.as<Store>();
    if (!store || !store->array.type.is_pointer()) continue;
    const Expr cell = load(store->array, store->subscripts);
    const std::vector<Access> accesses = accesses_to(store->array, accesses_in(body));
    if (!are_told_apart(accesses)) continue;
    if (!is_used_after_a_store(accesses, Polynomial(store->subscripts.front()))) continue;
    const Var value = names.derived(store->array, "value", cell.type());
    body = with_cell_in_variable(body, *cell.as<Load>(), value, cell);
    body.push_back(make(Store{store->array, store->subscripts, value}, stmt.location()));
  }
  return rewrite_stmts(body, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    const bool is_dead =
        store && temporaries.contains(store->array.name) && !is_loaded(body, store->array);
    return is_dead ? Block{} : Block{stmt};
  });
}

}  // namespace heddle

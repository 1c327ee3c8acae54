#include "generator/parallelize/nests/contract_arrays.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/domain.h"
#include "generator/parallelize/nests/zip_loops.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Variables and local arrays that one of the statements changes and another mentions.
VarSet passed_between(const Block& stmts) {
  VarSet passed;
  for (const Stmt& writer : stmts) {
    for (const auto& [name, var] : changed_locals({writer})) {
      for (const Stmt& other : stmts) {
        if (&other != &writer && free_vars({other}).contains(name)) passed.emplace(name, var);
      }
    }
  }
  return passed;
}

// The cell of a local array that each iteration has to itself, if it uses no other.
Expr own_cell(const Stmt& stmt, const Var& array) {
  const ForLoop& loop = *stmt.as<ForLoop>();
  std::vector<Expr> cells;
  rewrite_cells(loop.body, [&](const Load& it) {
    if (it.array == array) cells.push_back(load(array, it.subscripts));
    return Expr();
  });
  if (cells.empty() || std::ranges::count(cells, cells.front()) != std::ssize(cells)) return {};
  const std::vector<Expr>& subscripts = cells.front().as<Load>()->subscripts;
  if (subscripts.size() != 1 || !Domain(loop.body).is_parameter(subscripts.front())) return {};
  return Polynomial(subscripts.front()).stride(loop.counter).value_or(0) != 0 ? cells.front()
                                                                              : Expr();
}

// Turns `array` into a variable of the loop, and takes its allocation out of `before`.
bool shrink(const Var& array, Stmt& stmt, Block& before) {
  const auto allocations = std::erase_if(before, [&](const Stmt& it) {
    return it.as<Allocate>() && it.as<Allocate>()->array == array;
  });
  const Expr cell = allocations == 1 ? own_cell(stmt, array) : Expr();
  if (!cell) return false;
  stmt = map_bodies(stmt, [&](const Block& body) {
    return with_cell_in_variable(body, *cell.as<Load>(), Var{array.name, cell.type()});
  });
  return true;
}

}  // namespace

std::optional<Contraction> contract_array(const Block& block, const Allocate& allocation) {
  const auto is_user = [&](const Stmt& it) {
    return free_vars({it}).contains(allocation.array.name);
  };
  const auto end = std::find_if(block.rbegin(), block.rend(), is_user).base();
  Block before;
  Block loops;
  for (const Stmt& stmt : Block(block.begin(), end)) {
    const bool can_go_first = (stmt.as<Declare>() || stmt.as<Allocate>()) &&
                              !contains_expr<Load>(Block{stmt}) &&
                              !intersect(used_vars({stmt}), assigned_vars(loops)) &&
                              !intersect(declared_vars({stmt}), declared_vars(loops));
    (!is_user(stmt) && (loops.empty() || can_go_first) ? before : loops).push_back(stmt);
  }
  auto fused = loops.size() > 1 && !contains_expr<Address>(block) ? zip_loops(loops) : std::nullopt;
  if (!fused || fused->counters.size() > 1) return {};

  const Block after(end, block.end());
  const VarSet passed = passed_between(loops);
  if (passed.empty() || intersect(passed, free_vars(after))) return {};
  for (const auto& [name, array] : passed) {
    if (!shrink(array, fused->loop, before)) return {};
  }
  if (intersect(passed, used_vars(before))) return {};
  return Contraction{concat({before, {fused->loop}, after}), fused->loop};
}

}  // namespace heddle

#include "generator/analysis/data_flow.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "ir/rewrite.h"

namespace heddle {

namespace {

using namespace ir;

bool exits_on_data(const Block& body, const VarSet& loaded) {
  return contains_stmt<IfThenElse>(body, [&](const IfThenElse& it) {
    return depends_on_data(it.condition, loaded) && exits_early({make(it)});
  });
}

// Unlike the simplifier, it drops a variable that only tests of its own updates read.
class Slicer {
 public:
  Slicer(const Block& block, const std::function<bool(const Stmt&)>& is_chosen)
      : is_chosen_(is_chosen), needed_(free_vars(block)) {}

  Block slice(const Block& block) {
    while (true) {
      const size_t before = needed_.size();
      Block kept = needed_in(block);
      if (needed_.size() == before) return kept;
    }
  }

 private:
  Block needed_in(const Block& block) {
    Block kept;
    for (const Stmt& stmt : block | std::views::reverse) {
      const Stmt rest = map_bodies(stmt, [&](const Block& body) { return needed_in(body); });
      if (!is_needed(rest)) continue;
      for (const Expr& operand : operands_of(rest)) needed_.merge(used_vars(operand));
      kept.push_back(rest);
    }
    return {kept.rbegin(), kept.rend()};
  }

  bool is_needed(const Stmt& stmt) const {
    if (const auto* it = stmt.as<Declare>()) return needed_.contains(it->var.name);
    if (const auto* it = stmt.as<Assign>()) return needed_.contains(it->var.name);
    if (const auto* it = stmt.as<Allocate>()) return needed_.contains(it->array.name);
    if (const auto* it = stmt.as<Store>())
      return it->array.type.is_pointer() ? is_chosen_(stmt) : needed_.contains(it->array.name);
    if (!stmt.as<ForLoop>() && !stmt.as<IfThenElse>() && !stmt.as<While>()) return true;
    return !std::ranges::all_of(bodies_of(stmt), &Block::empty);
  }

  const std::function<bool(const Stmt&)>& is_chosen_;
  VarSet needed_;
};

}  // namespace

Block slice_for(const Block& block, const std::function<bool(const Stmt&)>& is_chosen) {
  return Slicer(block, is_chosen).slice(block);
}

VarSet changed_locals(const Block& block) {
  VarSet changed = stored_arrays(block);
  std::erase_if(changed, [](const auto& entry) { return entry.second.type.is_pointer(); });
  changed.merge(assigned_vars(block));
  return changed;
}

bool depends_on_data(const Expr& expr, const VarSet& loaded) {
  return contains_expr<Load>(expr) || uses_any(expr, loaded);
}

VarSet loaded_vars(const Block& block) {
  VarSet loaded;
  for (int64_t before = -1; before != std::ssize(loaded);) {
    before = std::ssize(loaded);
    visit_stmts(block, [&](const Stmt& stmt) {
      const auto from_data = [&](const Expr& it) { return depends_on_data(it, loaded); };
      if (stmt.as<While>() && exits_on_data(stmt.as<While>()->body, loaded))
        loaded.merge(assigned_vars({stmt}));
      if (std::ranges::none_of(operands_of(stmt), from_data)) return;
      if (!stmt.as<Allocate>() && declared_by(stmt))
        loaded.emplace(declared_by(stmt)->name, *declared_by(stmt));
      loaded.merge(assigned_vars({stmt}));
    });
  }
  return loaded;
}

Block with_value_forwarded(Block block, const Var& var) {
  const auto at = std::ranges::find_if(
      block, [&](const Stmt& it) { return it.as<Declare>() && it.as<Declare>()->var == var; });
  if (block.end() - at < 2 || !at->as<Declare>()->value || !bodies_of(at[1]).empty()) return block;
  const int reads = count_exprs({at[1]}, [&](const Expr& it) { return it == Expr(var); });
  Stmt next = substitute({at[1]}, {{var.name, at->as<Declare>()->value}}).front();
  const auto* assign = next.as<Assign>();
  const bool is_replaced = assign && assign->var == var;
  if (reads != 1 || assigned_vars({at[1]}).contains(var.name) != is_replaced ||
      (!is_replaced && free_vars({at + 2, block.end()}).contains(var.name))) {
    return block;
  }
  at[1] = is_replaced ? make(Declare{var, assign->value}, next.location()) : next;
  block.erase(at);
  return with_value_forwarded(block, var);
}

std::vector<Block> independent_parts(const Block& block) {
  std::map<std::string, size_t> last_use;
  for (size_t at = 0; at < block.size(); ++at) {
    for (const auto& [name, var] : free_vars({block[at]})) last_use[name] = at;
  }
  std::vector<Block> parts(1);
  size_t reach = 0;  // The last statement to use what the present part declares.
  for (size_t at = 0; at < block.size(); ++at) {
    if (at > reach) parts.emplace_back();
    parts.back().push_back(block[at]);
    if (const Var* var = block[at].as<ForLoop>() ? nullptr : declared_by(block[at]))
      reach = std::max(reach, last_use[var->name]);
  }
  return parts;
}

}  // namespace heddle

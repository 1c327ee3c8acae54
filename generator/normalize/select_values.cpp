#include "generator/normalize/select_values.h"

#include <algorithm>

#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

bool only_sets(const Block& block, const Var& var) {
  const auto does_more = [&](const Stmt& it) {
    return !it.as<IfThenElse>() && !(it.as<Assign>() && it.as<Assign>()->var == var);
  };
  return !contains_expr<Load>(block) && count_stmts(block, does_more) == 0;
}

// Of a block that only sets `var`. A value that is undefined on some path is null.
Expr value_after(const Block& block, const Var& var, Expr value) {
  for (const Stmt& stmt : block) {
    const Expr read = operands_of(stmt).front();
    if (!value && uses(read, var)) return {};
    const Expr known = value ? substitute(read, {{var.name, value}}) : read;
    const auto* branch = stmt.as<IfThenElse>();
    if (!branch) {
      value = known;
      continue;
    }
    const Expr if_true = value_after(branch->then_body, var, value);
    const Expr if_false = value_after(branch->else_body, var, value);
    value = if_true && if_false ? select(known, if_true, if_false) : Expr();
  }
  return value;
}

// Variables that subscripts and loop bounds use, directly or through others.
VarSet subscript_vars(const Block& body) {
  VarSet vars;
  for (const Load& it : exprs_in<Load>(body)) vars.merge(used_vars(it.subscripts.front()));
  for (size_t before = vars.size() + 1; before != vars.size();) {
    before = vars.size();
    visit_stmts(body, [&](const Stmt& stmt) {
      if (const auto* it = stmt.as<Store>()) vars.merge(used_vars(it->subscripts.front()));
      if (const auto* it = stmt.as<ForLoop>()) vars.merge(used_vars(it->begin + it->end));
      const auto it = as_definition(stmt);
      if (it && vars.contains(it->var.name)) vars.merge(used_vars(it->value));
    });
  }
  return vars;
}

// The statements from a declaration on, or nothing if they do more than adjust its variable.
std::optional<Block> with_one_value_each(const Block& tail, Names& names) {
  const Var var = tail.front().as<Declare>()->var;
  if (contains_expr<Load>(Block{tail.front()})) return {};
  Block result = {tail.front()};
  Expr current = tail.front().as<Declare>()->value ? Expr(var) : Expr();
  for (const Stmt& stmt : Block(tail.begin() + 1, tail.end())) {
    if (!assigned_vars({stmt}).contains(var.name)) {
      append(result, current ? substitute({stmt}, {{var.name, current}}) : Block{stmt});
      continue;
    }
    const Expr value = only_sets({stmt}, var) ? value_after({stmt}, var, current) : Expr();
    if (!value) return {};
    const Var next = names.fresh(var.name, var.type);
    result.push_back(make(Declare{next, value}, stmt.location()));
    current = next;
  }
  return result;
}

Block select_in(Block block, const VarSet& wanted, Names& names) {
  for (size_t at = 0; at < block.size(); ++at) {
    const auto* it = block[at].as<Declare>();
    if (!it || !it->var.type.is_integer() || !wanted.contains(it->var.name)) continue;
    const auto first = block.begin() + static_cast<ptrdiff_t>(at);
    if (const auto tail = with_one_value_each({first, block.end()}, names))
      std::ranges::copy(*tail, first);
  }
  for (Stmt& stmt : block) {
    stmt = map_bodies(stmt, [&](const Block& body) { return select_in(body, wanted, names); });
  }
  return block;
}

}  // namespace

Program select_values(Program program, const PassContext& /*context*/) {
  Names names(program.host);
  program.host.body = select_in(program.host.body, subscript_vars(program.host.body), names);
  return program;
}

}  // namespace heddle

#include "generator/normalize/scopes.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "generator/normalize/coverage.h"
#include "generator/normalize/live_ranges.h"
#include "generator/normalize/renaming.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// What a statement declares without giving it a value.
const Var* left_undefined(const Stmt& stmt) {
  if (const auto* allocate = stmt.as<Allocate>()) return &allocate->array;
  const auto* declare = stmt.as<Declare>();
  return declare && !declare->value ? &declare->var : nullptr;
}

bool mentions(const Block& block, const Var& var) { return free_vars(block).contains(var.name); }

// Whether each body of the statement can have a copy of its own.
bool is_private_to_bodies(const Stmt& stmt, const Stmt& declaration) {
  const Var& var = *left_undefined(declaration);
  const auto* loop = stmt.as<While>();
  if (mentions({without_bodies(stmt)}, var)) return false;
  if (loop && mentions(loop->next, var)) return false;
  return std::ranges::all_of(bodies_of(stmt), [&](const Block* body) {
    return writes_before_reading(*body, declaration);
  });
}

// Adds declarations to a block that holds all mentions of their variables.
Block with_declarations(Block block, const Block& declarations) {
  if (declarations.empty()) return block;
  std::map<std::string, std::vector<size_t>> users_of;
  for (size_t index = 0; index < block.size(); ++index) {
    for (const auto& [name, var] : free_vars({block[index]})) users_of[name].push_back(index);
  }
  std::vector<Block> before(block.size());
  std::vector<Block> inside(block.size());
  for (const Stmt& declaration : declarations) {
    const Var& var = *left_undefined(declaration);
    const std::vector<size_t>& users = users_of[var.name];
    const auto keeps_own = [&](size_t user) {
      return is_private_to_bodies(block[user], declaration);
    };
    if (std::ranges::all_of(users, keeps_own)) {
      for (const size_t user : users) inside[user].push_back(declaration);
      continue;
    }
    Stmt& first = block[users.front()];
    const auto* assign = first.as<Assign>();
    if (assign && assign->var == var && !uses(assign->value, var)) {
      first = make(Declare{var, assign->value}, first.location());
    } else {
      before[users.front()].push_back(declaration);
    }
  }
  Block result;
  for (size_t index = 0; index < block.size(); ++index) {
    append(result, before[index]);
    result.push_back(map_bodies(
        block[index], [&](const Block& body) { return with_declarations(body, inside[index]); }));
  }
  return result;
}

Block sink_declarations(const Block& block) {
  Block result;
  Block declarations;
  for (const Stmt& stmt : block) {
    const Var* var = left_undefined(stmt);
    // A pointer may reach an array in statements that do not mention it.
    const bool moves = var && (stmt.as<Declare>() || !is_pointed_into(block, *var));
    (moves ? declarations : result).push_back(map_bodies(stmt, sink_declarations));
  }
  return with_declarations(std::move(result), declarations);
}

}  // namespace

Function narrow_scopes(Function function) {
  function = split_live_ranges(with_unique_names(std::move(function)));
  function.body = sink_declarations(simplify(function.body));
  return with_unique_names(std::move(function));
}

}  // namespace heddle

#include "ir/stmt.h"

namespace heddle::ir {

Stmt::Stmt(StmtNode node) : node_(std::make_shared<const StmtNode>(std::move(node))) {}

Block concat(std::initializer_list<Block> parts) {
  Block all;
  for (const Block& part : parts) append(all, part);
  return all;
}

std::optional<Assign> as_definition(const Stmt& stmt) {
  if (const auto* it = stmt.as<Declare>(); it && it->value) return Assign{it->var, it->value};
  return stmt.as<Assign>() ? std::optional(*stmt.as<Assign>()) : std::nullopt;
}

const Var* declared_by(const Stmt& stmt) {
  if (const auto* it = stmt.as<Declare>()) return &it->var;
  if (const auto* it = stmt.as<Allocate>()) return &it->array;
  return stmt.as<ForLoop>() ? &stmt.as<ForLoop>()->counter : nullptr;
}

}  // namespace heddle::ir

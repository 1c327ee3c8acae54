#include "generator/emit/checked_calls.h"

#include <algorithm>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Its bodies aside, but for the steps of a While.
bool calls_runtime(const Stmt& stmt) {
  const auto* loop = stmt.as<While>();
  return stmt.as<Launch>() || (loop && std::ranges::any_of(loop->next, calls_runtime)) ||
         any_expr({without_bodies(stmt)},
                  [](const Expr& it) { return has(it, Trait::TakesStream); });
}

bool allocates_scratch(const Stmt& stmt) {
  return stmt.as<Allocate>() && stmt.as<Allocate>()->memory == Memory::Scratch;
}

// Whether the test after an allocation that follows would find the statement's failure too.
bool is_tested_later(const Stmt& stmt, const Block& block) {
  if (!stmt.as<Launch>() && !allocates_scratch(stmt)) return false;
  // A question about a pointer goes to the runtime, and may erase the error.
  const auto only_counts = [](const Stmt& it) {
    return it.as<Comment>() || (it.as<Declare>() && pointers_among(used_vars({it})).empty());
  };
  const Stmt* end = &block.back() + 1;
  const Stmt* next = std::find_if_not(&stmt + 1, end, only_counts);
  return next != end && allocates_scratch(*next) && !calls_runtime(*next);
}

// `is_last` says that the launcher returns straight after the block.
Block checked(const Block& block, bool is_last) {
  const Expr has_failed = unary(UnaryOp::Not, call(bool_type, Intrinsic::IsHealthy, {}));
  const Stmt check = make(IfThenElse{has_failed, {make(Exit{ExitKind::Return})}});
  Block result;
  for (const Stmt& stmt : block) {
    const bool ends_launcher =
        is_last && &stmt == &block.back() && std::ranges::none_of(block, allocates_scratch);
    const bool calls = calls_runtime(stmt);
    const auto checked_body = [&](const Block& body) {
      Block inner = checked(body, ends_launcher && stmt.as<IfThenElse>());
      if (calls && !inner.empty()) inner.insert(inner.begin(), check);
      return inner;
    };
    if (const auto* loop = stmt.as<While>()) {
      result.push_back(
          make(While{loop->condition, checked_body(loop->body), loop->next}, stmt.location()));
    } else {
      result.push_back(map_bodies(stmt, checked_body));
    }
    if ((calls || allocates_scratch(stmt)) && !ends_launcher && !is_tested_later(stmt, block))
      result.push_back(check);
  }
  return result;
}

}  // namespace

Function with_checked_calls(Function launcher) {
  launcher.body = checked(launcher.body, true);
  return launcher;
}

}  // namespace heddle

#include "generator/gpu/plan/ration_registers.h"

#include "generator/analysis/accesses.h"
#include "ir/node_count.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

constexpr size_t most_accesses = 3;
constexpr int most_nodes = 64;

bool is_light(const Block& body) {
  return !has_long_operation(body) && node_count(body) <= most_nodes &&
         !contains_stmt<Allocate>(body) && accesses_in(body).size() <= most_accesses;
}

}  // namespace

bool has_long_operation(const Block& body) {
  bool found = contains_expr<Call>(body);
  visit_exprs(body, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    found |= it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod);
  });
  return found;
}

int resident_blocks_for(const Block& body, int threads, const Target& target) {
  return is_light(body) ? target.resident_threads / threads : 0;
}

}  // namespace heddle

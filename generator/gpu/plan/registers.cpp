#include "generator/gpu/plan/registers.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "generator/analysis/accesses.h"
#include "generator/target/thresholds/registers.h"
#include "ir/node_count.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

bool is_heavy(const Block& body) {
  constexpr auto light = std::to_array<std::string_view>(
      {"expf", "exp2f", "logf", "log2f", "sqrtf", "fabsf", "fmaxf", "fminf", "fmaf", "signbit",
       "heddle::is_finite", "heddle::shrunk", "heddle::wide_sum"});
  bool found = false;
  visit_exprs(body, [&](const Expr& expr) {
    found |= expr.type().scalar == Scalar::F64;
    found |= expr.as<Call>() && std::ranges::count(light, expr.as<Call>()->callee) == 0;
  });
  return found;
}

bool has_long_operation(const Block& body) {
  bool found = contains_expr<Call>(body);
  visit_exprs(body, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    found |= it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod);
  });
  return found;
}

int reserved_registers(const Block& body) {
  return is_heavy(body) ? thresholds::heavy_reserve : thresholds::light_reserve;
}

int resident_blocks_at(int registers, int threads, const Target& target) {
  return target.registers / registers / threads;
}

int resident_blocks_for(const Block& body, int threads, const Target& target) {
  const bool is_tiny = !has_long_operation(body) && !contains_stmt<Allocate>(body) &&
                       node_count(body) <= thresholds::tiny_body_nodes &&
                       accesses_in(body).size() <= thresholds::tiny_body_accesses;
  return is_tiny ? target.resident_threads / threads : 0;
}

}  // namespace heddle

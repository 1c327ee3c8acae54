#include "generator/gpu/plan/registers.h"

#include "generator/analysis/accesses.h"
#include "generator/target/thresholds/registers.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

namespace {

bool converts_half(const Expr& expr) {
  return expr.as<Cast>() && (expr.type().is_half() || expr.as<Cast>()->operand.type().is_half());
}

}  // namespace

bool is_heavy(const Block& body) {
  bool found = false;
  visit_exprs(body, [&](const Expr& expr) {
    found |= expr.type().scalar == Scalar::F64 || converts_half(expr);
    found |= expr.as<Call>() && !has(expr, Trait::Light);
  });
  return found;
}

bool has_long_operation(const Block& body) {
  bool found = contains_expr<Call>(body);
  visit_exprs(body, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    found |= converts_half(expr) || (it && (it->op == BinaryOp::Div || it->op == BinaryOp::Mod));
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

#include "generator/normalize/loop_tests.h"

#include <algorithm>
#include <utility>

#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

// Small enough that sums of steps, offsets and 32-bit values stay far inside index_type.
constexpr int64_t longest_step = int64_t{1} << 20;
constexpr Range small_offsets = {-(Wide{1} << 40), Wide{1} << 40};

struct Sum {
  Expr with_counter, other;
  BinaryOp op{};
};

std::optional<Sum> as_sum(const Expr& expr, const Var& counter) {
  const auto* it = expr.as<Binary>();
  if (!it || !expr.type().is_integer()) return std::nullopt;
  if (it->op == BinaryOp::Add && !uses(it->left, counter)) return Sum{it->right, it->left, it->op};
  if (it->op == BinaryOp::Add || it->op == BinaryOp::Sub) return Sum{it->left, it->right, it->op};
  return std::nullopt;
}

// Without the casts that keep the low `bytes` bytes.
Expr uncast(const Expr& expr, int bytes) {
  const auto* it = expr.as<Cast>();
  const bool keeps_bytes = it && expr.type().is_integer() && expr.type().element_bytes() >= bytes;
  return keeps_bytes ? uncast(it->operand, bytes) : expr;
}

void collect_conjuncts(const Expr& condition, std::vector<Expr>& conjuncts) {
  if (const auto* both = as_binary(condition, BinaryOp::And)) {
    collect_conjuncts(both->left, conjuncts);
    collect_conjuncts(both->right, conjuncts);
  } else if (const auto* truth = condition.as<Cast>()) {
    const Expr& value = truth->operand;
    conjuncts.push_back(binary(BinaryOp::NotEqual, value, constant(value.type(), 0)));
  } else {
    conjuncts.push_back(condition);
  }
}

std::optional<Relation> relation_of(BinaryOp op, bool left_gains) {
  if (op == BinaryOp::NotEqual) return Relation::Differs;
  if (op == (left_gains ? BinaryOp::Less : BinaryOp::Greater)) return Relation::Before;
  if (op == (left_gains ? BinaryOp::LessEqual : BinaryOp::GreaterEqual)) return Relation::Until;
  return std::nullopt;
}

struct TestReader {
  const Counter& counter;
  const Changes& changes;
  const Ranges& ranges;

  std::optional<Probe> probe(const Expr& expr) const {
    if (expr == counter.var) return Probe{expr, constant(index_type, 0)};
    const Type& type = expr.type();
    std::optional<Probe> result;
    bool may_wrap = false;
    if (const auto* it = expr.as<Cast>()) {
      const Type& from = it->operand.type();
      if (!type.is_integer() || type.element_bytes() < from.element_bytes()) return std::nullopt;
      result = probe(it->operand);
      may_wrap = !holds_all_values(type, from);
    } else if (const auto sum = as_sum(expr, counter.var)) {
      if (!changes.spare(sum->other) || !small_offsets.contains(ranges.of(sum->other))) return {};
      result = probe(sum->with_counter);
      if (!result) return std::nullopt;
      result->offset = simplify(binary(sum->op, result->offset, cast(index_type, sum->other)));
      may_wrap = !type.is_signed();
    }
    if (!result) return std::nullopt;
    if (may_wrap) result->wrap_points.push_back({range_of(type), ranges.of(result->offset)});
    result->written = expr;
    return result;
  }

  std::optional<LoopTest> test(const Expr& conjunct) const {
    const auto* it = conjunct.as<Binary>();
    if (!it || !it->left.type().is_integer()) return std::nullopt;
    const bool on_left = uses(it->left, counter.var);
    const Expr& bound = on_left ? it->right : it->left;
    const std::optional<Relation> relation = relation_of(it->op, on_left == (counter.step > 0));
    std::optional<Probe> side = probe(on_left ? it->left : it->right);
    if (!relation || !side || !changes.spare(bound)) return std::nullopt;
    return LoopTest{std::move(*side), *relation, bound};
  }
};

}  // namespace

std::optional<Counter> counter_of(const Assign& update) {
  const Type& type = update.var.type;
  if (!type.is_integer()) return std::nullopt;
  const int bytes = type.element_bytes();
  const Expr value = uncast(update.value, bytes);
  const std::optional<Sum> sum = as_sum(value, update.var);
  if (!sum || uncast(sum->with_counter, bytes) != update.var) return std::nullopt;
  const std::optional<int64_t> amount = evaluate(sum->other);
  if (!amount || *amount == 0 || *amount < -longest_step || *amount > longest_step) return {};
  const bool is_plain = value == update.value && sum->with_counter == update.var;
  return Counter{update.var, sum->op == BinaryOp::Add ? *amount : -*amount,
                 !is_plain || !type.is_signed()};
}

std::optional<std::vector<LoopTest>> tests_of(const Expr& condition, const Counter& counter,
                                              const Changes& changes, const Ranges& ranges) {
  std::vector<Expr> conjuncts;
  collect_conjuncts(condition, conjuncts);
  std::vector<LoopTest> tests;
  for (const Expr& conjunct : conjuncts) {
    std::optional<LoopTest> test = TestReader{counter, changes, ranges}.test(conjunct);
    // Bounds are evaluated all at once, where C evaluates one only if those before it hold.
    if (!test || (!tests.empty() && !is_speculable(conjunct))) return std::nullopt;
    const auto like = std::ranges::find_if(tests, [&](const LoopTest& other) {
      return other.probe.written == test->probe.written && other.relation == test->relation &&
             other.relation != Relation::Differs &&
             other.bound.type().element_bytes() >= int_type.element_bytes();
    });
    if (like == tests.end()) {
      tests.push_back(std::move(*test));
    } else {
      like->bound = (counter.step > 0 ? minimum : maximum)(like->bound, test->bound);
    }
  }
  return tests;
}

}  // namespace heddle

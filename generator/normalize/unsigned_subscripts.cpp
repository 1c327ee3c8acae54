#include "generator/normalize/unsigned_subscripts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/normalize/index_form.h"
#include "generator/normalize/invariance.h"
#include "generator/normalize/versioning.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

constexpr int64_t largest = UINT32_MAX;
constexpr int64_t largest_factor = 1 << 24;  // A larger constant is a hash's, and meant to wrap.

// A value of index_type, and limits that can be evaluated before the nest.
struct Bounded {
  Expr value, low, high;
};

using Counters = std::map<std::string, Bounded>;

bool is_arithmetic(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  return it && it->op <= BinaryOp::ShiftRight && it->op != BinaryOp::Min && it->op != BinaryOp::Max;
}

// Works on one subscript or bound, and gathers the tests that its result needs.
class Opener {
 public:
  Opener(const Counters& counters, const Changes& nest) : counters_(counters), nest_(nest) {}

  // Equal to a u32 or index_type expression, if the tests hold.
  std::optional<Bounded> exactly(const Expr& expr) {
    std::optional<Bounded> result = congruent(expr);
    if (result && expr.type() == unsigned_type) require_unsigned(*result);
    return can_hold_ ? result : std::nullopt;
  }

  const std::vector<Expr>& tests() const { return tests_; }

 private:
  void require_at_most(const Expr& small, const Expr& large) {
    const Range a = Ranges().of(small);
    const Range b = Ranges().of(large);
    can_hold_ &= a.low <= b.high;
    if (a.high > b.low) tests_.push_back(simplify(binary(BinaryOp::LessEqual, small, large)));
  }

  void require_unsigned(const Bounded& it) {
    require_at_most(index_constant(0), it.low);
    require_at_most(it.high, index_constant(largest));
  }

  std::optional<Bounded> congruent(const Expr& expr) {
    const bool is_unsigned = expr.type() == unsigned_type;
    if (const auto* var = expr.as<Var>(); var && counters_.contains(var->name)) {
      return counters_.at(var->name);
    }
    if (const auto* it = expr.as<Cast>(); it && it->operand.type().is_integer() && is_unsigned) {
      return exactly(as_index(it->operand));
    }
    if (nest_.spare(expr) && is_speculable(expr) && !(is_unsigned && is_arithmetic(expr))) {
      const Expr value = simplify(cast(index_type, expr));
      return Bounded{value, value, value};
    }
    if (const auto* it = expr.as<Cast>(); it && it->operand.type() == unsigned_type) {
      return expr.type() == index_type ? exactly(it->operand) : std::nullopt;
    }
    const auto* it = expr.as<Binary>();
    if (!it || (!is_unsigned && expr.type() != index_type)) return std::nullopt;
    std::optional<Bounded> result = of_binary(*it);
    if (!result) return std::nullopt;
    return Bounded{simplify(result->value), simplify(result->low), simplify(result->high)};
  }

  std::optional<Bounded> of_binary(const Binary& it) {
    if (it.op == BinaryOp::ShiftLeft || it.op == BinaryOp::ShiftRight) {
      const int64_t bits = evaluate(it.right).value_or(-1);
      if (bits < 0 || bits > 31 || it.left.type() != unsigned_type) return std::nullopt;
      return of_binary({it.op == BinaryOp::ShiftLeft ? BinaryOp::Mul : BinaryOp::Div, it.left,
                        constant(unsigned_type, int64_t{1} << bits)});
    }
    const std::optional<Bounded> a = congruent(it.left);
    const std::optional<Bounded> b = congruent(it.right);
    if (!a || !b) return std::nullopt;
    const Expr value = binary(it.op, a->value, b->value);
    if (it.op == BinaryOp::Add) return Bounded{value, a->low + b->low, a->high + b->high};
    if (it.op == BinaryOp::Sub) return Bounded{value, a->low - b->high, a->high - b->low};
    // The extremes of indices, which do not wrap, need no tests.
    if (it.left.type() == unsigned_type || (it.op != BinaryOp::Min && it.op != BinaryOp::Max)) {
      require_unsigned(*a);
      require_unsigned(*b);
    }
    switch (it.op) {
      case BinaryOp::Mul: return product(value, *a, *b);
      case BinaryOp::Div: return Bounded{value, index_constant(0), a->high};
      case BinaryOp::Mod: return Bounded{value, index_constant(0), b->high};
      case BinaryOp::Min:
      case BinaryOp::Max:
        return Bounded{value, binary(it.op, a->low, b->low), binary(it.op, a->high, b->high)};
      default: return std::nullopt;
    }
  }

  std::optional<Bounded> product(const Expr& value, const Bounded& a, const Bounded& b) {
    const int64_t factor = std::max(evaluate(a.value).value_or(0), evaluate(b.value).value_or(0));
    if (factor > largest_factor) return std::nullopt;
    if (factor == 0) {
      // Tested first, and in u64, since two large factors overflow index_type.
      const Type wide{Scalar::U64};
      const Expr most = cast(wide, a.high) * cast(wide, b.high);
      tests_.push_back(simplify(binary(BinaryOp::LessEqual, most, constant(wide, largest))));
    }
    return Bounded{value, a.low * b.low, a.high * b.high};
  }

  const Counters& counters_;
  const Changes& nest_;
  std::vector<Expr> tests_;
  bool can_hold_ = true;
};

// Raises the least values of counters by what a condition says of them, as in `i > 0 && a[i - 1]`.
Counters given(Counters counters, const Expr& condition, bool holds) {
  if (const auto* it = condition.as<Unary>(); it && it->op == UnaryOp::Not) {
    return given(std::move(counters), it->operand, !holds);
  }
  const auto* it = condition.as<Binary>();
  if (!it) return counters;
  if (it->op == (holds ? BinaryOp::And : BinaryOp::Or)) {
    return given(given(std::move(counters), it->left, holds), it->right, holds);
  }
  const auto* var = it->left.as<Var>();
  if (!var || !counters.contains(var->name)) return counters;
  Expr& low = counters.at(var->name).low;
  const std::optional<int64_t> limit = evaluate(it->right);
  const std::optional<int64_t> least = evaluate(low);
  if (!limit || !least || *limit < *least || *limit > largest) return counters;
  const BinaryOp op = holds || !is_comparison(it->op) ? it->op : opposite(it->op);
  if (op == BinaryOp::GreaterEqual) low = index_constant(*limit);
  if (op == BinaryOp::Greater || (op == BinaryOp::NotEqual && limit == least))
    low = index_constant(*limit + 1);
  return counters;
}

class Nest {
 public:
  explicit Nest(const Stmt& loop) : changes_({loop}, true), opened_(open(loop, {})) {}

  const Stmt& opened() const { return opened_; }
  const std::vector<Expr>& tests() const { return tests_; }

 private:
  std::optional<Bounded> bounded(const Expr& expr, const Counters& counters) {
    Opener opener(counters, changes_);
    std::optional<Bounded> result = opener.exactly(expr);
    if (!result) return std::nullopt;
    for (const Expr& test : opener.tests()) append_once(tests_, test);
    return result;
  }

  Expr open_index(const Expr& expr, const Counters& counters) {
    const auto* it = expr.as<Cast>();
    if (it && it->operand.type() == unsigned_type && !changes_.spare(expr)) {
      if (const auto result = bounded(it->operand, counters))
        return cast(expr.type(), result->value);
    }
    if (expr.type() != index_type || !expr.as<Binary>()) return open(expr, counters);
    return map_operands(expr, [&](const Expr& operand) { return open_index(operand, counters); });
  }

  Expr open(const Expr& expr, const Counters& counters) {
    if (const auto* it = expr.as<Select>()) {
      const Expr condition = open(it->condition, counters);
      const Expr if_true = open(it->if_true, given(counters, condition, true));
      return select(condition, if_true, open(it->if_false, given(counters, condition, false)));
    }
    if (const auto* it = expr.as<Binary>(); it && it->op >= BinaryOp::And) {
      const Expr left = open(it->left, counters);
      return binary(it->op, left, open(it->right, given(counters, left, it->op == BinaryOp::And)));
    }
    return map_operands(expr, [&](const Expr& operand) {
      return expr.as<Load>() ? open_index(operand, counters) : open(operand, counters);
    });
  }

  // After `if c { continue }`, c does not hold.
  Block open(const Block& block, Counters counters) {
    Block result;
    for (const Stmt& stmt : block) {
      result.push_back(open(stmt, counters));
      const auto* it = stmt.as<IfThenElse>();
      if (it && !it->then_body.empty() && it->then_body.back().as<Exit>()) {
        counters = given(std::move(counters), it->condition, false);
      }
    }
    return result;
  }

  ForLoop open_loop(ForLoop loop, Counters counters) {
    loop.begin = open_index(loop.begin, counters);
    loop.end = open_index(loop.end, counters);
    // Limits that need tests of their own are left out: the body may have no use for them.
    Opener opener(counters, changes_);
    const std::optional<Bounded> begin = opener.exactly(loop.begin);
    const std::optional<Bounded> end = opener.exactly(loop.end);
    const auto is_made = [&](const Expr& test) { return std::ranges::count(tests_, test) > 0; };
    if (begin && end && std::ranges::all_of(opener.tests(), is_made)) {
      counters[loop.counter.name] = {loop.counter, begin->low, simplify(end->high - 1)};
    }
    loop.body = open(loop.body, counters);
    return loop;
  }

  Stmt open(const Stmt& stmt, const Counters& counters) {
    if (const auto* it = stmt.as<ForLoop>()) return make(open_loop(*it, counters), stmt.location());
    if (const auto* it = stmt.as<IfThenElse>()) {
      return make(IfThenElse{open(it->condition, counters),
                             open(it->then_body, given(counters, it->condition, true)),
                             open(it->else_body, given(counters, it->condition, false)), it->role},
                  stmt.location());
    }
    if (stmt.as<Store>()) {
      Store store = *stmt.as<Store>();
      for (Expr& subscript : store.subscripts) subscript = open_index(subscript, counters);
      store.value = open(store.value, counters);
      return make(std::move(store), stmt.location());
    }
    return map_bodies(map_operands(stmt, [&](const Expr& it) { return open(it, counters); }),
                      [&](const Block& body) { return open(body, counters); });
  }

  Changes changes_;
  std::vector<Expr> tests_;
  Stmt opened_;
};

}  // namespace

Block open_unsigned_subscripts(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    if (!stmt.as<ForLoop>()) {
      result.push_back(map_usual_bodies(stmt, open_unsigned_subscripts));
      continue;
    }
    const Nest nest(stmt);
    result.push_back(nest.tests().empty()
                         ? nest.opened()
                         : versioned(all_of(nest.tests()), {nest.opened()}, {stmt}));
  }
  return result;
}

}  // namespace heddle

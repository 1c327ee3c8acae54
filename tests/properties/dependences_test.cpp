// Verdicts on random nests of two loops, against a list of every cell that each iteration touches.
#include "generator/analysis/dependences.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "ir/intrinsics.h"
#include "ir/parse.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/text.h"
#include "tests/properties/dice.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int nests = 300;

// With constant bounds and coefficients, where the verdict must be exact.
std::string affine_nest(Dice& dice) {
  const auto subscript = [&] {
    const int row = dice.between(-2, 6);
    const int column = dice.between(-1, 3);
    return fmt::format("{}L * i + {}L * j + {}L", row, column, dice.between(-4, 4));
  };
  const std::string stored = subscript();
  const std::string loaded = dice.one_in(3) ? stored : subscript();
  const char* columns = dice.pick({"0L .. 3L", "0L .. i", "i .. 4L", "1L .. 2L"});
  return fmt::format("for i in 0L .. 4L {{ for j in {} {{ a[{}] = a[{}] }} }}", columns, stored,
                     loaded);
}

// With run-time bounds and pitches, quotients and tests.
std::string general_nest(Dice& dice) {
  const auto position = [&](const char* counter) {
    if (!dice.one_in(3)) return std::string(counter);
    return fmt::format(fmt::runtime(dice.pick({"{} + 1L", "{} - 1L", "2L * {}", "n - {}", "{} + s",
                                               "({} - 1L) / 2L", "({} - 1L) % 3L", "{} % n", "0L",
                                               "min({}, 2L)", "{} * s", "i + j"})),
                       counter);
  };
  const char* pitch = dice.pick({"n", "n", "s", "s", "(n + 1L)", "3L", "m"});
  const auto subscript = [&] {
    const bool is_transposed = dice.one_in(6);
    const std::string row = position(is_transposed ? "j" : "i");
    return fmt::format("({}) * {} + ({})", row, pitch, position(is_transposed ? "i" : "j"));
  };
  const std::string stored = subscript();
  const std::string loaded = dice.one_in(3) ? stored : subscript();
  const char* columns = dice.pick({"0L .. n", "0L .. n", "1L .. n", "0L .. i", "i + 1L .. n"});
  const char* test =
      dice.pick({"true", "true", "j < i", "i != s", "j % 2L == 0L", "i > 1L || j > s"});
  return fmt::format("for i in 0L .. m {{ for j in {} {{ if {} {{ a[{}] = a[{}] }} }} }}", columns,
                     test, stored, loaded);
}

Block parsed(const std::string& nest) {
  return parse_program("func f(m: i64, n: i64, s: i64, a: *i64) {" + nest + "}").host.body;
}

// Finds whether two iterations of one loop, in one run of it, meet in a cell that one stores.
class BruteForce {
 public:
  BruteForce(const Block& nest, Var judged, Substitution sizes)
      : judged_(std::move(judged)), values_(std::move(sizes)) {
    walk(nest);
  }

  bool has_dependence = false;
  bool is_defined = true;

 private:
  int64_t value_of(const Expr& expr) {
    const auto value = evaluate(substitute(expr, values_));
    is_defined &= value.has_value();
    return value.value_or(0);
  }

  void touch(const Expr& subscript, bool stores) {
    const int64_t cell = value_of(subscript);
    has_dependence |= stored_before_.contains(cell) || (stores && touched_before_.contains(cell));
    touched_.insert(cell);
    if (stores) stored_.insert(cell);
  }

  void run(const ForLoop& loop) {
    const bool is_judged = loop.counter == judged_;
    for (int64_t at = value_of(loop.begin); at < value_of(loop.end); ++at) {
      values_[loop.counter.name] = constant(index_type, at);
      walk(loop.body);
      if (!is_judged) continue;
      touched_before_ = touched_;
      stored_before_ = stored_;
    }
    if (is_judged) touched_ = stored_ = touched_before_ = stored_before_ = {};
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      if (const auto* loop = stmt.as<ForLoop>()) run(*loop);
      if (const auto* it = stmt.as<IfThenElse>(); it && value_of(it->condition) != 0)
        walk(it->then_body);
      if (const auto* store = stmt.as<Store>()) {
        touch(store->value.as<Load>()->subscripts.front(), false);
        touch(store->subscripts.front(), true);
      }
    }
  }

  Var judged_;
  Substitution values_;
  std::set<int64_t> touched_, stored_, touched_before_, stored_before_;
};

std::optional<int64_t> evaluate_in_launcher(const Expr& condition) {
  return evaluate(rewrite_exprs(condition, [](const Expr& node) {
    const auto* it = node.as<Call>();
    if (!it || it->intrinsic != Intrinsic::Abs) return node;
    return maximum(it->arguments.front(), unary(UnaryOp::Negate, it->arguments.front()));
  }));
}

Block loops_of(const Block& nest) {
  return {nest.front(), nest.front().as<ForLoop>()->body.front()};
}

TEST(RandomNests, WithConstantsGetExactVerdicts) {
  std::map<bool, int> verdicts;
  for (int seed = 0; seed < nests; ++seed) {
    Dice dice(seed);
    const Block nest = parsed(affine_nest(dice));
    for (const Stmt& loop : loops_of(nest)) {
      const Var& counter = loop.as<ForLoop>()->counter;
      const LoopVerdict verdict = judge_loop(nest, loop);
      const bool is_parallel = verdict.is_parallel() && evaluate(all_of(verdict.assumptions)) == 1;
      ++verdicts[is_parallel];
      ASSERT_NE(is_parallel, BruteForce(nest, counter, {}).has_dependence)
          << "loop " << counter.name << " of " << to_text(nest);
    }
  }
  EXPECT_GT(verdicts[true], nests / 4);
  EXPECT_GT(verdicts[false], nests / 4);
}

TEST(RandomNests, HaveNoDependenceWhereTheirAssumptionsHold) {
  int proved = 0;
  int saved_by_assumptions = 0;
  for (int seed = 0; seed < nests; ++seed) {
    Dice dice(seed);
    const Block nest = parsed(general_nest(dice));
    for (const Stmt& loop : loops_of(nest)) {
      const Var& counter = loop.as<ForLoop>()->counter;
      const LoopVerdict verdict = judge_loop(nest, loop);
      for (int trial = 0; trial < 16 && verdict.is_parallel(); ++trial) {
        const Substitution sizes = {{"m", constant(index_type, dice.between(2, 5))},
                                    {"n", constant(index_type, dice.between(0, 5))},
                                    {"s", constant(index_type, dice.between(-6, 7))}};
        const BruteForce truth(nest, counter, sizes);
        if (!truth.is_defined) continue;
        const auto holds = evaluate_in_launcher(substitute(all_of(verdict.assumptions), sizes));
        ASSERT_TRUE(holds) << "the launcher cannot test " << to_text(all_of(verdict.assumptions));
        ASSERT_FALSE(holds == 1 && truth.has_dependence)
            << "loop " << counter.name << " of " << to_text(substitute(nest, sizes));
        proved += holds == 1 ? 1 : 0;
        saved_by_assumptions += truth.has_dependence ? 1 : 0;
      }
    }
  }
  EXPECT_GT(proved, nests);
  EXPECT_GT(saved_by_assumptions, nests / 10);
}

}  // namespace
}  // namespace heddle

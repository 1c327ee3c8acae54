// Random integer expressions. The interpreter, which computes in 128 bits, says what C makes of
// each.
#include <gtest/gtest.h>

#include <functional>

#include "generator/analysis/integers/polynomial.h"
#include "ir/parse.h"
#include "ir/simplify.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/properties/dice.h"
#include "tests/support/interpreter.h"

namespace heddle {
namespace {

using namespace ir;
using enum BinaryOp;

constexpr int expressions = 3000;
constexpr int arguments_for_each = 6;

const Type word_type{Scalar::U64};

std::vector<Type> arithmetic_types() { return {int_type, unsigned_type, index_type, word_type}; }

std::vector<Type> all_types() {
  return {int_type,     unsigned_type, index_type,    word_type,    bool_type,
          {Scalar::I8}, {Scalar::U8},  {Scalar::I16}, {Scalar::U16}};
}

Var variable_of(const Type& type) { return {"x_" + to_text(type), type}; }

class RandomExpressions {
 public:
  // `edges` adds the values at which types wrap.
  RandomExpressions(int seed, bool edges) : dice_(seed), edges_(edges) {}

  int64_t number() {
    if (!edges_ || !dice_.one_in(3)) return dice_.between(-3, 4);
    const uint64_t power = uint64_t{1} << dice_.pick({5U, 7U, 8U, 15U, 29U, 31U, 32U, 63U});
    return static_cast<int64_t>((dice_.one_in(2) ? power : -power) + dice_.between(-1, 1));
  }

  Expr of_any_type() { return of(dice_.pick(all_types()), 4); }

  Expr of(const Type& type, int depth) {
    if (depth == 0 || dice_.one_in(6))
      return dice_.one_in(2) ? constant(type, number()) : Expr(variable_of(type));
    if (dice_.one_in(12)) {
      const Expr condition = of(bool_type, depth - 1);
      const Expr if_true = of(type, depth - 1);
      return select(condition, if_true, of(type, depth - 1));
    }
    if (type.is_bool() && !dice_.one_in(5)) return test(depth - 1);
    if (type.element_bytes() < 4 || dice_.one_in(4))
      return cast(type, of(dice_.pick(all_types()), depth - 1));
    if (dice_.one_in(8)) {
      const UnaryOp op = dice_.pick({UnaryOp::Negate, UnaryOp::Complement});
      return unary(op, of(type, depth - 1));
    }
    return pair(dice_.pick({Add, Add, Add, Sub, Sub, Sub, Mul, Mul, Div, Mod, Min, Max, ShiftLeft,
                            ShiftRight, BitAnd, BitOr, BitXor}),
                type, depth - 1);
  }

 private:
  Expr test(int depth) {
    if (dice_.one_in(5)) return unary(UnaryOp::Not, of(bool_type, depth));
    if (dice_.one_in(3)) return pair(dice_.pick({And, Or}), bool_type, depth);
    const BinaryOp op = dice_.pick({Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual});
    return pair(op, dice_.pick(arithmetic_types()), depth);
  }

  // Equal sides and literals are what most rules look for.
  Expr pair(BinaryOp op, const Type& type, int depth) {
    const Expr left = of(type, depth);
    return binary(op, left, dice_.one_in(8) ? left : of(type, dice_.one_in(2) ? 0 : depth));
  }

  Dice dice_;
  bool edges_;
};

Program storing(const Expr& value) {
  Program program;
  program.host.name = "f";
  const Var out{"out", pointer_to(value.type().scalar)};
  for (const Type& type : all_types()) program.host.parameters.push_back({variable_of(type)});
  program.host.parameters.push_back({out});
  program.host.body = {make(Store{out, {constant(index_type, 0)}, value})};
  return program;
}

// Wherever an expression has a value, the rewritten one has the same.
void expect_values_kept(const std::function<Expr(RandomExpressions&)>& draw,
                        const std::function<Expr(const Expr&)>& rewrite, bool edges) {
  int compared = 0;
  for (int seed = 0; seed < expressions; ++seed) {
    RandomExpressions random(seed, edges);
    const Expr before = draw(random);
    const Expr after = rewrite(before);
    ASSERT_EQ(after.type(), before.type()) << to_text(before);
    verify(storing(after));
    for (int trial = 0; trial < arguments_for_each && after != before; ++trial) {
      std::vector<int64_t> arguments(all_types().size());
      for (int64_t& argument : arguments) argument = random.number();
      const auto expected = interpret(storing(before).host, arguments);
      if (!expected) continue;
      ++compared;
      ASSERT_TRUE(interpret(storing(after).host, arguments) == expected)
          << to_text(before) << " became " << to_text(after) << ", at "
          << testing::PrintToString(arguments);
    }
  }
  EXPECT_GT(compared, expressions / 2);
}

TEST(RandomExpressions, KeepTheirValuesWhenSimplified) {
  expect_values_kept(
      &RandomExpressions::of_any_type, [](const Expr& it) { return simplify(it); }, true);
}

// Subscripts are taken to be far from overflow, so their values are small here.
TEST(RandomExpressions, KeepTheirValuesAsPolynomials) {
  const auto draw = [](RandomExpressions& random) { return random.of(index_type, 3); };
  expect_values_kept(draw, [](const Expr& it) { return Polynomial(it).to_expr(); }, false);
  expect_values_kept(draw, collect_terms, false);
}

TEST(RandomExpressions, AreReadBackFromTheirText) {
  for (int seed = 0; seed < expressions; ++seed) {
    const Expr drawn = RandomExpressions(seed, true).of_any_type();
    const Program read = parse_program(to_text(storing(drawn)));
    ASSERT_TRUE(read.host.body.front().as<Store>()->value == drawn) << to_text(drawn);
  }
}

}  // namespace
}  // namespace heddle

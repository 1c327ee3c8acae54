#include "generator/analysis/integers/polynomial.h"

#include <gtest/gtest.h>

#include "ir/parse.h"
#include "ir/text.h"

namespace heddle {
namespace {

using namespace ir;

const Var i{"i", index_type};

Expr expr(const std::string& text) {
  const Program program =
      parse_program("func f(i: i64, j: i64, n: i64, u: u32, w: u32) { let value = " + text + " }");
  return program.host.body.front().as<Declare>()->value;
}

Polynomial polynomial(const std::string& text) { return Polynomial(expr(text)); }

TEST(Polynomial, EqualSumsAreEqualHoweverWritten) {
  EXPECT_EQ(polynomial("(i - 1L) * (n + 2L) + j"), polynomial("j - 2L - n + n * i + i * 2L"));
  EXPECT_NE(polynomial("i * n + j"), polynomial("j * n + i"));
}

TEST(Polynomial, UnsignedArithmeticStaysOneFactorBecauseItWraps) {
  EXPECT_NE(polynomial("i64(u + w)"), polynomial("i64(u) + i64(w)"));
}

TEST(Polynomial, NarrowingStaysOneFactor) { EXPECT_NE(polynomial("i64(i32(i))"), polynomial("i")); }

TEST(Polynomial, SlopeIsTheStepOfALinearUse) {
  EXPECT_EQ(polynomial("(i * n + j) * 3L + i").slope(i), polynomial("3L * n + 1L"));
  EXPECT_EQ(polynomial("j * n").slope(i), Polynomial(0));
}

TEST(Polynomial, OtherUsesHaveNoSlope) {
  EXPECT_FALSE(polynomial("i * i").slope(i));
  EXPECT_FALSE(polynomial("i + i / 2L").slope(i));
  EXPECT_FALSE(polynomial("i * (i % n)").slope(i));
}

TEST(CollectTerms, RewritesOnlyWhatGetsShorter) {
  EXPECT_EQ(to_text(collect_terms(expr("n - 1L - (n - 1L - i)"))), "i");
  EXPECT_EQ(to_text(collect_terms(expr("(i * n + j) * n + 1L"))), "(i * n + j) * n + 1L");
}

}  // namespace
}  // namespace heddle

#include "generator/normalize/widen_subscripts.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "tests/normalize/checked_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;

std::string function(const std::string& body) {
  return "func f(n: i32, u: u32, z: u64, x: *i32, y: *i32) {" + body + "}";
}

std::string widened(const std::string& body) {
  return checked_run({widen_subscripts}, function(body), {-1, 0, 3});
}

void expect_subscript(const std::string& before, const std::string& after) {
  EXPECT_THAT(widened("for i in 0 .. n { y[i64(" + before + ")] = 9 }"),
              HasSubstr("y[" + after + "] = 9"));
}

void expect_condition(const std::string& before, const std::string& after) {
  EXPECT_THAT(widened("for i in 0 .. n { if " + before + " { y[i64(i)] = 9 } }"),
              HasSubstr("if " + after + " {"));
}

TEST(WidenSubscripts, OpensSignedArithmetic) {
  expect_subscript("1 + -i * n - (i << 1)", "1L + -i * i64(n) - i * 2L");
  expect_subscript("min(i, n) / 2 + (i - 2) % n", "min(i, i64(n)) / 2L + (i - 2L) % i64(n)");
  expect_subscript("i + 1 == n ? 0 : i + 1", "i + 1L == i64(n) ? 0L : i + 1L");
  expect_subscript("i + 2 < n ? i + 2 : n", "min(i + 2L, i64(n))");
  expect_subscript("i >= 1 ? i : 1", "max(i, 1L)");
  expect_subscript("u64(i) < z ? u64(i) : z", "u64(i32(i)) < z ? i : i64(z)");
  expect_subscript("x[i64(i + 1)] + 1", "i64(x[i + 1L]) + 1L");
  expect_subscript("u64(i) * z - 1UL", "i * i64(z) - 1L");
}

TEST(WidenSubscripts, StopsAtWhatWraps) {
  expect_subscript("u32(i) * 2654435761U % 5U", "i64(u32(i) * 2654435761U % 5U)");
  expect_subscript("u8(i - 1) ", "i64(u8(i32(i) - 1))");
  expect_subscript("(u64(i) - z) % 5UL", "i64((u64(i32(i)) - z) % 5UL)");
  expect_subscript("i64(z * 9223372036854775807UL) % 5L", "i64(z * 9223372036854775807UL) % 5L");
}

TEST(WidenSubscripts, OpensUnsignedArithmeticThatCannotWrap) {
  EXPECT_EQ(widened("for i in 1 .. n { y[i64(u32(i) + 1U)] = x[i64(u32(i) - 1U)] }"),
            canonical(function("for i in 1L .. i64(n) { y[i + 1L] = x[i - 1L] }")));
  EXPECT_THAT(widened("for i in 0 .. n { if i != 0 { y[i64(u32(i) - 1U)] = 9 } }"),
              HasSubstr("y[i - 1L]"));
}

// With u = -1, the subscripts wrap and stay in bounds.
TEST(WidenSubscripts, KeepsTheOriginalForSizesThatWrap) {
  for (const char* subscript : {"u32(i) * u + u32(j) + 3U", "u32(i) + u32(j) - u + 4U",
                                "((u32(i) + u + 1U) << 1) + u32(j) / 2U"}) {
    EXPECT_THAT(widened(fmt::format("for i in 0 .. n {{ for j in 0 .. n {{ y[i64({})] = i }} }}",
                                    subscript)),
                testing::AllOf(testing::ContainsRegex(R"(y\[\(?i [*+])"), HasSubstr("else")));
  }
}

TEST(WidenSubscripts, ComparesCountersBare) {
  expect_condition("i < n - 1", "i < i64(n) - 1L");
  expect_condition("x[i64(i)] < n", "x[i] < n");
  expect_condition("u32(i) - u < 2U", "u32(i) - u < 2U");
  expect_condition("u64(i) < z", "u64(i32(i)) < z");
}

TEST(WidenSubscripts, SubstitutesOnlyWhatCannotChange) {
  EXPECT_EQ(
      widened("let two = 2 let slab = n * two let tiles = (n + 3) / 4 for i in 0 .. tiles {"
              "let at = i * slab / 2 let got = x[i64(at)] y[i64(at + got)] = at }"),
      canonical(function("let slab = n * 2 let tiles = (n + 3) / 4 for i in 0L .. i64(tiles) {"
                         "let at = i32(i) * slab / 2 let got = x[i * (i64(n) * 2L) / 2L]"
                         "y[i * (i64(n) * 2L) / 2L + i64(got)] = at }")));
  EXPECT_THAT(widened("let old = n; n = n + 1; y[i64(old)] = n"), HasSubstr("y[i64(old)]"));
}

TEST(WidenSubscripts, LeavesShiftsThatExtendASign) {
  expect_subscript("((n << 24) >> 24) + i", "i64(n << 24 >> 24) + i");
}

TEST(WidenSubscripts, DoesNotGrowExponentially) {
  std::string body = "for v0 in 0 .. n {";
  for (int link = 1; link <= 40; ++link) {
    body += fmt::format("let v{} = (v{} + v{}) / 2;", link, link - 1, link - 1);
  }
  EXPECT_LT(widened(body + "y[i64(v40)] = 9 }").size(), 4000);
}

TEST(WidenSubscripts, CountersAtTheTopAndInPlaceEndAlike) {
  const std::string head = "func f(n: i32, m: i32, beta: f64, C: *f64) {";
  const std::string inner =
      "while j < m { C[i64(i) * i64(m) + i64(j)] = C[i64(i * m + j)] * beta }"
      "next { j = j + 1 } } next { i = i + 1 } }";
  const std::string normal = canonical(head + "for i in 0L .. i64(n) { for j in 0L .. i64(m) {" +
                                       "C[i * i64(m) + j] = C[i * i64(m) + j] * beta } } }");
  EXPECT_EQ(checked_run(normalization(),
                        head + "let i: i32 let j: i32 i = 0 while i < n { j = 0;" + inner),
            normal);
  EXPECT_EQ(checked_run(normalization(), head + "let i = 0 while i < n { let j = 0;" + inner),
            normal);
}

}  // namespace
}  // namespace heddle

#include "generator/normalize/privatize.h"

#include <gmock/gmock.h>

#include <string>

#include "generator/normalize/widen_subscripts.h"
#include "tests/normalize/checked_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;

std::string function(const std::string& body) {
  return "func f(n: i64, m: i64, x: *i64, y: *i64) {" + body + "}";
}

void expect_becomes(const std::string& before, const std::string& after) {
  EXPECT_EQ(checked_run({privatize}, function(before)), canonical(function(after)));
}

void expect_stays(const std::string& body) { expect_becomes(body, body); }

TEST(Privatize, TemporariesMoveToWhereTheyAreUsed) {
  expect_becomes(
      "let t = 0L let s: i64 for i in 0L .. n { s = 0L for j in 0L .. m { t = x[j]; s = s + t }"
      "y[i] = s } if n > m { t = x[0L]; x[1L] = t }",
      "for i in 0L .. n { let s = 0L for j in 0L .. m { let t = x[j]; s = s + t } y[i] = s }"
      "if n > m { let t.2 = x[0L]; x[1L] = t.2 }");
  expect_becomes("let t: i64 for i in 0L .. n { if i < m { t = 1L } else { t = 2L } y[i] = t }",
                 "for i in 0L .. n { let t: i64 if i < m { t = 1L } else { t = 2L } y[i] = t }");
  expect_becomes("let t = x[0L]; t = t * t; y[0L] = t",
                 "let t = x[0L] let t.2 = t * t; y[0L] = t.2");
}

TEST(Privatize, ValuesThatFlowKeepTheirVariable) {
  expect_stays("let held = -1L for i in 0L .. n { if x[i] > 3L { held = x[i] } y[i] = held }");
  expect_stays("let last = -5L for i in 0L .. n { last = x[i]; y[i] = last } x[0L] = last");
  expect_stays("let t = 0L for i in 0L .. n { for j in i .. m { t = x[j] } y[i] = t }");
  expect_stays("let t = 0L for i in 0L .. n { y[i] = t; t = 1L if x[i] > 2L { continue } t = 2L }");
  expect_stays("let t = 0L while true { t = x[t] if t > m { break } return } y[0L] = t");
  expect_stays("let t: i64 for i in 0L .. n { if i == 0L { t = x[0L] } y[i] = t }");
}

TEST(Privatize, ParametersAreNeverAssigned) {
  expect_becomes(
      "y[0L] = n while n > 0L { n = n / 2L; x = y; x[n] = m }",
      "let n.2 = n; y[0L] = n.2 while n.2 > 0L { n.2 = n.2 / 2L let x.2 = y; x.2[n.2] = m }");
}

TEST(Privatize, ArraysThatAreFilledFirstMoveIn) {
  for (const char* body : {
           "for k in 0L .. 4L { t[k] = x[i + k] } y[i] = t[x[i] % 4L]",
           "for k in 0L .. m { t[k] = x[i + k] } for k.2 in 0L .. m { y[k.2] = t[k.2] }",
           "t[0] = i; t[2] = n; t[1] = m for k in 0L .. 3L { y[k] = t[k] }",
           "for r in 0L .. 2L { for c in 0L .. 2L { t[r * 2L + c] = i + c } } y[i] = t[x[i] % 4L]",
           ("for r in 0L .. 2L { let at = r * 2L for c in 0L .. 2L { t[at + c] = i + c } } "
            "y[i] = t[x[i] % 4L]"),
       }) {
    expect_becomes(std::string("local t: i64[4] for i in 0L .. n {") + body + "}",
                   std::string("for i in 0L .. n { local t: i64[4]") + body + "}");
  }
}

TEST(Privatize, ArraysThatCarryCellsStay) {
  for (const char* body : {
           "t[i] = x[i]; y[i] = t[0]",
           "for k in i .. 4L { t[k] = i } y[i] = t[0]",
           "for k in i .. 4L { t[k] = i } for k.2 in 0L .. 4L { y[k.2] = t[k.2] }",
           "for k in 0L .. 4L { if k >= i { t[k] = i } } y[i] = t[0]",
           "for k in 0L .. 4L { if k + i > 3L { break } t[k] = i } y[i] = t[3]",
           "for k in i .. 1L { t[0] = i } y[i] = t[0]",
           "let k = i; t[k] = i if i > 0L { k = 0L } y[i] = t[k]",
           "for r in 0L .. 2L { let at = r * 2L for c in 0L .. 1L { t[at + c] = i } } y[i] = t[1]",
           "let p = &t[0] t[i] = i; y[i] = p[0L]",
       }) {
    expect_stays(std::string("local t: i64[4] for i in 0L .. n {") + body + "}");
  }
}

TEST(Privatize, InductionsFollowTheCounters) {
  const std::string text = checked_run(
      {privatize, widen_subscripts},
      function("let k = 0 for i in 0L .. n { for j in 0L .. m {"
               "y[i64(k)] = i; k = k + 1; y[i64(k)] = j; k = k + 1 } } x[0L] = i64(k)"));
  EXPECT_THAT(text, HasSubstr("y[i * (m * 2L) + j * 2L] = i"));
  EXPECT_THAT(text, HasSubstr("y[i * (m * 2L) + j * 2L + 1L] = j"));
  EXPECT_THAT(checked_run({privatize}, function("let k = 2U for i in m .. n {"
                                                "k = k - 3U; y[i] = i64(k) } x[0L] = i64(k)")),
              HasSubstr("u32(i - m)"));
}

TEST(Privatize, AnInductionIsNoFixedAmountForAnother) {
  expect_becomes("let a = 0L let k = 0L for i in 0L .. n { y[k] = a; k = k + a; a = a + 2L }",
                 "let a = 0L let k = 0L for i in 0L .. n {"
                 "let a.2 = a + i * 2L; y[k] = a.2; k = k + a.2 }");
}

TEST(Privatize, IrregularStepsAreNoInductions) {
  for (const char* step : {"if x[i] > 2L { k = k + 1L }", "k = k + i", "k = k + x[0L]", "k = k + k",
                           "k = i - k", "k = k + 4L / n", "if i == m { continue } k = k + 1L"}) {
    expect_stays(std::string("let k = 1L for i in 0L .. n { y[k] = i;") + step + "}");
  }
}

}  // namespace
}  // namespace heddle

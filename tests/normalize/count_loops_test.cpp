#include "generator/normalize/count_loops.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <limits>
#include <string>
#include <tuple>

#include "generator/normalize/privatize.h"
#include "generator/normalize/widen_subscripts.h"
#include "tests/normalize/checked_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string function(const std::string& body) {
  return "func f(n: i32, m: i32, x: *i32, y: *i32) {" + body + "}";
}

// The later passes clear away exact casts and dead values, which makes the result readable.
std::string counted(const std::string& body) {
  checked_run({count_loops}, function(body));
  return checked_run({count_loops, privatize, widen_subscripts}, function(body));
}

TEST(CountLoops, UnitStepsKeepTheirRange) {
  EXPECT_EQ(counted("let i = m while n >= i + 2 { y[i64(i)] = i } next { i = 1 + i }"),
            canonical(function("for i in i64(m) .. i64(n) - 1L { y[i] = i32(i) }")));
  EXPECT_THAT(counted("let i = 0 while i < n && i < m { y[i64(i)] = 0 } next { i = i + 1 }"),
              HasSubstr("for i in 0L .. min(i64(n), i64(m))"));
  EXPECT_THAT(counted("let i = 0 while i64(i) < i64(n) * 2L { y[i64(i)] = 0; i = i + 1 }"),
              HasSubstr("for i in 0L .. i64(n) * 2L {\n    y[i] = 0"));
}

TEST(CountLoops, OtherStepsCountTrips) {
  EXPECT_EQ(
      counted("let i = n - 1 while i >= 0 { y[i64(i)] = 0 } next { i = i - 1 }"),
      canonical(function("counting for i_trip in 0L .. i64(n) { y[i64(n) - 1L - i_trip] = 0 }")));
  EXPECT_THAT(counted("let i = 0 while i < n { y[i64(i)] = 0 } next { i = i + 3 } x[0L] = i"),
              HasSubstr("in 0L .. (i64(n) + 2L) / 3L {\n    y[i_trip * 3L] = 0"));
}

TEST(CountLoops, KeepsAStartThatWouldChange) {
  for (const char* body : {
           "let i = y[0L] while i < 9 { y[0L] = y[0L] + i } next { i = i + 2 } x[0L] = i",
           "let i = m while i < n { m = m + i; y[i64(i)] = m } next { i = i + 1 }",
           "let i = m; m = 0 while i < n { y[i64(i)] = m } next { i = i + 1 }",
           "let i = 0 if m > 0 { i = 2 } while i < n { y[i64(i)] = 9 } next { i = i + 1 }",
           "while n < m { y[i64(n)] = 9 } next { n = n + 1 } x[0L] = n",
       }) {
    EXPECT_THAT(counted(body), Not(HasSubstr("while"))) << body;
  }
}

TEST(CountLoops, HoistsALoadedBoundOnlyPastNoStore) {
  EXPECT_THAT(counted("let s = 0 let k = x[0L] while k < x[1L] { s = s + y[i64(k)] }"
                      "next { k = k + 1 } y[0L] = s"),
              HasSubstr("for k in i64(x[0L]) .. i64(x[1L])"));
  EXPECT_THAT(counted("let i = 0 while i < x[0L] { y[i64(i)] = 0 } next { i = i + 1 }"),
              HasSubstr("while"));
  EXPECT_THAT(counted("local a: i32[1] a[0] = 5 let p = &a[0] let i = 0 "
                      "while i < p[0L] { a[0] = 2 } next { i = i + 1 } y[0L] = i"),
              HasSubstr("while"));
}

TEST(CountLoops, LeavesWhatCannotBeCounted) {
  for (const char* loop : {
           "while i < n { if x[i64(i)] == 0 { i = i + 2 } } next { i = i + 1 }",
           "while i < n { n = n - x[i64(i)] } next { i = i + 1 }",
           "while i < n { if x[i64(i)] == 0 { break } } next { i = i + 1 }",
           "while i < n { while true { return } } next { i = i + 1 }",
           "while i < n {} next { i = i + x[i64(i)] }",
           "while i < n || i < m {} next { i = i + 1 }",
           "while i < n && i < 8 / n {} next { i = i + 1 }",
           "while i < n && i < x[i64(n) * 9L] {} next { i = i + 1 }",
           "while i != m && i < n {} next { i = i + 1 }",
           "while i != n {} next { i = i + 2 }",
           "while i32(i8(i)) < n {} next { i = i + 1 }",
           "while u32(i) < u32(n) {} next { i = i - 1 }",
           "while i < n { if m > 9 { continue } i = i + 1 }",
       }) {
    const std::string text = function(fmt::format("let i = 0 {} y[0L] = i", loop));
    EXPECT_EQ(run_pass(count_loops, text).text, canonical(text));
  }
}

TEST(CountLoops, CountsStepsThatAreKnownAtRunTime) {
  for (const char* loop : {"let i = 1 while i < n { y[i64(i)] = 7 } next { i = i + m }",
                           "let i = -3 while n >= i { y[i64(i)] = 7; i = m + i }",
                           "let i = n while i >= 0 { y[i64(i)] = 7 } next { i = i - m }",
                           "let i = n while i > -4 { y[i64(i)] = 7 } next { i = i + m }"}) {
    EXPECT_THAT(counted(std::string(loop) + " x[0L] = i"), Not(HasSubstr("while")));
  }
  // With m = -2, this one counts down and wraps.
  EXPECT_THAT(counted("let i = 2U while i < u32(n) { y[i64(i)] = 7 } next { i = i + u32(m) }"),
              testing::AllOf(HasSubstr("for i_trip"), HasSubstr("while")));
}

TEST(CountLoops, RestrictKeepsALoadedBoundTheSame) {
  const std::string text =
      "func f(x: *i32 restrict, y: *i32) {"
      "let i = 0 while i < x[0L] { y[i64(i)] = 0 } next { i = i + 1 } }";
  EXPECT_THAT(checked_run(normalization(), text), HasSubstr("for i in 0L .. i64(x[0L])"));
}

TEST(CountLoops, APromiseSurvivesEveryPass) {
  const std::string loop = "let i = 0 while promised i < n { y[i64(i)] = 0 } next { i = i + 1 }";
  EXPECT_THAT(checked_run(normalization(), function(loop)), HasSubstr("promised"));
}

TEST(CountLoops, NestsTheRestUnderAContinue) {
  EXPECT_THAT(counted("let i = 0 while i < n { if m > 1 { continue } y[i64(i)] = 0 }"
                      "next { i = i + 1; m = m + i }"),
              HasSubstr("if !(m.2 > 1) {\n      y[i] = 0\n    }"));
  const std::string deep =
      "let i = 0 while i < n { if m > 0 { if x[i64(i)] > 2 { continue } x[0L] = 1 } y[i64(i)] = m "
      "}";
  EXPECT_THAT(counted(deep + "next { i = i + 1 }"), AllOf(HasSubstr("for"), HasSubstr("continue")));
  EXPECT_THAT(counted(deep + "next { i = i + 1; m = m + 1 }"), HasSubstr("while"));
}

TEST(CountLoops, CountsATestWithSideEffects) {
  EXPECT_THAT(counted("while true { let old = n; n = old - 1; if !(old > 0) { break }"
                      "y[i64(n)] = old } x[0L] = n"),
              HasSubstr("for n_trip in 0L .. i64(n)"));
}

TEST(CountLoops, OuterRangesProveInnerLoops) {
  EXPECT_THAT(checked_run(normalization(), R"(func f(n: u64, y: *i32) {
    let i = 0UL
    while i < n {
      let j = i + 1UL
      while j < n { y[i64(i * n + j)] = 0 } next { j = j + 1UL }
    } next { i = i + 1UL } })"),
              HasSubstr("for j in i + 1L .. i64(n) {\n      y[i * i64(n) + j] = 0"));
}

// The counter's type, and the type in which it is compared.
using Types = std::tuple<std::string, std::string>;
class EveryHeader : public testing::TestWithParam<Types> {};

TEST_P(EveryHeader, RunsTheSameTripsAtTheEndsOfItsTypes) {
  const auto& [counter, compared] = GetParam();
  const int bits = std::stoi(counter.substr(1));
  const std::string sum = bits < 32 ? "i32" : counter;
  const int64_t top = std::numeric_limits<int64_t>::max() >> (64 - bits);
  const std::vector<int64_t> values = {0, 1, 2, 5, -1, -3, top, top - 2, -top - 1, -top + 1};
  const auto as = [](const std::string& to, const std::string& from, const std::string& value) {
    return to == from ? value : fmt::format("{}({})", to, value);
  };
  int counted_loops = 0;
  for (const char* relation : {"<", "<=", ">", ">=", "!="}) {
    for (const char* step : {"+ {}(1)", "+ {}(2)", "+ {}(3)", "- {}(1)", "- {}(3)"}) {
      if (relation[0] == (step[0] == '+' ? '>' : '<')) continue;
      for (const std::string& start : {std::string("b"), counter + "(1)"}) {
        for (const char* test :
             {"{0} {1} n", "{0} + {2}(1) {1} n", "{0} {1} n && {0} {1} {2}(4)"}) {
          const std::string text = fmt::format(
              "func f(b: {}, n: {}, y: *u32) {{ let i = {} while {} {{ y[0L] = y[0L] * 3U + u32(i) "
              "}} next {{ i = {} }} y[1L] = u32(i) }}",
              counter, compared, start,
              fmt::format(fmt::runtime(test), as(compared, counter, "i"), relation, compared),
              as(counter, sum, as(sum, counter, "i") + fmt::format(fmt::runtime(step), sum)));
          if (run_pass(count_loops, text).text.find("while") != std::string::npos) continue;
          ++counted_loops;
          checked_run({count_loops, privatize, widen_subscripts}, text, values);
        }
      }
    }
  }
  EXPECT_GT(counted_loops, 0);
}

INSTANTIATE_TEST_SUITE_P(
    CountLoops, EveryHeader,
    testing::Values(Types{"i32", "i32"}, Types{"u32", "u32"}, Types{"i64", "i64"},
                    Types{"u64", "u64"}, Types{"i32", "u32"}, Types{"i32", "i64"},
                    Types{"i32", "u64"}, Types{"u32", "u64"}, Types{"i64", "u64"},
                    Types{"u8", "i32"}, Types{"i8", "i32"}),
    [](const auto& test) { return std::get<0>(test.param) + "_as_" + std::get<1>(test.param); });

}  // namespace
}  // namespace heddle

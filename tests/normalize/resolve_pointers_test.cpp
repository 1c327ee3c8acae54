#include "generator/normalize/resolve_pointers.h"

#include <gmock/gmock.h>

#include <string>

#include "tests/normalize/checked_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string function(const std::string& body) {
  return "func f(n: i64, a: *i64, b: *i64) {" + body + "}";
}

std::string resolved(const std::string& body) {
  std::string text = checked_run({resolve_pointers}, function(body));
  EXPECT_THAT(text, Not(HasSubstr("&")));
  return text;
}

TEST(ResolvePointers, RowsBecomeOffsets) {
  EXPECT_EQ(resolved("let row = &a[n * 2L] let cell = &row[1L] cell[n] = row[0L]"),
            canonical(function("let row_offset = n * 2L let cell_offset = row_offset + 1L "
                               "a[cell_offset + n] = a[row_offset]")));
}

TEST(ResolvePointers, AReusedVariableNamesEachArrayInTurn) {
  EXPECT_EQ(resolved("let p = null(*i64) p = a; p[0L] = n; p = b; p[0L] = n"),
            canonical(function("a[0L] = n; b[0L] = n")));
}

TEST(ResolvePointers, SwappedPointersStayWithoutOffsets) {
  EXPECT_EQ(resolved("for t in 0L .. n { b[t] = a[t] + 1L let spare = a; a = b; b = spare }"),
            canonical(function("let a.2 = a let b.2 = b for t in 0L .. n {"
                               "b.2[t] = a.2[t] + 1L let spare = a.2; a.2 = b.2; b.2 = spare }")));
}

TEST(ResolvePointers, AChosenPointerHoldsOnlyParameters) {
  EXPECT_EQ(resolved("let p = n > 0L ? &a[2L] : b; p[1L] = 9L"),
            canonical(function("let p_offset = n > 0L ? 2L : 0L let p = n > 0L ? a : b "
                               "p[p_offset + 1L] = 9L")));
  resolved(
      "let p = a while n > 0L { p[0L] = p[0L] + 1L }"
      "next { p = p[0L] > 3L ? &b[p[1L]] : &a[p[2L]]; n = n - 1L }");
}

TEST(ResolvePointers, NullTestsKeepTheirMeaning) {
  EXPECT_THAT(resolved("let p = n > 0L ? &a[n] : null(*i64) if p != null(*i64) { p[0L] = 9L }"),
              HasSubstr("let p = n > 0L ? a : null(*i64)\n  if bool(p) {\n    a[p_offset] = 9L"));
  EXPECT_THAT(resolved("let p = &a[n] if null(*i64) == p { b[0L] = 9L }"), HasSubstr("!bool(a)"));
}

TEST(ResolvePointers, LocalArraysAreNamedToo) {
  EXPECT_THAT(resolved("local t: i64[2, 3] let p = &t[1, 0] p[n] = 9L; a[0L] = t[1, 1]"),
              HasSubstr("t[(p_offset + n) / 3L, (p_offset + n) % 3L] = 9L"));
}

TEST(ResolvePointers, AWalkBecomesACountedLoop) {
  const std::string walk = function(
      "let end = &a[n] while a != end { let to = b; b = &b[1L]; to[0L] = a[0L] } next { a = &a[1L] "
      "}");
  EXPECT_EQ(checked_run(normalization(), walk),
            canonical(function("for a_offset in 0L .. n { b[a_offset] = a[a_offset] }")));
}

TEST(ResolvePointers, RefusesWhatHasNoOffsetForm) {
  for (const char* body : {
           "local t: i64[2]\n let p = n > 0L ? &t[0] : a; p[0L] = 1L",
           "let p = &a[n]\n if p < b { p[0L] = 1L }",
           "\n eval heddle::prefetch(&a[n])",
       }) {
    const PassResult result = run_pass(resolve_pointers, function(body));
    ASSERT_TRUE(result.diagnostics.has_errors()) << body;
    EXPECT_EQ(result.diagnostics.all()[0].location.line, 2) << body;
  }
}

}  // namespace
}  // namespace heddle

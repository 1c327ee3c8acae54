#include "generator/normalize/restore/restore_loops.h"

#include <gmock/gmock.h>

#include <string>

#include "generator/normalize/privatize.h"
#include "tests/normalize/checked_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string restored(const std::string& body) {
  return checked_run({privatize, restore_loops},
                     "func f(n: i64, m: i64, x: *i64, y: *i64) {" + body + "}", {0, 1, 4, 5});
}

TEST(RestoreLoops, JoinsTilesAndTheirPoints) {
  const std::string text = restored(
      "for t in 0L .. (n + 3L) / 4L { for i in t * 4L .. min(t * 4L + 4L, n) { y[i] = x[i] } }");
  EXPECT_THAT(text, HasSubstr("for i in 0L .. n"));
  EXPECT_THAT(text, Not(HasSubstr("for t")));
}

TEST(RestoreLoops, RollsUpUpdatesOfOneVariable) {
  const std::string text = restored(R"(let s = m
      for t in 0L .. n / 2L { s = s * 3L + x[t * 2L]; y[t * 2L] = s
                              s = s * 3L + x[t * 2L + 1L]; y[t * 2L + 1L] = s }
      for i in max(n / 2L, 0L) * 2L .. n { s = s * 3L + x[i]; y[i] = s } x[0L] = s)");
  EXPECT_THAT(text, HasSubstr("in 0L .. n {"));
  EXPECT_THAT(text, Not(HasSubstr("2L")));
}

TEST(RestoreLoops, LeavesAnUpdateWhoseValueIsUsedAfterTheNext) {
  EXPECT_THAT(restored(R"(let s = m
      for t in 0L .. n / 2L { let s.2 = s + x[t * 2L]; y[t * 2L] = s
                              s = s.2 + x[t * 2L + 1L]; y[t * 2L + 1L] = s.2 } x[0L] = s)"),
              HasSubstr("t * 2L + 1L"));
}

TEST(RestoreLoops, KeepsEachTermOfASumWholeAndLetsTheSumWrap) {
  EXPECT_THAT(restored(R"(let s = m
      for t in 0L .. n { s = s + ((x[t * 2L] - y[t * 2L]) + (x[t * 2L + 1L] - y[t * 2L + 1L])) }
      x[0L] = s)"),
              HasSubstr("s = i64(u64(s) + u64(x[t.2] - y[t.2]))"));
}

TEST(RestoreLoops, LeavesASumWhoseCopiesShareADifference) {
  EXPECT_THAT(restored(R"(let s = m
      for t in 0L .. n { s = s + (x[t * 2L] - (y[t * 2L] - x[t * 2L + 1L]) - y[t * 2L + 1L]) }
      x[0L] = s)"),
              HasSubstr("t * 2L + 1L"));
}

TEST(RestoreLoops, ComparesACellWithTheCounterAsWritten) {
  EXPECT_THAT(restored(R"(for t in 0L .. n { y[t * 2L] = i64(x[t * 2L] < t * 2L)
                                             y[t * 2L + 1L] = i64(x[t * 2L + 1L] < t * 2L + 1L) })"),
              HasSubstr("y[t.2] = i64(x[t.2] < t.2)"));
}

}  // namespace
}  // namespace heddle

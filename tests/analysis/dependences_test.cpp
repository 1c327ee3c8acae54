#include "generator/analysis/dependences.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "generator/analysis/integers/integer_system.h"
#include "ir/parse.h"
#include "ir/rewrite.h"
#include "ir/text.h"

namespace heddle {
namespace {

using namespace ir;
using testing::HasSubstr;
using testing::StartsWith;

LoopVerdict judge(const std::string& counter, const std::string& body) {
  const Program program =
      parse_program("func f(m: i64, n: i64, s: i64, a: *i64, b: *const i64) {" + body + "}");
  LoopVerdict verdict{{{{}, "no such loop"}}};
  visit_stmts(program.host.body, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (loop && loop->counter.name == counter) verdict = judge_loop(program.host.body, stmt);
  });
  return verdict;
}

// "serial", "parallel", or the conditions under which the loop is parallel.
std::string verdict_on(const std::string& counter, const std::string& body) {
  const LoopVerdict verdict = judge(counter, body);
  if (!verdict.is_parallel()) return "serial";
  return verdict.assumptions.empty() ? "parallel" : to_text(all_of(verdict.assumptions));
}

std::string in_line(const std::string& body) {
  return verdict_on("i", "for i in 0L .. n {" + body + "}");
}

std::string in_plane(const std::string& counter, const std::string& body) {
  return verdict_on(counter, "for i in 1L .. m { for j in 0L .. n {" + body + "} }");
}

// Stores to a[i * stride + k], for each k below `count`.
std::string fields(int stride, int count, const std::string& more = "") {
  std::string body = more;
  for (int k = 0; k < count; ++k)
    body += " a[i * " + std::to_string(stride) + "L + " + std::to_string(k) + "L] = 1L";
  return in_line(body);
}

TEST(ManyAccesses, AreJudgedAsExactlyAsFew) {
  EXPECT_EQ(fields(12, 12), "parallel");
  EXPECT_EQ(fields(11, 12), "serial");
  EXPECT_EQ(fields(-11, 12), "serial");
  EXPECT_EQ(fields(12, 11, "a[i * 12L - 1L] = 1L"), "parallel");
  EXPECT_EQ(fields(12, 11, "a[i * 12L - 2L] = 1L"), "serial");
  EXPECT_EQ(fields(12, 11, "a[i * 12L + 23L] = 1L"), "parallel");
  EXPECT_EQ(fields(12, 12, "a[b[i]] = 1L"), "serial");
  EXPECT_EQ(fields(11, 12, "if i == 0L { a[i * 11L] = 1L }"), "serial");
}

TEST(Isl, IsTheLinkedCopyAndNotLlvms) {
  EXPECT_THAT(linked_isl_version(), StartsWith("isl-"));
  EXPECT_THAT(linked_isl_version(), HasSubstr("-GMP"));
}

TEST(Dependences, OfEveryKindKeepTheOrder) {
  EXPECT_EQ(in_line("a[i] = a[i] + b[i - 1L]"), "parallel");
  EXPECT_EQ(in_line("a[i] = a[i - 1L]"), "serial");
  EXPECT_EQ(in_line("a[i] = a[i + 1L]"), "serial");
  EXPECT_EQ(in_line("a[2L * i] = 0L a[2L * i + 2L] = 1L"), "serial");
  EXPECT_EQ(in_line("a[0L] = i"), "serial");
  EXPECT_EQ(in_line("a[i] = a[i - s]"), "serial");
}

TEST(Dependences, SeeThatCellsNeverMeet) {
  EXPECT_EQ(in_line("a[2L * i] = a[2L * i + 3L]"), "parallel");
  EXPECT_EQ(in_line("a[i] = a[n + i]"), "parallel");
  EXPECT_EQ(in_line("if i == s { a[0L] = 1L }"), "parallel");
  EXPECT_EQ(in_line("a[2L * i / 2L] = 0L"), "parallel");
}

TEST(Dependences, DivisionTruncatesTowardsZero) {
  // Rounding down would keep -1 / 2 and 1 / 2 apart.
  EXPECT_EQ(in_line("a[(2L * i - 1L) / 2L] = i"), "serial");
}

TEST(Dependences, DataInASubscriptMayBeAnything) {
  EXPECT_EQ(in_line("a[b[i]] = i"), "serial");
  EXPECT_EQ(in_line("let k = b[i] a[i + k] = i"), "serial");
  EXPECT_EQ(in_line("a[i] = b[b[i]]"), "parallel");
}

TEST(Dependences, ScalarsAndExitsKeepTheOrder) {
  EXPECT_EQ(verdict_on("i", "let t = 0L for i in 0L .. n { t = t + b[i] a[i] = t }"), "serial");
  EXPECT_EQ(verdict_on("i", "local t: i64[2] for i in 0L .. n { t[0] = i a[i] = t[1] }"), "serial");
  EXPECT_EQ(in_line("if b[i] == 0L { break } a[i] = 1L"), "serial");
}

TEST(Dependences, FlatSubscriptsSplitIntoDimensions) {
  EXPECT_EQ(in_plane("i", "a[i * n + j] = 0L"), "parallel");
  EXPECT_EQ(in_plane("i", "a[i * (n + 2L) + j + 1L] = 0L"), "parallel");
  EXPECT_EQ(in_plane("i", "a[i * n + j] = a[i * n + n - 1L]"), "parallel");
  EXPECT_EQ(in_plane("i", "a[i * n + j] = a[(i - 1L) * n + j]"), "serial");
  EXPECT_EQ(in_plane("j", "a[i * n + j] = a[(i - 1L) * n + j]"), "parallel");
}

TEST(Dependences, APitchBecomesAnAssumption) {
  EXPECT_EQ(in_plane("i", "a[i * s + j] = 0L"), "heddle::abs(s)->i64 >= n");
  EXPECT_EQ(in_plane("i", "a[i * 100L + j] = 0L"), "100L >= n");
  EXPECT_EQ(in_line("a[i * s] = 0L"), "heddle::abs(s)->i64 > 0L");
}

TEST(Dependences, ARowsLengthIsTheFinestStrideWhicheverLoopIsOutside) {
  // Heads of s cells lie side by side in rows of n.
  EXPECT_EQ(verdict_on("h", R"(for h in 0L .. m { for i in 0L .. 9L { for j in 0L .. s {
      a[i * n + h * s + j] = 0L } } })"),
            "heddle::abs(n)->i64 >= m * s");
}

TEST(Dependences, RowsThatRunIntoTheNextAreSerial) {
  EXPECT_EQ(in_plane("i", "a[i * n + j] = a[i * n + j + 1L]"), "serial");
  EXPECT_EQ(in_plane("i", "a[i + j] = 0L"), "serial");
}

TEST(Dependences, NameBothAccesses) {
  const LoopVerdict verdict = judge("i", "for i in 1L .. n {\n let t = a[i - 1L]\n a[i] = t }");
  ASSERT_EQ(verdict.obstacles.size(), 2);
  EXPECT_THAT(verdict.obstacles[0].message, HasSubstr("write a cell of 'a'"));
  EXPECT_EQ(verdict.obstacles[0].location.line, 3);
  EXPECT_THAT(verdict.obstacles[1].message, HasSubstr("read"));
  EXPECT_EQ(verdict.obstacles[1].location.line, 2);
}

}  // namespace
}  // namespace heddle

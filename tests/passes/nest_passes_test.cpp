// The passes that reshape a kernel's loops before it is lowered.
#include "generator/lower/map_threads.h"
#include "generator/schedule/find_dots.h"
#include "generator/schedule/merge_loops.h"
#include "generator/schedule/promote_accumulators.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

void expect_rewrite(PassFunction pass, const std::string& before, const std::string& after) {
  EXPECT_EQ(run_pass(pass, in_kernel(before)).text, canonical(in_kernel(after)));
}

void expect_unchanged(PassFunction pass, const std::string& body) {
  expect_rewrite(pass, body, body);
}

std::string in_plane(const std::string& body) {
  return "parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }";
}

TEST(PromoteAccumulators, KeepsTheCellInAVariable) {
  expect_rewrite(
      promote_accumulators,
      "parallel for i in 0L .. n { c[i] = c[i] * 2.0f for p in 0L .. k { c[i] = c[i] + a[p] } }",
      R"(parallel for i in 0L .. n { let c_value = c[i] * 2.0f
                      for p in 0L .. k { c_value = c_value + a[p] } c[i] = c_value })");
}

TEST(PromoteAccumulators, TouchesNothingIfTheLoopNeverRuns) {
  const std::string text =
      run_pass(promote_accumulators,
               in_kernel("parallel for i in 0L .. n { for p in 0L .. k { c[i] = c[i] + a[p] } }"))
          .text;
  EXPECT_LT(text.find("if k > 0L"), text.find("kernel \"kernel\""));
}

TEST(PromoteAccumulators, LeavesACellThatMayNotBeWrittenOrIsNotAlone) {
  expect_unchanged(
      promote_accumulators,
      "parallel for i in 0L .. n { for p in 0L .. k { if a[p] > 0.0f { c[i] = a[p] } } }");
  expect_unchanged(promote_accumulators,
                   "parallel for i in 0L .. n { for p in 0L .. i { c[i] = c[i] + a[p] } }");
  expect_unchanged(promote_accumulators,
                   "parallel for i in 0L .. n { for p in 0L .. k { c[i * k] = c[i * k + p] } }");
}

TEST(MapThreads, PutsTheContiguousLoopInnermost) {
  expect_rewrite(
      map_threads, in_plane("c[j * m + i] = a[i * n + j]"),
      "parallel for j in 0L .. n { parallel for i in 0L .. m { c[j * m + i] = a[i * n + j] } }");
}

TEST(MapThreads, LeavesALoopThatBoundsAnother) {
  expect_unchanged(
      map_threads,
      "parallel for i in 0L .. m { parallel for j in 0L .. i { c[j * m + i] = 0.0f } }");
}

TEST(MapThreads, TurnsABackwardLoopRound) {
  expect_rewrite(map_threads, "parallel for i in 0L .. n { c[n - 1L - i] = 0.0f }",
                 "parallel for i in 0L .. n { c[i] = 0.0f }");
}

TEST(MapThreads, KeepsAVeryShortLoopInTheThread) {
  expect_rewrite(
      map_threads,
      "parallel for i in 0L .. m { parallel for j in 0L .. 3L { c[i * 3L + j] = a[j] } }",
      "parallel for i in 0L .. m { unrolled for j in 0L .. 3L { c[i * 3L + j] = a[j] } }");
}

TEST(MergeLoops, MergesRowsThatRunOn) {
  expect_rewrite(merge_loops, in_plane("c[i * n + j] = a[i * n + j]"),
                 "parallel for j in 0L .. m * n { c[j] = a[j] }");
}

TEST(MergeLoops, LeavesPitchesBroadcastsAndCountersInUse) {
  expect_unchanged(merge_loops, in_plane("c[i * s + j] = 0.0f"));
  expect_unchanged(merge_loops, in_plane("c[i * n + j] = a[j]"));
  expect_unchanged(merge_loops, in_plane("c[i * n + j] = f32(i)"));
}

PassResult find_in(const std::string& update) {
  return run_pass(find_dots, in_kernel(in_plane("let sum = 0.0f for p in 0L .. k {" + update +
                                                "} c[i * n + j] = sum")));
}

TEST(FindDots, TakesAnyUpdateOfOperandsThatEachIgnoreALoop) {
  const std::string text = find_in("let x = a[p * m + i] sum = fminf(sum, x + b[j * k + p])").text;
  EXPECT_THAT(text, HasSubstr("dot sum for p in 0L .. k"));
  EXPECT_THAT(text, HasSubstr("rows a.2 = a[p * m + i]"));
  EXPECT_THAT(text, HasSubstr("columns b.2 = b[j * k + p]"));
}

TEST(FindDots, SaysWhyItDeclines) {
  const auto why = [](const std::string& update) {
    const PassResult result = find_in(update);
    EXPECT_THAT(result.text, Not(HasSubstr("dot sum")));
    return messages_of(result);
  };
  EXPECT_THAT(why("sum = sum + a[i + j + p] * b[j]"), HasSubstr("no two parallel loops"));
  EXPECT_THAT(why("sum = sum + a[i] * b[j] * f32(p)"), HasSubstr("no two parallel loops"));
  EXPECT_THAT(why("sum = sum + a[i] * (p < s ? b[j + p] : 0.0f)"), HasSubstr("under a condition"));
  EXPECT_THAT(why("sum = sum + a[i] * b[j + ids[p]]"), HasSubstr("does not step evenly"));
  EXPECT_THAT(why("sum = sum + a[i] * c[m * n + j]"), HasSubstr("also written"));
}

}  // namespace
}  // namespace heddle

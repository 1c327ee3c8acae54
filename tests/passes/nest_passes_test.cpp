// The passes that reshape a kernel's loops before it is lowered.
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "generator/parallelize/nests/promote_accumulators.h"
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

TEST(PromoteAccumulators, TouchesTheCellOnlyInThreadsWhoseLoopRuns) {
  expect_rewrite(promote_accumulators,
                 "parallel for i in 0L .. n { for p in 0L .. i { c[i] = c[i] + a[p] } }",
                 R"(parallel for i in 0L .. n { let c_value = 0L < i ? c[i] : 0.0f
                      for p in 0L .. i { c_value = c_value + a[p] } if 0L < i { c[i] = c_value } })");
}

TEST(PromoteAccumulators, LeavesACellThatMayNotBeWrittenOrIsNotAlone) {
  expect_unchanged(
      promote_accumulators,
      "parallel for i in 0L .. n { for p in 0L .. k { if a[p] > 0.0f { c[i] = a[p] } } }");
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

}  // namespace
}  // namespace heddle

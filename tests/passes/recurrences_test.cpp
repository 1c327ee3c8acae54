// Recurrences through shared tiles: which walks are staged, and when the launcher chooses them.
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/plan/plan_walks.h"
#include "generator/gpu/tile/stage_recurrences.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

using testing::ContainsRegex;

std::string staged(const std::string& walk) {
  return run_checked({plan_nests, plan_walks, stage_recurrences},
                     in_kernel("parallel for i in 0L .. m { for j in 2L .. n {" + walk + "} }"))
      .text;
}

TEST(StageRecurrences, KeepsEarlierCellsInVariables) {
  const std::string text = staged("c[i * n + j] = c[i * n + j - 2L] * a[i * n + j]");
  for (const char* label : {"few_walks", "many_walks"}) {
    EXPECT_THAT(kernel_in(text, label), ContainsRegex("c_back2[.0-9]* \\* a_tile"));
  }
  EXPECT_THAT(kernel_in(text, "kernel"), Not(HasSubstr("_tile")));
}

TEST(StageRecurrences, LeavesManyColumnsToAThreadEach) {
  const std::string text = staged("c[j * m + i] = c[(j - 1L) * m + i] * a[j * m + i]");
  EXPECT_THAT(text, HasSubstr("few_walks"));
  EXPECT_THAT(text, Not(HasSubstr("many_walks")));
  EXPECT_THAT(text, HasSubstr("m != 0L"));
}

TEST(StageRecurrences, LoadsNoEarlierCellThatTheCMaySkip) {
  const std::string text = staged("c[i * n + j] = a[j] > 0.0f ? c[i * n + j - 1L] : 1.0f");
  EXPECT_THAT(text, Not(HasSubstr("c_back")));
}

TEST(StageRecurrences, LeavesRowsOfDifferentLengths) {
  const std::string body =
      "parallel for i in 0L .. m { for j in 1L .. i { c[i * n + j] = c[i * n + j - 1L] * a[j] } }";
  EXPECT_THAT(run_passes({plan_nests, plan_walks}, in_kernel(body)).text, Not(HasSubstr("walks")));
}

}  // namespace
}  // namespace heddle

// Inner loops that walk a window: versions, tiles in registers, halos and walks.
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/gpu/plan/windows/version_windows.h"
#include "generator/gpu/tile/tile_registers.h"
#include "generator/gpu/tile/windows/stage_halos.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

// c[i][j] is the sum of `term` over the loops, which stand open.
std::string filter(const std::string& loops, const std::string& term) {
  return in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. n { let sum = 0.0f " +
                   loops + " sum = sum + " + term + std::string(count_of(loops, "{"), '}') +
                   " c[i * n + j] = sum } }");
}

const std::string square = "for p in 0L .. k { for q in 0L .. k {";
const std::string clamped = "a[min(i + p, m - 1L) * n + max(j + q - 2L, 0L)] * b[p * k + q]";

TEST(VersionWindows, GivesLikelySizesAKernelEach) {
  const Sizes sizes = {{29, 9, 3, 2, 0}, {5, 33, 2, 3, 0}, {3, 5, 6, 1, 0}};
  const std::string text =
      run_checked({version_windows}, filter(square, "a[(i * s + p) * 200L + j * s + q]"), sizes)
          .text;
  EXPECT_THAT(text, HasSubstr("if k == 3L"));
  EXPECT_THAT(kernel_in(text, "window_of_3"), HasSubstr("for p in 0L .. i64($fixed_k(3))"));
}

TEST(VersionWindows, TakesNoRowOfAMatrixForAWindow) {
  const std::string rows = filter("for q in 0L .. k {", "a[(i * n + j) * s + q]");
  EXPECT_THAT(run_pass(version_windows, rows).text, Not(HasSubstr("window_of")));
  EXPECT_THAT(run_pass(find_sweeps, rows).text, HasSubstr("root sweeps"));
}

TEST(FindSweeps, LeavesAWindowToItsThread) {
  EXPECT_THAT(messages_of(run_pass(find_sweeps, filter(square, clamped))),
              Not(HasSubstr("a team of threads shares")));
}

TEST(StageHalos, StagesTheInteriorAndLeavesTheBorderInPlace) {
  const Sizes sizes = {{45, 131, 9, 0, 0}, {3, 70, 4, 0, 0}, {9, 70, 0, 0, 0}, {2, 40, 33, 0, 0}};
  const std::string text = kernel_in(
      run_checked({plan_nests, stage_halos}, filter(square, clamped), sizes).text, "halo_tiles");
  EXPECT_THAT(text, HasSubstr("shared a_tile"));
  EXPECT_THAT(text, HasSubstr("a_tile_line["));
  EXPECT_EQ(count_of(text, "a[min("), 1);
}

TEST(StageHalos, SlidesEitherWayAndAtAStride) {
  const std::string line =
      filter("for q in 0L .. k {",
             "a[i * s + 2L * j + q] * b[q] - a[i * s + 2L * j + q + 1L] + b[j + k - q]");
  const std::string text =
      run_checked({plan_nests, stage_halos}, line, {{2, 1000, 19, 3000, 0}}).text;
  EXPECT_EQ(count_of(text, "shared a_tile"), 1);
  EXPECT_THAT(text, HasSubstr("b_tile_line["));
}

TEST(StageHalos, StagesNoCellThatATestMaySkip) {
  const std::string masked =
      filter(square, "(b[p * k + q] > 0.0f ? a[(i + p) * s + j + q] : 1.0f)");
  EXPECT_THAT(run_pass(plan_nests, masked).text, Not(HasSubstr("halo_tiles")));
}

TEST(TileRegisters, SlidesAWindowOfAnyLengthDownTheRows) {
  const Sizes sizes = {{29, 9, 11, 0, 0}, {17, 3, 0, 0, 0}};
  const std::string column = filter("for p in 0L .. k {", "a[(i + p) * n + j] * b[p]");
  EXPECT_THAT(run_checked({plan_nests, tile_registers}, column, sizes).text, HasSubstr("a_line["));
}

TEST(TileRegisters, WalksThroughThePlanesOfAWideStar) {
  const std::string star = in_kernel(R"(
      parallel for p in 0L .. k { parallel for i in 0L .. m { parallel for j in 0L .. n {
        let sum = 0.0f
        for r in 0L .. 6L {
          sum = sum + b[r] * (a[(p + r) * t + i * s + j] - a[p * t + (i + r) * s + j])
        }
        c[(p * m + i) * n + j] = sum } } })");
  const Sizes sizes = {{5, 35, 19, 40, 500}, {1, 1, 1, 3, 7}};
  EXPECT_THAT(run_checked({plan_nests, tile_registers}, star, sizes).text, HasSubstr("a_line["));
}

}  // namespace
}  // namespace heddle

// Rows of uneven length, rows that share an operand, and rows that are added to rows.
#include "generator/gpu/plan/plan_bins.h"
#include "generator/gpu/plan/sums/plan_row_groups.h"
#include "generator/gpu/plan/sums/plan_uneven_rows.h"
#include "generator/gpu/plan/teams/choose_teams.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/reduce/sums/deal_rows.h"
#include "generator/gpu/reduce/sums/jam_rows.h"
#include "generator/gpu/tile/bin_scatters.h"
#include "generator/parallelize/form_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string in_rows(const std::string& sum) {
  return in_function("for i in 0L .. m { let sum = 0.0f " + sum + " c[i] = sum }");
}

std::string dealt(const std::string& sum) {
  // The second sizes have rows that are too long for a warp.
  return run_checked({form_kernels, find_sweeps, plan_uneven_rows, deal_rows}, in_rows(sum),
                     {{70, 9}, {6, 2000}})
      .text;
}

std::string jammed(const std::string& sum) {
  return run_checked({form_kernels, plan_row_groups, jam_rows}, in_rows(sum), {{5, 3}, {2115, 70}})
      .text;
}

TEST(UnevenRows, GetLanesByTheirLengthOrElseABlock) {
  const std::string text = dealt("for j in ids[i] .. ids[i + 1L] * n { sum = sum + a[j] }");
  EXPECT_THAT(kernel_in(text, "kernel"), HasSubstr("heddle::first_turn"));
  EXPECT_THAT(kernel_in(text, "long_rows"), HasSubstr("heddle::across_team"));
}

TEST(UnevenRows, AreMeasuredOnlyWhereTheLoopRuns) {
  EXPECT_THAT(dealt("if b[i] > 0.0f { for j in ids[i] .. ids[i + 1L] * n { sum = sum + a[j] } }"),
              ContainsRegex("if b\\[i\\] > 0.0f \\{\n *length = "));
}

TEST(RowGroups, ShareTheLoadsOfAllPairs) {
  const std::string text = jammed("for j in 0L .. n { sum = sum + fabsf(a[i] - b[j]) }");
  EXPECT_THAT(kernel_in(text, "row_groups"), HasSubstr("sum_rows[i_local]"));
}

TEST(RowGroups, LoadBlocksOfBytesAsRuns) {
  const std::string text = jammed(R"(for j in 0L .. 8L { let part = 0.0f
      for e in 0L .. 8L { part = part + f32(bytes[i * 64L + j * 8L + e]) * a[j * 8L + e] }
      sum = sum + part * b[i + j * m] })");
  EXPECT_THAT(text, Not(HasSubstr("row_groups"))) << "a thread for each row coalesces b";
  EXPECT_THAT(jammed(R"(for j in 0L .. 8L { let part = 0.0f
      for e in 0L .. 8L { part = part + f32(bytes[i * 64L + j * 8L + e]) * a[j * 8L + e] }
      sum = sum + part * b[j] })"),
              HasSubstr("heddle::byte_as_float(bytes_run"));
}

TEST(RowGroups, LeaveRowsOfWideCellsAlone) {
  EXPECT_THAT(jammed("for j in 0L .. n { sum = sum + a[i * n + j] * b[j] }"),
              Not(HasSubstr("row_groups")));
}

TEST(WideAtomics, AddRowsToRows) {
  const std::string rows = R"(for i in 0L .. m { for j in 0L .. n {
      c[ids[i] * s + j] = c[ids[i] * s + j] + a[i * n + j] } })";
  EXPECT_THAT(
      run_checked({form_kernels, find_sweeps, choose_teams, plan_bins, lower_teams, bin_scatters},
                  in_function(rows), {{3, 5, 0, 5}, {20, 131, 0, 3001}})
          .text,
      HasSubstr("heddle::atomic_add_vector"));
}

}  // namespace
}  // namespace heddle

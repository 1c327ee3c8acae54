// Rows of uneven length, rows that share an operand, and rows that are added to rows.
#include <cstdint>
#include <string>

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

std::string jammed(const std::string& sum, int64_t rows = 531) {
  return run_checked({form_kernels, plan_row_groups, jam_rows}, in_rows(sum), {{5, 3}, {rows, 70}})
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
  const std::string text = jammed("for j in 0L .. n { sum = sum + fabsf(a[i] - b[j]) }", 2115);
  EXPECT_THAT(kernel_in(text, "row_groups"), HasSubstr("sum_rows[i_local]"));
}

TEST(RowGroups, LoadBlocksOfBytesAsRuns) {
  const auto scaled_by = [](const std::string& scale) {
    return jammed(R"(for j in 0L .. 9L { let part = 0.0f
        for e in 0L .. 32L { part = part + f32(bytes[i * 288L + j * 32L + e]) * a[j * 32L + e] }
        sum = sum + part * )" +
                  scale + "}");
  };
  EXPECT_THAT(scaled_by("b[j]"), HasSubstr("heddle::byte_as_float(bytes_run"));
  // A thread for each row coalesces these.
  EXPECT_THAT(scaled_by("b[i + j * m]"), Not(HasSubstr("row_groups")));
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

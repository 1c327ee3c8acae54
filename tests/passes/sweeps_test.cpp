// Which inner loops get a team of threads, and what the team then does.
#include "generator/gpu/plan/choose_teams.h"
#include "generator/gpu/plan/find_sweeps.h"
#include "generator/gpu/plan/join_serial_kernels.h"
#include "generator/gpu/reduce/hold_rows.h"
#include "generator/gpu/reduce/stride_sweeps.h"
#include "generator/gpu/tile/bin_scatters.h"
#include "generator/gpu/tile/stage_rows.h"
#include "generator/parallelize/form_kernels.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string in_rows(const std::string& body) { return "for i in 0L .. m {" + body + "}"; }

std::string found(const std::string& code) {
  return run_passes({form_kernels, find_sweeps}, in_function(code)).text;
}

std::string lowered(const std::string& code) {
  return run_passes({form_kernels, find_sweeps, join_serial_kernels, choose_teams, stage_rows,
                     hold_rows, stride_sweeps, bin_scatters},
                    in_function(code))
      .text;
}

const std::string row_sum =
    in_rows("let sum = 0.0f for j in 0L .. n { sum = sum + a[i * n + j] } c[i] = sum");

const std::string normalise = in_rows(R"(let sum = 0.0f
    for j in 0L .. n { c[i * n + j] = expf(a[i * n + j]) sum = sum + c[i * n + j] }
    for j.2 in 0L .. n { c[i * n + j.2] = c[i * n + j.2] / sum })");

TEST(FindSweeps, GivesARowATeam) {
  EXPECT_THAT(found(row_sum), HasSubstr("team for j"));
  EXPECT_THAT(found(row_sum), HasSubstr("reduce add (sum) with (a[i * n + j])"));
}

TEST(FindSweeps, KeepsTheOrderOfStrictFloats) {
  Diagnostics diagnostics;
  const PassContext strict{default_target(), diagnostics, true};
  const ir::Program formed = form_kernels(ir::parse_program(in_function(row_sum)), strict);
  EXPECT_THAT(to_text(find_sweeps(formed, strict)), Not(HasSubstr("team")));
}

TEST(FindSweeps, LeavesARecurrenceToItsThread) {
  const std::string text =
      found(in_rows("let h = 0.0f for j in 0L .. n { h = h * 0.5f + a[i * n + j] } c[i] = h"));
  EXPECT_THAT(text, Not(HasSubstr("team for")));
}

TEST(FindSweeps, CutsColumnsIntoPartsWhenTheyAreFew) {
  const std::string text =
      found(in_rows("let sum = 0.0f for j in 0L .. n { sum = sum + a[j * m + i] } c[i] = sum"));
  EXPECT_THAT(kernel_in(text, "part"), HasSubstr("let i = 0L + slot % m"));
  EXPECT_THAT(kernel_in(text, "combine"), HasSubstr("c[i] = sum"));
  EXPECT_THAT(kernel_in(text, "kernel"), Not(HasSubstr("team for")));
}

TEST(FindSweeps, GivesASparseRowATeam) {
  EXPECT_THAT(found(in_rows(R"(let sum = 0.0f let from = ids[i] let to = ids[i + 1L]
                               for j in from .. to { sum = sum + a[j] } c[i] = sum)")),
              HasSubstr("team for j"));
}

TEST(FindSweeps, KeepsTheKernelAsItWasWhereWorkingInPlaceWouldShow) {
  EXPECT_THAT(found(normalise), Not(HasSubstr("a != c")));
  EXPECT_THAT(found(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { c[i * n + j] = 1.0f sum = sum + a[i * n + j] } d[i] = sum)")),
              HasSubstr("a != c"));
}

TEST(FindSweeps, WorksALocalRowOutAgainUnlessAnotherIterationReadsIt) {
  const auto with_use = [](const std::string& use) {
    return found(in_rows(R"(local e: f32[64] let sum = 0.0f
        for j in 0L .. n { e[j] = expf(a[i * n + j]) sum = sum + e[j] }
        for j.2 in 0L .. n { c[i * n + j.2] = )" +
                         use + " / sum }"));
  };
  EXPECT_THAT(with_use("e[j.2]"), HasSubstr("c[i * n + j.2] = expf(a[i * n + j.2]) / sum"));
  EXPECT_THAT(with_use("e[n - 1L - j.2]"), Not(HasSubstr("team for")));
}

TEST(HoldRows, LoadsEachCellOnceAndStoresItsLastValue) {
  const std::string kernel = kernel_in(lowered(normalise), "kernel");
  EXPECT_EQ(count_of(kernel, "a[i * n + j]"), 1) << kernel;
  EXPECT_EQ(count_of(kernel, "c[i * n + j]"), 1) << kernel;
}

TEST(HoldRows, LeavesInMemoryWhatOnlySomeIterationsStore) {
  const std::string text = lowered(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { sum = sum + a[i * n + j] }
      for j.2 in 0L .. n { if a[i * n + j.2] > sum { c[i * n + j.2] = sum } })"));
  EXPECT_THAT(text, HasSubstr("a_held"));
  EXPECT_THAT(text, Not(HasSubstr("c_held")));
  EXPECT_THAT(text, Not(HasSubstr("c_tile")));
}

TEST(LongRows, NeverStoreWhatIsOverwritten) {
  const std::string text = lowered(normalise);
  EXPECT_THAT(kernel_in(text, "part"), Not(HasSubstr("&c[")));
  EXPECT_THAT(kernel_in(text, "apply"), HasSubstr("expf"));
  EXPECT_EQ(count_of(kernel_in(text, "longest_rows"), "heddle::store"), 1);
}

TEST(TeamCode, WaitsBeforeReadingAnotherThreadsCell) {
  const std::string text = lowered(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { c[i * n + j] = a[i * n + j] }
      for j.2 in 1L .. n { sum = sum + c[i * n + j.2 - 1L] } d[i] = sum)"));
  EXPECT_THAT(text, HasSubstr("heddle::sync_team"));
  EXPECT_THAT(lowered(row_sum), Not(HasSubstr("heddle::sync_team")));
}

TEST(JoinSerialKernels, LeavesASmallSumOneKernelAndNoScratch) {
  const std::string text =
      lowered("let sum = 1.0f for i in 0L .. n { sum = sum + a[i] } c[0L] = sum");
  const std::string small = kernel_in(text, "kernel");
  EXPECT_LT(small.find("= 1.0f"), small.find("c[0L] = sum"));
  EXPECT_THAT(small, HasSubstr("c[0L] = sum"));
  EXPECT_GT(text.find("scratch"), text.find("kernel \"kernel\""));
}

TEST(JoinSerialKernels, LeavesAStoreThatMayOverlapTheInput) {
  const std::string text = lowered("d[0L] = 0.0f for i in 0L .. n { c[0L] = c[0L] + a[i] }");
  EXPECT_THAT(kernel_in(text, "serial"), HasSubstr("d[0L] = 0.0f"));
  EXPECT_THAT(kernel_in(text, "kernel"), Not(HasSubstr("d[0L]")));
}

TEST(BinScatters, TestsTheSubscriptOnlyWhereItsRangeIsUnknown) {
  const std::string bytes =
      lowered("for i in 0L .. n { c[i64(bytes[i])] = c[i64(bytes[i])] + 1.0f }");
  EXPECT_THAT(bytes, HasSubstr("shared c_bins"));
  EXPECT_THAT(bytes, Not(HasSubstr("u64(bin")));
  EXPECT_THAT(lowered("for i in 0L .. n { c[ids[i]] = c[ids[i]] + 1.0f }"), HasSubstr("u64(bin"));
}

}  // namespace
}  // namespace heddle

// Which inner loops get a team of threads, and what the team then does.
#include "generator/gpu/plan/plan_bins.h"
#include "generator/gpu/plan/teams/choose_teams.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/gpu/plan/teams/join_serial_kernels.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/tile/bin_scatters.h"
#include "generator/gpu/tile/stage_tiles.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/reductions/store_terms.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "tests/passes/emulated_run.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string in_rows(const std::string& body) { return "for i in 0L .. m {" + body + "}"; }

std::string found(const std::string& code) {
  return run_passes({form_kernels, find_sweeps}, in_function(code)).text;
}

// Rows for a few lanes, and for several warps.
const Sizes brief_rows = {{5, 45}, {2, 2100}};

std::string lowered(const std::string& code, const Sizes& sizes = brief_rows) {
  return run_checked({form_kernels, store_terms, find_sweeps, join_serial_kernels, choose_teams,
                      plan_bins, stage_tiles, lower_teams, bin_scatters},
                     in_function(code), sizes)
      .text;
}

const std::string row_sum =
    in_rows("let sum = 0.0f for j in 0L .. n { sum = sum + a[i * n + j] } c[i] = sum");

const std::string normalise = in_rows(R"(let sum = 0.0f
    for j in 0L .. n { c[i * n + j] = fabsf(a[i * n + j]) sum = sum + c[i * n + j] }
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
      lowered(in_rows("let sum = 0.0f for j in 0L .. n { sum = sum + a[j * m + i] } c[i] = sum"));
  EXPECT_THAT(kernel_in(text, "part"), HasSubstr("slot % m"));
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

TEST(HeldRows, LoadsEachCellOnceAndStoresItsLastValue) {
  const std::string kernel = kernel_in(lowered(normalise, {{2, 9000}}), "kernel");
  // Each has a loop for whole warps, and one for the last.
  EXPECT_EQ(count_of(kernel, " a["), 2) << kernel;
  EXPECT_EQ(count_of(kernel, " c["), 2) << kernel;
}

TEST(HeldRows, LeavesInMemoryWhatOnlySomeIterationsStore) {
  const std::string text = lowered(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { sum = sum + a[i * n + j] }
      for j.2 in 0L .. n { if a[i * n + j.2] > sum { c[i * n + j.2] = sum } })"));
  EXPECT_THAT(text, HasSubstr("a_held"));
  EXPECT_THAT(text, Not(HasSubstr("c_held")));
  EXPECT_THAT(text, Not(HasSubstr("c_tile")));
}

TEST(LongRows, NeverStoreWhatIsOverwritten) {
  const std::string text = lowered(normalise, {{2, 60001}});
  EXPECT_THAT(kernel_in(text, "sum_part"), Not(HasSubstr("&c[")));
  EXPECT_THAT(kernel_in(text, "c_part"), HasSubstr("fabsf"));
  EXPECT_EQ(count_of(kernel_in(text, "longest_rows"), "heddle::store"), 1);
}

TEST(LongRows, CombinePartsInTheNextKernelUnlessTheResultIsChecked) {
  const auto centred = [](const std::string& term) {
    return lowered(in_rows("let sum = 0.0f for j in 0L .. n { sum = sum + " + term + R"( }
                            for j.2 in 0L .. n { c[i * n + j.2] = a[i * n + j.2] - sum })"),
                   {{2, 60001}});
  };
  EXPECT_THAT(centred("a[i * n + j] * a[i * n + j]"), Not(HasSubstr("_combine")));
  EXPECT_THAT(kernel_in(centred("a[i * n + j]"), "sum_combine"), HasSubstr("sum_saved["));
}

TEST(LongRows, SumExponentialsWhileTheirMaximumIsSought) {
  const auto summed = [](const std::string& power) {
    return lowered(in_rows(R"(let top = a[i * n]
        for j in 1L .. n { top = fmaxf(top, a[i * n + j]) }
        let sum = 0.0f for j.2 in 0L .. n { sum = sum + expf()" +
                           power + R"() }
        c[i] = f32(i32(logf(sum))))"),
                   {{2, 45}, {2, 40001}});
  };
  const std::string text = summed("a[i * n + j.2] - top");
  EXPECT_THAT(kernel_in(text, "kernel"), HasSubstr("a_held"));
  EXPECT_THAT(kernel_in(text, "part"), HasSubstr("scaled_sum"));
  EXPECT_THAT(summed("b[j.2] - top"), Not(HasSubstr("scaled_sum")));
}

TEST(StoreTerms, LetsRowsBeHeldThoughTheirResultsAreSummed) {
  const std::string text = lowered(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { sum = sum + a[i * n + j] }
      if b[i] > 0.0f { c[0L] = c[0L] + fabsf(sum) })"));
  EXPECT_THAT(kernel_in(text, "kernel"), HasSubstr("a_held"));
  EXPECT_THAT(kernel_in(text, "terms"), HasSubstr("c_taken["));
}

TEST(FindSweeps, SeesThatAColumnsPitchIsNotZero) {
  const std::string text = lowered(in_rows(R"(let sum = 0.0f
      for j in 0L .. n { sum = sum + a[j * m + i] }
      for j.2 in 0L .. n { c[j.2 * m + i] = a[j.2 * m + i] - sum })"));
  EXPECT_THAT(kernel_in(text, "c_apply"), HasSubstr("parallel for j"));
}

TEST(Teams, RankTheirMaximaOnlyWhereTheSignOfAZeroCanShow) {
  const auto is_ranked = [](const std::string& use) {
    const std::string code = in_rows(R"(let top = -9.0f
        for j in 0L .. n { if a[i * n + j] > top { top = a[i * n + j] } } )" +
                                     use);
    const PassResult result =
        run_passes({form_kernels, find_sweeps, choose_teams, plan_bins, stage_tiles, lower_teams},
                   in_function(code));
    return count_of(result.text, "top_rank") > 0;
  };
  for (const char* use :
       {"c[i] = expf(b[i] - top)", "let gap = top * b[i] c[i] = fabsf(-gap / 2.0f)",
        "if top > b[i] { c[i] = f32(i32(top)) }"})
    EXPECT_FALSE(is_ranked(use)) << use;
  for (const char* use :
       {"c[i] = top", "c[i] = b[i] - top", "c[i] = expf(1.0f / top)", "c[i] = copysignf(1.0f, top)",
        "let x = 0.0f let y = 0.0f for q in 0L .. 3L { y = x x = top } c[i] = y"})
    EXPECT_TRUE(is_ranked(use)) << use;
}

TEST(FindSweeps, GivesThreadsRunsOfAReductionThatTeamsCannotShare) {
  const std::string text = lowered(R"(for i in 0L .. n {
      c[0L] = c[0L] > d[i] ? c[0L] : d[i]  d[i] = 0.0f })");
  EXPECT_THAT(text, HasSubstr("parallel for i_part"));
}

TEST(Teams, WaitsBeforeReadingAnotherThreadsCell) {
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

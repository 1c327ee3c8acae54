// Loops of small steps in one kernel: where its threads wait, and when the launcher may choose it.
#include "generator/gpu/resident/keep_resident.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "tests/passes/emulated_run.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

using testing::ContainsRegex;

const std::string to_and_fro = R"(for p in 0L .. k {
    for i in 1L .. n { d[i] = c[i - 1L] + c[i + 1L] }
    for j in 1L .. n { c[j] = d[j - 1L] + d[j + 1L] } })";

PassResult kept(const std::string& body, const Target& target = default_target()) {
  return run_passes({form_kernels, promote_accumulators, keep_resident}, in_function(body), target);
}

int grid_barriers_in(const std::string& body) {
  return count_of(kernel_in(kept(body).text, "grid_steps"), "heddle::sync_grid");
}

std::string rehearsal_of(const std::string& body) {
  const std::string text = kept(body).text;
  return text.substr(0, text.find("kernel \"block_steps\""));
}

void expect_refusal(const std::string& body, const std::string& why) {
  const PassResult result = kept(body);
  EXPECT_THAT(result.text, Not(HasSubstr("root steps")));
  EXPECT_THAT(messages_of(result), HasSubstr("no resident kernel: " + why));
}

TEST(KeepResident, OffersABlockAGridAndTheLaunches) {
  const std::string text = kept(to_and_fro).text;
  EXPECT_EQ(count_of(kernel_in(text, "block_steps"), "barrier"), 2);
  EXPECT_THAT(kernel_in(text, "grid_steps"), HasSubstr("cooperative"));
  EXPECT_EQ(grid_barriers_in(to_and_fro), 2);
  EXPECT_EQ(count_of(text, "kernel \"kernel\""), 2);
}

TEST(KeepResident, HasNoGridWhereItsBarrierIsNotKnownToPay) {
  const std::string text = kept(to_and_fro, default_target(Platform::Hip)).text;
  EXPECT_THAT(text, HasSubstr("block_steps"));
  EXPECT_THAT(text, Not(HasSubstr("grid_steps")));
}

TEST(KeepResident, TestsOnceWhereAllStepsAreAlike) {
  const std::string text = rehearsal_of(to_and_fro);
  EXPECT_THAT(text, HasSubstr("let is_sound = heddle::apart("));
  EXPECT_THAT(text, Not(HasSubstr("for p")));
}

TEST(KeepResident, RehearsesSwappedBuffersOnCopies) {
  const std::string body = R"(for p in 0L .. k {
      for i in 1L .. n { d[i] = c[i - 1L] + c[i + 1L] }
      let old = c  c = d  d = old })";
  EXPECT_THAT(rehearsal_of(body), ContainsRegex("for p.*heddle::span\\(c_now.*is_sound = false"));
  EXPECT_THAT(kept(body).text, ContainsRegex("\n *c = c_now"));
}

TEST(KeepResident, WaitsOnlyBetweenNestsThatMayShareACell) {
  const auto with_rows = [](const std::string& first) {
    return "for p in 0L .. k { for j in 0L .. n { c[j] = c[j] * a[p] }"
           " for i in " +
           first +
           " .. m { for q in 0L .. n { c[i * n + q] = c[i * n + q] * 2.0f + a[p] } }"
           " for r in 0L .. m * n { d[r] = d[r] * c[m * n - 1L - r] } }";
  };
  EXPECT_EQ(grid_barriers_in(with_rows("1L")), 2);
  EXPECT_EQ(grid_barriers_in(with_rows("0L")), 3);
}

TEST(KeepResident, WorksAPivotOutInEveryThreadInsteadOfWaitingForIt) {
  const auto with_reader = [](const std::string& cell) {
    return "for p in 0L .. n { c[p] = c[p] * c[p] for i in p + 1L .. n { d[i] = d[i] / c[p] + " +
           cell + " } for j in p + 1L .. n { c[j] = c[j] - d[n + p - j] } }";
  };
  EXPECT_EQ(grid_barriers_in(with_reader("c[i]")), 2);
  EXPECT_EQ(grid_barriers_in(with_reader("c[i - 1L]")), 3);
}

TEST(KeepResident, HoldsAStepsSumInEveryThread) {
  const std::string kernel = kernel_in(kept(R"(for p in 0L .. k { let sum = 0.0f
      for i in 0L .. n { sum = sum + c[i] }
      for j in 0L .. n { c[j] = c[j] / sum } })")
                                           .text,
                                       "block_steps");
  EXPECT_THAT(kernel, HasSubstr("heddle::across_block(sum_own"));
  EXPECT_THAT(kernel, ContainsRegex("c\\[j\\] / sum[.0-9]*\n"));
}

TEST(KeepResident, CombinesAnyReductionWhoseTiesDoNotMatter) {
  const std::string steps = R"(for p in 0L .. k { let bits = 0L let product = 1.0f
      for i in 0L .. n { bits = bits ^ ids[i + p] product = product * a[i + p] }
      for j in 0L .. n { d[j] = c[j + 1L] + f32(bits) + product }
      for q in 0L .. n { c[q] = d[q] } })";
  EXPECT_THAT(run_checked({form_kernels, promote_accumulators, keep_resident}, in_function(steps),
                          {{0, 3, 6}, {0, 700, 6}})
                  .text,
              HasSubstr("heddle::across_grid(product_own"));
}

TEST(KeepResident, SharesInnerSumsInStrips) {
  EXPECT_THAT(kept(R"(for p in 0L .. k {
      for i in 0L .. n { let sum = 0.0f
        for q in 0L .. n { sum = sum + a[q * n + i] * c[q] }  d[i] = sum }
      for j in 0L .. n { c[j] = d[n - 1L - j] } })")
                  .text,
              HasSubstr("heddle::across_strip"));
}

TEST(KeepResident, LeavesWhatItCannotRehearseOrShare) {
  const std::string step = " for i in 0L .. n { c[i] = c[i] * d[0L] } d[0L] = c[0L] }";
  expect_refusal(
      "for p in 0L .. k { if f32(p) * 0.1f > 2.0f { for q in 0L .. m { d[q] = 0.0f } }" + step,
      "floats steer its steps");
  expect_refusal("for p in 0L .. k { if p == s { break }" + step, "its steps cannot be counted");
  expect_refusal("for p in 0L .. k { for q in 1L .. m { d[0L] = d[0L] * d[q] + 1.0f }" + step,
                 "a step has a long loop");
}

}  // namespace
}  // namespace heddle

// Which regrouped sums pay for a check of their range. tests/cases/wrong has their results.
#include "generator/gpu/plan/teams/choose_teams.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/reductions/postpone_huge_terms.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string row_sum(const std::string& start, const std::string& body) {
  return run_passes({form_kernels, find_sweeps, choose_teams},
                    in_function("for r in 0L .. m { let sum = " + start + " for i in 0L .. n {" +
                                body + "} c[r] = sum }"))
      .text;
}

bool is_checked(const std::string& term, const std::string& start = "0.0f") {
  const std::string text = row_sum(start, "let x = a[r * n + i] sum = sum + " + term);
  EXPECT_THAT(text, HasSubstr("team for i")) << term;
  return text.find("is_finite") != std::string::npos;
}

TEST(RangeChecks, SpareTermsOfOneSignAndSmallOnes) {
  for (const char* term : {"x * x", "fabsf(x)", "expf(x) / 2.0f", "sinf(x) * f32(bytes[i])"})
    EXPECT_FALSE(is_checked(term)) << term;
  for (const char* term : {"x", "x * b[i]", "(fabsf(x) - 1.0f)", "sinf(x) * 1e30f", "sinf(x) / x"})
    EXPECT_TRUE(is_checked(term)) << term;
  EXPECT_TRUE(is_checked("x * x", "b[r]"));
  EXPECT_TRUE(is_checked("x * x", "-1.0f"));
}

TEST(RangeChecks, RunAgainOnlyALoopThatLeavesItsTerms) {
  EXPECT_THAT(row_sum("0.0f", "sum = sum + d[r * n + i]"), HasSubstr("seldom for i"));
  const std::string draining = row_sum("0.0f", "sum = sum + d[r * n + i] d[r * n + i] = 0.0f");
  EXPECT_THAT(draining, HasSubstr("heddle::wide_sum"));
  EXPECT_THAT(draining, Not(HasSubstr("seldom")));
}

TEST(RangeChecks, SpareAScatterOfSmallTerms) {
  const auto scatter = [](const std::string& term) {
    return run_passes({form_kernels, postpone_huge_terms},
                      in_function("for i in 0L .. n { c[ids[i]] = c[ids[i]] + " + term + "}"))
        .text;
  };
  EXPECT_THAT(scatter("f32(bytes[i])"), Not(HasSubstr("huge")));
  EXPECT_THAT(scatter("a[i]"), HasSubstr("kernel \"huge_terms\""));
}

TEST(RangeChecks, KeepAScatterParallelIfItsTermsCanBeHadBeforeOrAfter) {
  const auto said = [](const std::string& body) {
    return messages_of(run_passes({form_kernels, postpone_huge_terms},
                                  in_function("for i in 0L .. n {" + body + "}")));
  };
  const std::string add = " c[ids[i]] = c[ids[i]] + ";
  const std::string fill = " for j in 0L .. m { d[i * m + j] = a[j] }";
  EXPECT_THAT(said("let old = d[i] if a[i] > 0.0f { d[i] = a[i] }" + add + "old * d[i]"),
              Not(HasSubstr("one thread")));
  EXPECT_THAT(said(fill + add + "d[i * m]"), Not(HasSubstr("one thread")));
  EXPECT_THAT(said("for j in 0L .. m { d[i] = d[i] * a[j]" + add + "d[i] }"),
              HasSubstr("one thread"));
}

}  // namespace
}  // namespace heddle

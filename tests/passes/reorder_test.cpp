// Nests with no parallel loop as written, and the orders that they are given.
#include "generator/parallelize/form_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

using testing::ContainsRegex;

const std::string wavefront = R"(for i in 1L .. m { for j in 1L .. n {
    c[i * s + j] = c[(i - 1L) * s + j] * c[i * s + j - 1L] } })";

PassResult formed(const std::string& body, const Target& target = default_target()) {
  return run_pass(form_kernels, in_function(body), target);
}

// Without the loops as written, which follow it.
std::string fast_path(const std::string& body) {
  const std::string text = formed(body).text;
  return text.substr(0, text.find("kernel \"in_order\""));
}

TEST(Reorder, SkewsAWavefrontBehindOneGuard) {
  const PassResult result = formed(wavefront);
  EXPECT_THAT(result.text, HasSubstr("for wave in"));
  EXPECT_THAT(result.text, ContainsRegex("c\\[i\\.[0-9] \\* s \\+ \\(wave - i\\.[0-9]\\)\\] ="));
  EXPECT_THAT(result.text, HasSubstr("if heddle::abs(s)"));
  EXPECT_EQ(count_of(result.text, "kernel \"in_order\""), 1);
  EXPECT_THAT(messages_of(result), HasSubstr("reordered"));
  EXPECT_THAT(messages_of(result), Not(HasSubstr("pragma")));
}

TEST(Reorder, PutsTheSkewedLoopWithTheShorterStrideInside) {
  const std::string text = fast_path(R"(for p in 0L .. k { for i in 1L .. m { for j in 1L .. 99L {
      c[i * 100L + j] = c[i * 100L + j - 1L] + c[i * 100L + j + 1L] + c[i * 100L + j - 100L] +
                        c[i * 100L + j + 100L] } } })");
  EXPECT_THAT(text, ContainsRegex("parallel for i[^\n]*\n *parallel for p"));
}

// Rows longer than the pitch would share cells, but the guard rules those out.
TEST(Reorder, SkewsAllLoopsOverRowsOfAFixedPitch) {
  const std::string text = fast_path(R"(for p in 0L .. k { for i in 1L .. n - 1L {
      for j in 1L .. n - 1L {
        c[i * 500L + j] = c[i * 500L + j - 501L] + c[i * 500L + j - 499L] + c[i * 500L + j - 1L] +
                          c[i * 500L + j + 1L] + c[i * 500L + j + 499L] + c[i * 500L + j + 501L]
      } } })");
  EXPECT_THAT(text, ContainsRegex("parallel for i[^\n]*\n *parallel for p"));
}

TEST(Reorder, SolvesATriangleByColumns) {
  const std::string text = fast_path(R"(for i in 0L .. n {
      for j in 0L .. i { c[i] = 2.0f * c[i] - a[i * n + j] * c[j] }
      c[i] = c[i] / a[i * n + i] })");
  EXPECT_THAT(text, ContainsRegex("parallel for i\\.[0-9] in wave \\+ 1L \\.\\. n"));
  EXPECT_THAT(text, HasSubstr("c[wave] = c[wave] / a[wave * n + wave]"));
  EXPECT_THAT(text, HasSubstr("heddle::apart"));
}

TEST(Reorder, SplitsAroundAPivot) {
  const std::string text = fast_path(R"(for p in 0L .. n { for i in 0L .. n { for j in 0L .. n {
      c[i * n + j] = c[i * n + j] + c[i * n + p] * c[p * n + j] } } })");
  EXPECT_EQ(count_of(text, "parallel for"),
            4 * 2 + 4);  // The quarters, and the cross between them.
}

TEST(Reorder, TakesStatementsApartWhereThatLeavesNoSteps) {
  const std::string text = fast_path(R"(for i in 0L .. m {
      for j in 0L .. n { d[i] = d[i] * a[i * n + j] + 1.0f }
      for q in 0L .. n { c[q] = c[q] * d[i] + a[i * n + q] } })");
  EXPECT_EQ(count_of(text, "kernel \""), 2);
  EXPECT_THAT(text, Not(ContainsRegex("\n {2,4}for ")));
}

TEST(Reorder, KeepsTheOrderWhereEachStepNeedsTheLast) {
  const PassResult result = formed(R"(for i in 0L .. m { for j in 0L .. n {
      c[ids[i * n + j]] = c[0L] * c[j] } })");
  EXPECT_THAT(messages_of(result), HasSubstr("runs on one thread"));
}

TEST(Reorder, LeavesShortLoopsAndTheCpuAlone) {
  EXPECT_THAT(formed(R"(for i in 1L .. m { for j in 1L .. 4L {
      c[i * 4L + j] = c[(i - 1L) * 4L + j] * c[i * 4L + j - 1L] } })")
                  .text,
              Not(HasSubstr("wave")));
  EXPECT_THAT(formed(wavefront, default_target(Platform::Cpu)).text, Not(HasSubstr("wave")));
}

}  // namespace
}  // namespace heddle

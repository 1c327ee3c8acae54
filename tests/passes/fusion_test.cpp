#include "generator/parallelize/dots/find_dots.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

PassResult form(const std::string& body) { return run_pass(form_kernels, in_function(body)); }

// With no overlap to fear, so that only the fused kernels are left.
std::string form_apart(const std::string& body,
                       const std::vector<PassFunction>& passes = {form_kernels}) {
  return run_passes(passes,
                    "func f(m: i64, n: i64, k: i64, a: *const f32, b: *const f32, c: *f32 restrict,"
                    " d: *f32 restrict, e: *f32 restrict) {" +
                        body + "}")
      .text;
}

int kernels_in(const std::string& text) { return count_of(text, "kernel \"kernel\""); }

bool fuses(const std::string& body) {
  return count_of(messages_of(form(body)), "nests are fused") > 0;
}

TEST(Fusion, ForwardsAStoredValueAndKeepsTheStore) {
  const std::string text =
      form_apart("for i in 0L .. n { c[i] = a[i] } for j in 0L .. n { d[j] = c[j] * 2.0f }");
  EXPECT_EQ(kernels_in(text), 1);
  EXPECT_THAT(text, HasSubstr("d[i] = c_value * 2.0f"));
  EXPECT_THAT(text, HasSubstr("c[i] = c_value"));
}

TEST(Fusion, DropsAStoreThatIsOverwritten) {
  const std::string text = form_apart(R"(
      for i in 0L .. m { for j in 0L .. n { c[i * n + j] = a[j] } }
      for p in 0L .. m { for q in 0L .. n { c[p * n + q] = c[p * n + q] * b[p] } })");
  EXPECT_EQ(count_of(text, "parallel for"), 2);
  EXPECT_EQ(count_of(text, "c[i * n + j]"), 1);
}

TEST(Fusion, DoesNotWriteACellThatTheLoopsMayLeaveAlone) {
  const std::string text = form_apart(R"(for i in 0L .. n { if a[i] > 0.0f { c[i] = 1.0f } }
                                         for j in 0L .. n { d[j] = c[j] })");
  EXPECT_EQ(kernels_in(text), 1);
  EXPECT_THAT(text, Not(HasSubstr("c_value")));
}

TEST(Fusion, KeepsDependencesBetweenIterations) {
  const std::string first = "for i in 0L .. n { c[i] = c[i] + a[i + 1L] } ";
  EXPECT_TRUE(fuses(first + "for j in 0L .. n { d[j] = c[j] }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. n { d[j] = c[j + 1L] }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. n { d[j] = c[j - 1L] }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. n { d[j] = c[0L] }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. n { c[n - 1L - j] = 0.0f }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. n { d[j] = c[ids[j]] }"));
  EXPECT_FALSE(fuses(first + "for j in 1L .. n { d[j] = c[j] }"));
  EXPECT_FALSE(fuses(first + "for j in 0L .. m { d[j] = c[j] }"));
  EXPECT_FALSE(fuses(first + "c[3L] = 0.0f for j in 0L .. n { d[j] = c[j] }"));
}

TEST(Fusion, LeavesAloneANestWhoseReachDependsOnData) {
  EXPECT_FALSE(fuses("for i in 0L .. n { c[i] = a[ids[i]] } for j in 0L .. n { d[j] = c[j] }"));
}

TEST(Fusion, RunsTheNestsInTurnWhereOnlyTheWholeFailsTheGuard) {
  const std::string text =
      form("for i in 0L .. n { c[i] = a[i] } for j in 0L .. n { d[j] = c[j] }").text;
  EXPECT_EQ(kernels_in(text), 3);
  EXPECT_THAT(text.substr(0, text.find("kernel \"")), Not(HasSubstr("c == d")));
  EXPECT_THAT(text, HasSubstr("c == d"));
}

TEST(Fusion, AnInputThatIsReadAfterAStoreMayNotBeThatArray) {
  const std::string text =
      form("for i in 0L .. n { c[i] = 1.0f } for j in 0L .. n { c[j] = c[j] + a[j] }").text;
  EXPECT_EQ(kernels_in(text), 3);
  EXPECT_THAT(text.substr(0, text.find("kernel \"")), Not(HasSubstr("a == c")));
}

TEST(Fusion, ZeroingJoinsTheSumsOfColumns) {
  const std::string text = form(R"(for i in 0L .. n { c[i] = 0.0f }
      for r in 0L .. m { for j in 0L .. n { c[j] = c[j] + a[r * n + j] } })")
                               .text;
  EXPECT_EQ(kernels_in(text), 1);
  EXPECT_LT(text.find("parallel for i"), text.find("for r"));
  EXPECT_THAT(text, HasSubstr("let c_value = 0.0f"));
}

TEST(Fusion, ALocalArrayBetweenTheLoopsVanishes) {
  const std::string loops = R"(local tmp: f32[64]
      for i in 0L .. n { tmp[i] = a[i] } for j in 0L .. n { c[j] = tmp[j] } )";
  EXPECT_THAT(form_apart(loops), Not(HasSubstr("tmp:")));
  EXPECT_THAT(form_apart(loops + "d[0L] = tmp[1L]"), HasSubstr("tmp[i] = tmp_value"));
  const std::string guarded = form(loops).text;
  EXPECT_LT(guarded.find("else"), guarded.find("scratch tmp"));
}

TEST(Fusion, ALocalArrayInsideARowVanishes) {
  const auto with_second_loop = [](const std::string& code) {
    return form_apart(
        "for r in 0L .. m { local tmp: f32[64] let sum = 0.0f"
        " for i in 0L .. n { tmp[i] = c[r * n + i] } for j in 0L .. n { " +
        code + " } d[r] = sum }");
  };
  EXPECT_THAT(with_second_loop("e[r * n + j] = tmp[j]"), Not(HasSubstr("tmp[")));
  EXPECT_THAT(with_second_loop("sum = sum + tmp[j]"), Not(HasSubstr("tmp[")));
  EXPECT_THAT(with_second_loop("e[r * n + j] = tmp[n - 1L - j]"), HasSubstr("tmp["));
  EXPECT_THAT(with_second_loop("c[r * n + n - 1L - j] = tmp[j]"), HasSubstr("tmp["));
}

TEST(Fusion, AReductionJoinsTheLoopThatFeedsIt) {
  const std::string text = form_apart(R"(for i in 0L .. n { c[i] = a[i] }
      let sum = 0.0f for j in 0L .. n { sum = sum + c[j] } d[0L] = sum)");
  EXPECT_EQ(kernels_in(text), 1);
  EXPECT_THAT(text, HasSubstr("with (c_value)"));
}

TEST(Fusion, AReducedCellBelongsToOneNest) {
  EXPECT_FALSE(fuses(R"(for i in 0L .. n { c[0L] = c[0L] + a[i] }
                        for j in 0L .. n { d[j] = a[j] / c[0L] })"));
  EXPECT_FALSE(fuses(R"(for i in 0L .. n { if a[i] > 0.0f { c[0L] = a[i] } }
                        for j in 0L .. n { if b[j] > 0.0f { c[0L] = b[j] } })"));
}

std::string row_pass_then_divide(const std::string& update) {
  return "for r in 0L .. m { let x = 0.0f for i in 0L .. n { x = " + update + " } d[r] = x }" +
         "for p in 0L .. m { for q in 0L .. n { c[p * n + q] = a[p * n + q] / d[p] } }";
}

TEST(Fusion, PassesOverARowShareItsLoop) {
  EXPECT_EQ(kernels_in(form_apart(row_pass_then_divide("x + a[r * n + i]"))), 1);
}

TEST(Fusion, LosesNoParallelLoop) {
  EXPECT_FALSE(fuses(row_pass_then_divide("x * 0.5f + a[r * n + i]")));
  EXPECT_FALSE(fuses(R"(for r in 0L .. m { d[r] = b[r] }
      for p in 0L .. m { for q in 0L .. n { c[p * n + q] = d[p] } })"));
}

TEST(Fusion, LosesNoCoalescing) {
  EXPECT_FALSE(fuses(R"(for i in 0L .. m { for j in 0L .. n { c[i * n + j] = a[j] } }
      for p in 0L .. m { for q in 0L .. n { d[q * m + p] = c[p * n + q] } })"));
  EXPECT_FALSE(fuses(R"(
      for i in 0L .. n { for j in 0L .. n { c[i] = c[i] + a[i * n + j] } }
      for p in 0L .. n { for q in 0L .. n { d[p] = d[p] + a[q * n + p] } })"));
}

TEST(Fusion, LosesNoDot) {
  const std::vector<PassFunction> passes = {form_kernels, promote_accumulators, find_dots};
  const std::string product = R"(for i in 0L .. m { for j in 0L .. n { let x = 0.0f
      for p in 0L .. k { x = x + a[i * k + p] * b[j * k + p] } c[i * n + j] = x } } )";
  const std::string scaled = form_apart(
      product + "for q in 0L .. m { for r in 0L .. n { c[q * n + r] = c[q * n + r] * 2.0f } }",
      passes);
  EXPECT_EQ(kernels_in(scaled), 1);
  EXPECT_EQ(count_of(scaled, "dot "), 1);
  const std::string twice = form_apart(product + R"(for q in 0L .. m { for r in 0L .. n {
      let y = 0.0f for u in 0L .. k { y = y + b[q * k + u] * a[r * k + u] } d[q * n + r] = y } })",
                                       passes);
  EXPECT_EQ(count_of(twice, "dot "), 2);
}

}  // namespace
}  // namespace heddle

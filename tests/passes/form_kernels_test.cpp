#include "generator/parallelize/form_kernels.h"

#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

PassResult form(const std::string& body) { return run_pass(form_kernels, in_function(body)); }

TEST(FormKernels, GuardsAgainstOverlapAndKeepsTheLoopBehindIt) {
  const std::string text = form("for i in 0L .. n { c[i] = a[i + 2L] }").text;
  EXPECT_THAT(text, HasSubstr("heddle::span(a, 2L, n + 2L)"));
  EXPECT_THAT(text, HasSubstr("if heddle::apart(a_span, c_span)->bool {"));
  EXPECT_EQ(count_of(text, "parallel for i"), 1);
  EXPECT_EQ(count_of(text, "kernel \"in_order\""), 1);
}

TEST(FormKernels, RestrictRemovesTheOverlapTestButNotTheShapeTest) {
  const std::string text = run_pass(form_kernels, R"(
      func f(m: i64, n: i64, s: i64, a: *const f32, c: *f32 restrict) {
        for i in 0L .. m { for j in 0L .. n { c[i * s + j] = a[j] } } })")
                               .text;
  EXPECT_THAT(text, Not(HasSubstr("apart")));
  EXPECT_THAT(text, HasSubstr("heddle::abs(s)->i64 >= n"));
}

TEST(FormKernels, EqualPointersPassOnlyWhereWorkingInPlaceIsRight) {
  const auto allows = [](const std::string& body) {
    return form(body).text.find("a == c") != std::string::npos;
  };
  EXPECT_TRUE(allows("for i in 0L .. n { c[i] = c[i] + a[i] }"));
  EXPECT_TRUE(
      allows("for i in 0L .. m { let x = 0.0f for j in 0L .. n { x = x + a[i * n + j] }"
             " for j2 in 0L .. n { c[i * n + j2] = a[i * n + j2] / x } }"));
  EXPECT_FALSE(allows("for i in 0L .. n { c[i] = a[i + 1L] }"));
  EXPECT_FALSE(allows("for i in 0L .. n { for j in 0L .. n { c[j * n + i] = a[i * n + j] } }"));
  // A vector of `a` would be loaded before the store that it should see.
  EXPECT_FALSE(allows("for i in 0L .. n { c[i] = 1.0f d[i] = a[i] }"));
  // A register for `c` would hide its updates from `a`.
  EXPECT_FALSE(allows("for i in 0L .. n { for p in 0L .. k { c[i] = c[i] + a[i] } }"));
}

TEST(FormKernels, WorkingInPlaceNeedsEqualPitches) {
  EXPECT_THAT(form("for i in 0L .. m { for j in 0L .. n { c[i * t + j] = a[i * s + j] } }").text,
              HasSubstr("a == c && s == t"));
}

TEST(FormKernels, BringsAParallelLoopOutOfASerialOne) {
  const std::string text =
      form("for i in 1L .. m { for j in 0L .. n { c[i * n + j] = c[(i - 1L) * n + j] } }").text;
  EXPECT_LT(text.find("parallel for j"), text.find(" for i"));
  EXPECT_THAT(text, Not(HasSubstr("parallel for i")));
}

TEST(FormKernels, LaunchesOnlyIfWhatMovedInsideTheThreadsRuns) {
  const auto launcher = [](const std::string& steps) {
    return form("for p in 0L .. k { " + steps + " }").text;
  };
  EXPECT_THAT(launcher("for i in 0L .. n { c[i] = a[p] }"), HasSubstr("if n > 0L && k > 0L {"));
  EXPECT_THAT(launcher("if s > 3L { for i in 0L .. n { c[i] = a[p] } }"),
              HasSubstr("if n > 0L && k > 0L && s > 3L {"));
  // The first store needs no step.
  EXPECT_THAT(form("for i in 0L .. n { c[i] = 0.0f for p in 0L .. k { c[i] = a[p] } }").text,
              HasSubstr("if n > 0L {"));
}

TEST(FormKernels, FusesLoopsThatShareAnAxis) {
  const std::string text = form(R"(for i in 0L .. n {
      for j in 0L .. n { c[i * n + j] = 0.0f }
      for p in 0L .. n { let x = a[i * n + p]
        for j2 in 0L .. n { c[i * n + j2] = c[i * n + j2] + x * b[p * n + j2] } } })")
                               .text;
  EXPECT_EQ(count_of(text, "kernel \"kernel\""), 1);
  EXPECT_EQ(count_of(text, "parallel for"), 2);
}

TEST(FormKernels, DistributesWhereFusingWouldBeWrong) {
  const std::string text = form(R"(for i in 0L .. m {
      for j in 0L .. n { c[i * n + j] = 1.0f }
      for j2 in 0L .. n { d[i * n + j2] = c[i * n + n - 1L - j2] } })")
                               .text;
  EXPECT_EQ(count_of(text, "kernel \"kernel\""), 2);
  EXPECT_EQ(count_of(text, "parallel for"), 4);
}

TEST(FormKernels, DoesNotRepeatAStoreOrASumInEveryThread) {
  EXPECT_THAT(form(R"(for i in 0L .. m { let x = d[i] d[i] = x + 1.0f
      for j in 0L .. n { c[i * n + j] = x } })")
                  .text,
              Not(HasSubstr("parallel for j")));
  EXPECT_THAT(form(R"(for i in 0L .. m { let x = 0.0f
      for j in 0L .. n { x = x + a[j] c[i * n + j] = x } })")
                  .text,
              Not(HasSubstr("parallel for j")));
}

TEST(FormKernels, ATimeLoopStaysInTheLauncher) {
  const std::string text = form(R"(for step in 0L .. k {
      for i in 1L .. n { d[i] = c[i - 1L] }
      for i2 in 1L .. n { c[i2] = d[i2] } })")
                               .text;
  EXPECT_LT(text.find("for step"), text.find("kernel"));
  EXPECT_EQ(count_of(text, "kernel \"kernel\""), 2);
}

TEST(FormKernels, WarnsOfOneThreadAndNamesTheDependence) {
  const PassResult result = form("for i in 1L .. n { c[i] = c[i - 1L] }");
  EXPECT_THAT(result.text, Not(HasSubstr("parallel")));
  EXPECT_THAT(messages_of(result), HasSubstr("warning: this loop runs on one thread"));
  EXPECT_THAT(messages_of(result), HasSubstr("may write a cell of 'c'"));
}

TEST(FormKernels, AValueFromMemoryStaysInOneKernelWithItsUses) {
  const std::string text = form(R"(let sum = 0.0f
      for i in 0L .. n { sum = sum * sum + a[i] }
      c[0L] = sum
      for j in 0L .. n { d[j] = 0.0f })")
                               .text;
  EXPECT_LT(text.find("kernel \"serial\""), text.find("let sum"));
  EXPECT_EQ(count_of(text, "kernel \"serial\""), 1);
  EXPECT_THAT(text, HasSubstr("parallel for j"));
}

TEST(FormKernels, RestatesASearchOnlyWhereEachStepHasTheSameLength) {
  const auto searches = [](const std::string& end) {
    const std::string steps = "for i in 0L .. m { let j = 0L while j < " + end +
                              " { if a[j] > b[i] { break } } next { j = j + 1L } "
                              "for p in 0L .. n { c[p] = c[p] * c[p] + f32(j) } }";
    return count_of(form(steps).text, "heddle::holds") > 0;
  };
  EXPECT_TRUE(searches("n"));
  EXPECT_FALSE(searches("i"));
}

TEST(FormKernels, CountsAndFillsByTestsThatRoundAlike) {
  const std::string text = form(R"(let next = 0L
      for i in 0L .. m { for j in 0L .. n {
        if a[i] * a[j] + b[j] > 0.0f { c[next] = b[j] next = next + 1L } } })")
                               .text;
  EXPECT_THAT(text, HasSubstr("_starts"));
  EXPECT_GE(count_of(text, "mul_rn"), 2);
}

TEST(FormKernels, AReturnOnTheDeviceTakesTheRestOfTheFunctionWithIt) {
  const std::string text =
      form("if a[0L] > 0.0f { return } for i in 1L .. n { c[i] = c[i - 1L] }").text;
  EXPECT_EQ(count_of(text, "kernel "), 1);
  EXPECT_THAT(text, Not(HasSubstr("parallel")));
}

TEST(FormKernels, AsksForTheAllocationWhereNoFormBoundsASubscript) {
  const PassResult result = form("for i in 0L .. n { c[i] = a[i ^ s] }");
  EXPECT_THAT(result.text, HasSubstr("parallel"));
  EXPECT_THAT(result.text, HasSubstr("a_span = heddle::allocation_of(a)"));
}

}  // namespace
}  // namespace heddle

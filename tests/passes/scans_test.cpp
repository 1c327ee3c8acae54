// Which loops are scans, and what becomes of them.
#include "generator/gpu/plan/teams/choose_teams.h"
#include "generator/gpu/plan/teams/find_sweeps.h"
#include "generator/gpu/reduce/lower_teams.h"
#include "generator/gpu/tile/stage_tiles.h"
#include "generator/parallelize/form_kernels.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "tests/passes/emulated_run.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string whole(const std::string& body) {
  return in_function("let sum = 0.0f let count = 0L for i in 1L .. n {" + body + "}");
}

std::string swept(const std::string& function) {
  return run_passes({form_kernels, find_sweeps}, function).text;
}

std::string lowered(const std::string& function) {
  return run_checked({form_kernels, find_sweeps, choose_teams, stage_tiles, lower_teams}, function,
                     {{3, 50}, {1, 20001}})
      .text;
}

bool is_shared(const std::string& body) { return count_of(swept(whole(body)), "team for") > 0; }

TEST(Scans, AreFoundInAnySpelling) {
  for (const char* body : {
           "sum = sum + a[i] c[i] = sum",
           "c[i] = sum sum = sum - a[i] * b[i]",
           "let next = sum + a[i] c[i] = next sum = next",
           "let old = sum sum = old * a[i] c[i] = old",
           "if a[i] > sum { sum = a[i] } c[i] = sum",
           "if a[i] > 0.0f { sum = sum + a[i] } else { count = count + 1L } c[i] = sum",
           "c[i] = c[i - 1L] + a[i]",
           "c[i] = c[i] + c[i - 1L]",
           "c[i] = (i > 1L ? c[i - 1L] : 0.0f) + a[i]",
           "d[0L] = d[0L] + a[i] c[i] = d[0L]",
           "if a[i] > 0.0f { c[count] = a[i] count = count + 1L }",
       }) {
    EXPECT_TRUE(is_shared(body)) << body;
  }
}

TEST(Scans, OfACountThatOthersNeedGoThroughScratch) {
  for (const char* body : {"count = count + 1L sum = sum + a[count] c[i] = sum",
                           "c[count] = a[i] if a[i] > 0.0f { count = count + 1L }",
                           "c[count] = a[i] count = count + ids[i]"}) {
    EXPECT_THAT(swept(whole(body)), HasSubstr("_starts")) << body;
  }
}

TEST(Scans, LookAlikesAreNone) {
  for (const char* body : {
           "sum = sum * 0.5f + a[i] c[i] = sum",
           "sum = sum + a[i] c[i] = sum sum = sum * b[i]",
           "if sum < 9.0f { sum = sum + a[i] } c[i] = sum",
           "sum = sum > a[i] ? sum : a[i] c[i] = sum",  // A NaN wins, and then loses.
           "c[i] = sum sum = sum + c[i]",
           "sum = sum + c[i - 1L] c[i] = sum",
           "let old = sum sum = sum + b[i] sum = old + a[i] c[i] = sum",
           "let next = sum + a[i] sum = sum + b[i] c[i] = sum sum = next",
           "c[i] = sum sum = sum + 0.1f",
           "c[i] = c[i - 2L] + a[i]",
           "if a[i] > 0.0f { c[i] = c[i - 1L] + a[i] }",
           "if a[i] > 0.0f { d[0L] = d[0L] + a[i] c[i] = d[0L] }",  // The C may never write d.
           "if c[i] > 0.0f { c[count] = c[i] count = count + 1L }",
       }) {
    EXPECT_FALSE(is_shared(body)) << body;
  }
}

TEST(Scans, OfFloatsKeepTheirOrderUnderStrictFp) {
  const auto strictly = [](const std::string& body) {
    Diagnostics diagnostics;
    const PassContext context{default_target(), diagnostics, true};
    return to_text(form_kernels(ir::parse_program(whole(body)), context));
  };
  EXPECT_THAT(strictly("sum = sum + a[i] c[i] = sum"), Not(HasSubstr("reduce")));
  EXPECT_THAT(strictly("count = count + ids[i] c[i] = f32(count)"), HasSubstr("reduce add"));
}

TEST(Scans, AddIntegersUnsigned) {
  EXPECT_THAT(swept(whole("count = count + ids[i] c[i] = f32(count)")),
              HasSubstr("with (u64(ids[i]))"));
}

TEST(Scans, OverAWholeArrayTakeOneKernelThatLooksBack) {
  const std::string text = lowered(whole("sum = sum + a[i] c[i] = sum"));
  EXPECT_EQ(count_of(kernel_in(text, "part"), "heddle::scan_part"), 1);
  EXPECT_THAT(text, Not(HasSubstr("combine")));
}

TEST(Scans, MayFeedAResult) {
  const std::string text = lowered(in_function(R"(let sum = 0.0f let top = 0.0f
      for i in 0L .. n { sum = sum + a[i] top = fmaxf(top, sum) } d[0L] = top + sum)"));
  EXPECT_EQ(count_of(kernel_in(text, "part"), "heddle::scan_part"), 1);
  EXPECT_THAT(kernel_in(text, "combine"), HasSubstr("top_parts["));
}

TEST(Scans, WorkInPlaceOnlyIfTheyLoadBeforeTheyStore) {
  EXPECT_THAT(swept(whole("sum = sum + a[i] c[i] = sum")), Not(HasSubstr("a != c")));
  EXPECT_THAT(swept(whole("c[i] = sum sum = sum + a[i]")), HasSubstr("a != c"));
  EXPECT_THAT(swept(whole("if a[i] > 0.0f { c[count] = a[i] count = count + 1L }")),
              Not(HasSubstr("a == c")));
}

TEST(Scans, ThatCompactAreGuardedForEveryIteration) {
  const PassResult result =
      run_pass(form_kernels, whole("if a[i] > 0.0f { c[count] = a[i] count = count + 1L }"));
  EXPECT_THAT(result.text, HasSubstr("heddle::span(c, 0L, n - 1L)"));
  EXPECT_THAT(result.program.caveats, testing::IsEmpty());
}

TEST(Scans, GetTeamsAlongRowsButNotDownColumns) {
  const auto along = [](const std::string& cell) {
    return lowered(
        in_function("for r in 0L .. m { let sum = 0.0f for i in 0L .. n { sum = sum + a[" + cell +
                    "] c[" + cell + "] = sum } }"));
  };
  EXPECT_THAT(along("r * n + i"), HasSubstr("heddle::running_"));
  EXPECT_THAT(along("i * m + r"), Not(HasSubstr("heddle::running_")));
}

}  // namespace
}  // namespace heddle

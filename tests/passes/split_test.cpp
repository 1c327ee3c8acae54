// Nests that are split by their stores, and the cells and triangles that go with that.
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

// Up to the code for a guard that fails.
std::string fast_path(const std::string& body) {
  const std::string text = run_pass(form_kernels, in_function(body)).text;
  return text.substr(0, text.find("\n  } else {"));
}

bool is_split(const std::string& body) {
  return messages_of(run_pass(form_kernels, in_function(body))).find("split into") !=
         std::string::npos;
}

std::string promoted(const std::string& body) {
  return run_pass(promote_accumulators, in_kernel(body)).text;
}

TEST(Split, PutsALaterStoreFirstWhereItsCellsAreReadLater) {
  const std::string text = fast_path("for i in 1L .. n { d[i] = c[i - 1L]\n c[i] = a[i] }");
  EXPECT_EQ(count_of(text, "parallel for i"), 2);
  EXPECT_LT(text.find("c[i] = a[i]"), text.find("d[i] = c[i - 1L]"));
}

TEST(Split, KeepsStoresThatFeedEachOtherTogether) {
  EXPECT_FALSE(is_split("for i in 1L .. n { d[i] = c[i - 1L]\n c[i] = d[i] }"));
}

TEST(Split, GivesEachStoreItsOwnParallelLoops) {
  const std::string text = fast_path(R"(for i in 0L .. m { for p in 0L .. k {
      d[i] = d[i] + a[p * m + i]
      for j in 0L .. n { c[i * n + j] = c[i * n + j] + a[p * m + i] * b[p * n + j] } } })");
  EXPECT_EQ(count_of(text, "kernel \"kernel\""), 2);
  EXPECT_EQ(count_of(text, "parallel for j"), 1);
  EXPECT_THAT(text, Not(HasSubstr("scratch")));
}

TEST(Split, ExpandsTheCallersScratchAndGivesItTheLastCopy) {
  const std::string text = fast_path(R"(for i in 0L .. m {
      for j in 0L .. n { d[j] = c[i * n + j] }
      for p in 0L .. n { c[i * n + p] = d[n - 1L - p] } })");
  EXPECT_THAT(text, HasSubstr("scratch d_all: f32[m * n]"));
  EXPECT_THAT(text, HasSubstr("1073741824L >= m * n * 4L"));
  EXPECT_THAT(text, HasSubstr("d[cell.2] = d_all[m * n + cell.2 - n]"));
}

TEST(Split, LeavesScratchThatAnIterationMayNotFill) {
  EXPECT_FALSE(is_split(R"(for i in 0L .. m {
      for j in 0L .. n { if a[i * n + j] > 0.0f { d[j] = c[i * n + j] } }
      for p in 0L .. n { c[i * n + p] = d[n - 1L - p] } })"));
}

TEST(Split, DefersStoresThatOnlyFollowReads) {
  const auto fold = [](const std::string& range) {
    return "for i in 0L .. m { for j in 0L .. n { for p in " + range + R"( {
        c[i * n + j] = c[i * n + j] + a[i * m + p] * c[p * n + j] }
        c[i * n + j] = c[i * n + j] * 2.0f } })";
  };
  EXPECT_THAT(fast_path(fold("i + 1L .. m")), HasSubstr("scratch c_value_all"));
  EXPECT_FALSE(is_split(fold("0L .. i")));
}

TEST(Triangles, ChangePlacesToBringAParallelLoopOut) {
  const std::string text =
      fast_path("for i in 0L .. n { for j in 0L .. i { c[j] = 2.0f * c[j] + a[i * n + j] } }");
  EXPECT_THAT(text, HasSubstr("parallel for j in 0L .. n - 1L"));
  EXPECT_THAT(text, HasSubstr(" for i in j + 1L .. n"));
}

TEST(Triangles, StayWhereTheOuterLoopCarriesAValue) {
  const std::string text = fast_path(R"(for p in 0L .. 1L { let scale = 1.0f
      for i in 0L .. n { scale = scale * 2.0f
        for j in 0L .. i { c[j] = scale * c[j] } } })");
  EXPECT_THAT(text, Not(HasSubstr("for i in j")));
}

TEST(CellVariables, StandBesideOtherCellsOfTheArray) {
  const auto sum = [](const std::string& range) {
    return "parallel for i in 0L .. m { for p in " + range + " { c[i] = c[i] + c[p] } }";
  };
  EXPECT_THAT(promoted(sum("m .. n")), HasSubstr("c_value = c_value + c[p]"));
  EXPECT_THAT(promoted(sum("i .. n")), Not(HasSubstr("c_value")));
}

TEST(CellVariables, EndBeforeAnAccessThatMayBeToTheCell) {
  const std::string text = promoted(R"(parallel for i in 0L .. m {
      c[i] = 0.0f
      for p in 0L .. k { c[i] = c[i] + a[p] }
      d[i] = c[s] })");
  EXPECT_LT(text.find("c[i] = c_value"), text.find("d[i] = c[s]"));
}

}  // namespace
}  // namespace heddle

// What form_kernels does with rows whose bounds or places come from data.
#include "generator/parallelize/form_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string formed(const std::string& body) {
  return run_pass(form_kernels, in_function("for i in 0L .. n {" + body + "}")).text;
}

std::string in_segment(const std::string& body) {
  return "for p in ids[i] .. ids[i + 1L] {" + body + "}";
}

TEST(DataRows, AreParallelBehindATestOfTheirStarts) {
  for (const std::string& body : {
           in_segment("c[p] = a[p] * b[i]"),
           in_segment("for j in 0L .. m { c[p * m + j] = a[j] }"),
           std::string("let at = ids[i] for p in 0L .. i64(bytes[i]) { c[at + p] = b[i] }"),
       }) {
    const std::string text = formed(body);
    EXPECT_THAT(kernel_in(text, "test_rows"), HasSubstr("ids[")) << body;
    EXPECT_THAT(kernel_in(text, "kernel"), HasSubstr("parallel for i ")) << body;
  }
}

TEST(DataRows, GetNoTestThatOrdinaryDataWouldFail) {
  for (const std::string& body : {
           in_segment("c[p] = c[p - 1L] * a[p]"),
           in_segment("c[p] = a[p] c[m + p] = b[p]"),
           std::string("for p in 0L .. ids[i] { c[p] = b[i] }"),
           std::string("for p in 0L .. ids[i] { c[(i + 1L) * m + p] = c[i * m + p] }"),
       }) {
    EXPECT_THAT(formed(body), Not(HasSubstr("test_rows"))) << body;
  }
}

TEST(DataRows, AtAnEvenPitchShareTheirCellsOut) {
  const std::string text = formed("for p in 0L .. ids[i] { c[i * m + p] = a[i * m + p] }");
  EXPECT_THAT(kernel_in(text, "test_rows"), HasSubstr("m < ids["));
  EXPECT_THAT(kernel_in(text, "kernel"), HasSubstr("parallel for p in 0L .. m"));
}

TEST(DataRows, HaveTheirPlacesTestedUnlessTheirTypeConfinesThem) {
  const std::string clear = "for j in 0L .. 256L { c[i * 256L + j] = 0.0f }";
  const std::string by_id = formed(clear + "c[i * 256L + ids[i]] = 1.0f");
  EXPECT_THAT(kernel_in(by_id, "test_rows"), HasSubstr(">= 256L"));
  const std::string by_byte = formed(clear + "c[i * 256L + i64(bytes[i])] = 1.0f");
  EXPECT_THAT(by_byte, Not(HasSubstr("test_rows")));
  EXPECT_THAT(kernel_in(by_byte, "kernel"), HasSubstr("parallel for i "));
}

TEST(DataRows, AreCountedBehindTheGuardButNotInItsFallback) {
  const std::string text =
      formed("let p = 0L while p < ids[i] { c[i] = c[i] + a[p] } next { p = p + 1L }");
  EXPECT_THAT(kernel_in(text, "kernel"), Not(HasSubstr("while")));
  EXPECT_THAT(kernel_in(text, "in_order"), HasSubstr("while"));
}

TEST(FewCells, AreReductionsWhereRowsMayBeSkipped) {
  const std::string text = formed(
      "if b[i] > 0.0f { for u in 0L .. 3L { for v in u .. 3L {"
      " c[u * 3L + v] = c[u * 3L + v] + a[i * 3L + u] * a[i * 3L + v] } } }");
  EXPECT_EQ(count_of(kernel_in(text, "kernel"), "reduce add"), 6);
}

}  // namespace
}  // namespace heddle

// How a guard learns the span of an array whose subscripts depend on data.
#include "generator/gpu/lower/gate_kernels.h"
#include "generator/gpu/lower/measure_reach.h"
#include "generator/parallelize/form_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string guarded(const std::string& body) {
  return run_passes({form_kernels, measure_reach, gate_kernels},
                    in_function("for i in 0L .. n {" + body + "}"))
      .text;
}

TEST(Reach, IsBoundedByAMaskAClampOrATest) {
  for (const char* body : {
           "c[i] = a[ids[i] & 1023L]",
           "let j = u32(ids[i]) % u32(m) c[i] = a[i64(j)]",
           "let j = i32(u32(ids[i]) >> 24) c[i] = a[i64(j)]",
           "let j = ids[i] if j < 0L { j = 0L } if j >= m { j = m - 1L } c[i] = a[j]",
           "if ids[i] >= 0L && ids[i] < m { c[i] = a[ids[i]] }",
       }) {
    EXPECT_THAT(guarded(body), HasSubstr("heddle::span(a, ")) << body;
    EXPECT_THAT(guarded(body), Not(HasSubstr("allocation_of"))) << body;
  }
}

TEST(Reach, IsNotBoundedByATestOfAnEarlierValue) {
  for (const char* body : {
           "let j = ids[i] if j >= 0L && j < m { j = j + ids[j] c[i] = a[j] }",
           "let j = ids[i] & 7L for p in 0L .. k { c[i] = a[j] j = ids[j] }",
           "if ids[i] < m { c[i] = a[ids[i]] }",
       }) {
    EXPECT_THAT(guarded(body), HasSubstr("a_span = heddle::allocation_of(a)")) << body;
  }
}

TEST(Reach, IsMeasuredTooWhereTheFormAllowsCellsThatFewArraysHave) {
  for (const char* body : {"c[i] = a[i64(bytes[i])]", "c[i] = a[ids[i] % m]"}) {
    EXPECT_THAT(guarded(body), HasSubstr("heddle::common(heddle::allocation_of(a)")) << body;
    EXPECT_THAT(kernel_in(guarded(body), "reach"), HasSubstr("note_span")) << body;
  }
}

TEST(Reach, IsMeasuredWithoutTheLoopsAndLoadsThatDoNotDecideIt) {
  const std::string text = guarded("for j in 0L .. m { c[i * m + j] = a[ids[i] * m + j] * b[j] }");
  EXPECT_THAT(kernel_in(text, "reach"), Not(HasSubstr("for j")));
  EXPECT_THAT(kernel_in(text, "reach"), Not(HasSubstr("b[")));
  EXPECT_THAT(text, Not(HasSubstr("fetch")));
}

TEST(Reach, IsNotMeasuredFromCellsThatTheKernelFirstChanges) {
  const std::string text =
      guarded("for j in 0L .. m { d[i * m + j] = b[j] } c[i] = a[i64(d[i * m])]");
  EXPECT_THAT(text, HasSubstr("heddle::allocation_of(a)"));
  EXPECT_THAT(text, Not(HasSubstr("\"reach\"")));
}

}  // namespace
}  // namespace heddle

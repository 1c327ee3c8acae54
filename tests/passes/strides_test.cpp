#include "generator/gpu/finish/separate_strides.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/parallelize/nests/outline_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string separated(const std::string& body) {
  return run_passes({bind_grid, outline_kernels, separate_strides}, in_kernel(body)).text;
}

std::string in_loop(const std::string& body) {
  return separated("for j in 0L .. n {" + body + "}");
}

TEST(SeparateStrides, PassesAnArrayOnceForEach) {
  const std::string text = in_loop("c[j] = c[j * n + 1L] - c[s]");
  EXPECT_THAT(text, HasSubstr("c.3[j] = c[j * n + 1L] - c.2[s]"));
  EXPECT_THAT(text, HasSubstr("(n, s, c, c, c)"));
}

TEST(SeparateStrides, LeavesCellsThatMoveTogether) {
  EXPECT_THAT(in_loop("let u = j * n c[u] = c[j * n + 1L] - c[u + s]"), Not(HasSubstr("c.2")));
  EXPECT_THAT(
      separated("for j in 0L .. n { c[j] = c[j + s] } for u in 0L .. n { c[u * n] = 0.0f }"),
      Not(HasSubstr("c.2")));
}

TEST(SeparateStrides, SeesThroughVariablesAndShortLoops) {
  EXPECT_THAT(in_loop("let u = j * n c[j] = a[u] - a[s]"), HasSubstr("a[u] - a.2[s]"));
  EXPECT_THAT(in_loop("let u = i64(bytes[j]) c[j] = a[u] - a[j * n]"), HasSubstr("a.2[j * n]"));
  EXPECT_THAT(in_loop("c[j] = a[s] for u in 0L .. 3L { c[j] = a[j * n + u] }"),
              HasSubstr("a.2[j * n + u]"));
  EXPECT_THAT(separated("let u = 0L while u < m { c[u] = a[u] - a[s] u = u + n }"),
              HasSubstr("a[u] - a.2[s]"));
}

TEST(SeparateStrides, StartsPointersThatShareALoopFromTheirOwnNames) {
  const std::string text = separated(
      "let p = &a[s] let q = &a[m] for j in 0L .. n { c[j] = p[0L] * q[0L] p = &p[n] q = &q[1L] }");
  EXPECT_THAT(text, HasSubstr("let p = &a.2[s]"));
  EXPECT_THAT(text, HasSubstr("let q = &a.3[m]"));
}

}  // namespace
}  // namespace heddle

// Interiors: what folds away in them, and that the border still gets the C's own body.
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/tile/tile_registers.h"
#include "generator/gpu/tile/vectorize.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

// Rows that are all border, and some with an interior. `k` is a radius.
const Sizes bordered_sizes = {
    {1, 1, 2, 1001, 3002}, {3, 5, 7, 1003, 3001}, {21, 256, 2, 1003, 3001}};

std::string lowered(const std::string& body) {
  const std::string nest = "parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }";
  return run_checked({plan_nests, vectorize, tile_registers}, in_kernel(nest), bordered_sizes).text;
}

TEST(Interior, HasNoClampMirrorOrWrap) {
  for (const std::string column :
       {"max(j - 1L, 0L)", "(j == 0L ? n - 1L : j - 1L)", "(j + n - 1L) % n",
        "((j - 1L) % n + n) % n", "(j - 1L & n - 1L)", "(j - 1L < 0L ? 1L - j : j - 1L)",
        "i64((u64(j) + u64(n) - 1UL) % u64(n))"}) {
    EXPECT_THAT(lowered("c[i * s + j] = a[i * s + " + column + "]"),
                ContainsRegex("a_vec[.0-9]* = heddle::load_shifted"))
        << column;
  }
}

TEST(Interior, KeepsUnsignedArithmeticOnData) {
  const std::string text = lowered(
      "c[i * s + j] = f32(i64((j > 0L ? u64(j) : 1UL) * 7046029254386353131UL) >> 40L) + "
      "a[i * s + max(j - 1L, 0L)]");
  EXPECT_THAT(text, HasSubstr("Border"));
  EXPECT_THAT(text, Not(HasSubstr("7046029254386353131L")));
}

TEST(Interior, GivesTestedLoadsATileOfRows) {
  const std::string text = lowered(
      "c[i * s + j] = (i > 0L ? a[(i - 1L) * s + j] : 0.0f) + (i + 1L < m ? a[(i + 1L) * s + j] : "
      "0.0f)");
  EXPECT_THAT(text, HasSubstr("c_regs[i_local] = a[(i - 1L) * s + j] + a[(i + 1L) * s + j]"));
}

TEST(Interior, HoldsForEveryTripOfAnInnerLoop) {
  const std::string text = lowered(
      "let sum = 0.0f for e in -k .. k + 1L { sum = sum + a[i * s + min(max(j + e, 0L), n - 1L)] }"
      "c[i * s + j] = sum");
  EXPECT_THAT(text, HasSubstr("sum + a[i * s + (j + e)]"));
}

TEST(Interior, IsNotSoughtInAParityOrATriangle) {
  for (const std::string test : {"j % 2L == 0L", "j < i"}) {
    const std::string text = lowered("if " + test + " { c[i * s + j] = a[i * s + j] }");
    EXPECT_THAT(text, Not(HasSubstr("Border"))) << test;
  }
}

}  // namespace
}  // namespace heddle

#include "generator/gpu/finish/expand_unrolled.h"

#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string outlined(const std::string& body) {
  return "func f() {} kernel k(n: i32, a: *const f32, c: *f32) threads 32 {" + body + "}";
}

void expect_expanded(const std::string& before, const std::string& after) {
  EXPECT_EQ(run_pass(expand_unrolled, outlined(before)).text, canonical(outlined(after)));
}

void expect_kept(const std::string& body) { expect_expanded(body, body); }

TEST(ExpandUnrolled, FoldsSubscriptsAndConstantVariables) {
  expect_expanded(
      "unrolled for u in 0 .. $rows(2) { unrolled for turn in 0 .. 2 {"
      "  let v = u % 2 == 0 ? turn : $rows(2) - 1 - turn"
      "  c[i64(u * $rows(2) + v)] = a[i64(v)] } }",
      "c[0L] = a[0L] c[1L] = a[1L] c[3L] = a[1L] c[2L] = a[0L]");
}

TEST(ExpandUnrolled, NumbersEachTripsVariables) {
  expect_expanded(
      "unrolled for u in 0L .. 2L { let x = a[u]"
      "  unrolled for v in 0L .. 1L { let y = x * x c[u + v] = y } }",
      "let x_0 = a[0L] let y_0_0 = x_0 * x_0 c[0L] = y_0_0 "
      "let x_1 = a[1L] let y_1_0 = x_1 * x_1 c[1L] = y_1_0");
}

TEST(ExpandUnrolled, AvoidsANameThatIsTaken) {
  expect_expanded("let x_0 = a[9L] unrolled for u in 0L .. 1L { let x = a[u] c[u] = x + x_0 }",
                  "let x_0 = a[9L] let x_0.2 = a[0L] c[0L] = x_0.2 + x_0");
}

TEST(ExpandUnrolled, KeepsAVariableThatIsAssigned) {
  expect_expanded("unrolled for u in 3L .. 4L { let at = u if n > 0 { at = 7L } c[at] = 0.0f }",
                  "let at_0 = 3L if n > 0 { at_0 = 7L } c[at_0] = 0.0f");
}

TEST(ExpandUnrolled, DecidesBranchesAndDropsWhatOnlyTheyRead) {
  expect_expanded(
      "let spare = a[9L] unrolled for u in 0L .. 2L {"
      "  if u == 1L { let x = a[u] c[u] = x } if u == 5L { c[u] = spare } }",
      "let x_1 = a[1L] c[1L] = x_1");
}

TEST(ExpandUnrolled, FollowsStepsAndTheOuterCounter) {
  expect_expanded("unrolled for u in 1L .. 6L step 2L { c[u] = 0.0f }",
                  "c[1L] = 0.0f c[3L] = 0.0f c[5L] = 0.0f");
  expect_expanded("unrolled for u in 0L .. 3L { unrolled for v in 0L .. u { c[u] = a[v] } }",
                  "c[1L] = a[0L] c[2L] = a[0L] c[2L] = a[1L]");
}

TEST(ExpandUnrolled, KeepsOtherLoops) {
  expect_kept("for u in 0L .. 2L { c[u] = 0.0f }");
  expect_kept("unrolled for u in 0L .. i64(n) { c[u] = 0.0f }");
  expect_kept("unrolled for u in 0 .. 2 { if u >= n { break } c[0L] = 0.0f }");
  expect_kept("unrolled for u in 0 .. 2 { if u >= n { continue } c[0L] = 0.0f }");
  expect_kept("unrolled for u in 0 .. 2 { shared t: f32[2] t[u] = a[0L] c[0L] = t[u] }");
}

TEST(ExpandUnrolled, ReachesInsideAndAroundLoopsThatStay) {
  expect_expanded("for i in 0L .. i64(n) { unrolled for u in 0L .. 2L { c[i + u] = 0.0f } }",
                  "for i in 0L .. i64(n) { c[i] = 0.0f c[i + 1L] = 0.0f }");
  expect_expanded("unrolled for u in 0L .. 2L { while n > 0 { c[u] = 0.0f break } }",
                  "while n > 0 { c[0L] = 0.0f break } while n > 0 { c[1L] = 0.0f break }");
}

}  // namespace
}  // namespace heddle

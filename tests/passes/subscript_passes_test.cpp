// The passes that make a subscript's range knowable.
#include "generator/normalize/carry_leaders.h"
#include "generator/normalize/select_values.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

void expect_rewrite(PassFunction pass, const std::string& before, const std::string& after) {
  EXPECT_EQ(run_pass(pass, in_function(before)).text, canonical(in_function(after)));
}

TEST(SelectValues, TurnsAClampIntoChoices) {
  expect_rewrite(select_values,
                 "let y = s if y < 0L { y = 0L } else if y > n { y = n } c[y] = 0.0f",
                 "let y = s let y.2 = y < 0L ? 0L : y > n ? n : y c[y.2] = 0.0f");
}

TEST(SelectValues, LeavesLoopsLoadsAndOtherEffects) {
  for (const char* body : {"let y = s for i in 0L .. n { y = y + t } c[y] = 0.0f",
                           "let y = s if y < 0L { y = ids[0L] } c[y] = 0.0f",
                           "let y = s if y < 0L { y = 0L d[0L] = 1.0f } c[y] = 0.0f"}) {
    expect_rewrite(select_values, body, body);
  }
}

TEST(CarryLeaders, LoadsTheLeaderOnlyIfTheLoopRuns) {
  expect_rewrite(carry_leaders, "let at = s for i in 1L .. n { if a[i] > a[at] { at = i } }",
                 R"(let at = s if 1L < n { let at_value = a[at]
                      for i in 1L .. n { if a[i] > at_value { at_value = a[i] at = i } } })");
}

TEST(CarryLeaders, LeavesALeaderThatIsNotTheRivalOrMayChange) {
  for (const char* body :
       {"let at = s for i in 1L .. n { if a[i] > b[at] { at = i } }",
        "let at = s for i in 1L .. n { if a[i] > a[at] { at = i + 1L } }",
        "let at = s for i in 1L .. n { if c[i] > c[at] { at = i } c[i] = 0.0f }"}) {
    expect_rewrite(carry_leaders, body, body);
  }
}

}  // namespace
}  // namespace heddle

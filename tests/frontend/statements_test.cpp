#include <gtest/gtest.h>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

TEST(Statements, ForBecomesWhile) {
  expect_ir(R"(void f(int n, int* a) {
                 #pragma heddle parallel
                 for (int i = 0; i < n; i++, a++) { if (*a) continue; if (i > 3) return; }
                 for (int i = 0;; ) break;
                 return; })",
            R"(func f(n: i32, a: *i32) {
                 let i = 0
                 while promised i < n { if a[0L] != 0 { continue } if i > 3 { return } }
                 next { i = i + 1; a = &a[1L] }
                 let i.2 = 0
                 while true { break } })");
}

TEST(Statements, AConditionWithSideEffectsMovesIntoTheBody) {
  expect_ir("void f(int n, int* a) { while (n--) *a = n; }",
            R"(func f(n: i32, a: *i32) {
                 while true {
                   let n_before = n; n = n_before - 1
                   if !(n_before != 0) { break }
                   a[0L] = n } })");
}

TEST(Statements, ContinueReachesTheTestOfADo) {
  expect_ir("void f(int n) { do { if (n > 5) continue; n--; } while (n > 0); }",
            R"(func f(n: i32) {
                 let started = false
                 while true {
                   if started { if !(n > 0) { break } }
                   started = true
                   if n > 5 { continue }
                   n = n - 1 } })");
}

TEST(Statements, DoWhileZeroIsNoLoop) {
  expect_ir("void f(int n) { do { n = 1; } while (0); }", "func f(n: i32) { n = 1 }");
}

TEST(Statements, CasesFallThrough) {
  expect_ir(R"(void f(int k, int v) {
                 switch (k) { case 0: case 1: v = 1; default: v += 2; break; case 5: v = 7; } })",
            R"(func f(k: i32, v: i32) {
                 let selector = k
                 if selector == 0 || selector == 1 { v = 1; v = v + 2 }
                 else if selector == 5 { v = 7 } else { v = v + 2 } })");
}

TEST(Calls, AOneLineFunctionCanBoundALoop) {
  expect_ir(R"(static int least(int a, int b) { return a < b ? a : b; }
               void f(int i, int n) { while (i < least(n, 8)) i++; })",
            "func f(i: i32, n: i32) { while i < (n < 8 ? n : 8) { i = i + 1 } }");
}

TEST(Calls, EarlyReturnsBecomeBranches) {
  expect_ir(R"(static int clip(int v) { if (v < 0) return 0; return v; }
               void f(int n) { n = clip(n); })",
            R"(func f(n: i32) {
                 let v = n
                 let clip_result: i32
                 if v < 0 { clip_result = 0 } else { clip_result = v }
                 n = clip_result })");
}

TEST(Calls, APointerToALocalIsThatLocal) {
  expect_ir("static void set(int* to) { *to = 3; } void f(int n) { set(&n); }",
            "func f(n: i32) { n = 3 }");
}

TEST(Locations, AMacroMapsToWhereItIsUsed) {
  const Outcome outcome = translate_files(
      {{"in.c", "#define CLEAR(p) for (;;) *p = 0\nvoid f(int* a) {\n  CLEAR(a);\n}"}});
  ASSERT_EQ(outcome.names.size(), 1);
  const ir::Function function = outcome.translation.functions[0].function.value_or(ir::Function{});
  const ir::SourceLocation& location = function.body.at(0).location();
  EXPECT_EQ(location.file->name, "in.c");
  EXPECT_EQ(location.line, 3);
  EXPECT_EQ(location.column, 3);
}

}  // namespace
}  // namespace heddle

#include "ir/verify.h"

#include <gmock/gmock.h>

#include <string>

#include "ir/internal_error.h"
#include "ir/parse.h"

namespace heddle::ir {
namespace {

using testing::HasSubstr;

Program with_body(const std::string& body) {
  return parse_program("func f(n: i32, x: *const f32, y: *f32) {" + body +
                       "} kernel g(p: *f32) {}");
}

std::string fault_of(const Program& program) {
  try {
    verify(program);
  } catch (const InternalError& error) {
    return error.what();
  }
  return "";
}

std::string fault_of(const std::string& body) { return fault_of(with_body(body)); }

TEST(Verify, AcceptsWhatTheRulesAllow) {
  EXPECT_EQ(fault_of("for i in 0 .. n {} for i in 0L .. 4L {} n = 0"), "");
  EXPECT_EQ(fault_of("x = n > 0 ? y : x; let same = x == y"), "");
  EXPECT_EQ(fault_of("local a: f32[2, 2] a[n, 1UL] = 1.0f let v: f32x4 v[0U] = a[0, 0]"), "");
  EXPECT_EQ(fault_of(R"(kernel "k" { y[0L] = 0.0f; return } n = 1)"), "");
}

TEST(Verify, ChecksTypes) {
  for (const char* value : {"n + 1L", "1_u8 + 1_u8", "1.0f % 2.0f", "min(1.0, 2.0)", "!n", "~1.0",
                            "n && n", "n < 1U", "i64(x)", "n ? 1 : 2", "true ? 1 : 2L", "x[n]",
                            "x[0L, 0L]", "n[0L]", "n.head->i64", "1.0 << 1"}) {
    EXPECT_THAT(fault_of(std::string("let v = ") + value), HasSubstr("is ill-typed")) << value;
  }
  EXPECT_THAT(fault_of("y[0L] = 1.0"), HasSubstr("'1.0' is f64 where f32 is needed"));
  EXPECT_THAT(fault_of("y = x"), HasSubstr("*const f32 where *f32"));
  EXPECT_THAT(fault_of("if n {}"), HasSubstr("where bool"));
  EXPECT_THAT(fault_of("x[0L] = 1.0f"), HasSubstr("read-only"));
  EXPECT_THAT(fault_of("local a: f32[n]"), HasSubstr("positive constant"));
  EXPECT_THAT(fault_of("local a: f32[2] a[0_u8] = 0.0f"), HasSubstr("ill-typed"));
}

TEST(Verify, ChecksScopes) {
  EXPECT_THAT(fault_of("if true { let n = 1 }"), HasSubstr("'n' hides"));
  const auto assigning = [](const Var& var, const Expr& value) {
    Program program = with_body("if true { let a = 1 }");
    program.host.body.push_back(make(Assign{var, value}));
    return fault_of(program);
  };
  EXPECT_THAT(assigning({"a", int_type}, constant(int_type, 1)), HasSubstr("'a' is not declared"));
  EXPECT_THAT(assigning({"n", index_type}, constant(index_type, 1)),
              HasSubstr("declared as i32 and used as i64"));
  EXPECT_THAT(assigning({"n", int_type}, {}), HasSubstr("missing"));
}

TEST(Verify, ChecksLoops) {
  EXPECT_THAT(fault_of("for i in 0 .. n { i = 1 }"), HasSubstr("a loop's counter\n  at: i = 1"));
  EXPECT_THAT(fault_of("for i in 0 .. n { if true { n = 1 } }"), HasSubstr("bounds read it"));
  EXPECT_THAT(fault_of("for i in 0U .. 4U {}"), HasSubstr("i32 or i64"));
  EXPECT_THAT(fault_of("for i in 0 .. 4 step 1L {}"), HasSubstr("where i32"));
  EXPECT_THAT(fault_of("while true {} next { break }"), HasSubstr("may only assign"));
  EXPECT_THAT(fault_of("continue"), HasSubstr("outside any loop"));
  EXPECT_THAT(fault_of("routine r(a: i32) { a = 1 }"), HasSubstr("a routine's parameter"));
  EXPECT_THAT(fault_of("while true { routine r() { break } }"), HasSubstr("outside any loop"));
}

TEST(Verify, ChecksKernels) {
  EXPECT_THAT(fault_of(R"(kernel "k" { n = 1 })"), HasSubstr("outside the kernel"));
  EXPECT_THAT(fault_of(R"(local a: i32[1] kernel "k" { a[0] = 1 })"),
              HasSubstr("outside the kernel"));
  EXPECT_THAT(fault_of(R"(while true { kernel "k" { break } })"), HasSubstr("outside any loop"));
  EXPECT_THAT(fault_of(R"(kernel "k" { kernel "l" {} })"), HasSubstr("inside another"));
  EXPECT_THAT(fault_of("barrier"), HasSubstr("only a kernel"));
  EXPECT_THAT(fault_of("let t = @thread.x"), HasSubstr("outside a kernel"));
  EXPECT_THAT(fault_of("launch h(y) grid 1 block 1"), HasSubstr("no kernel"));
  EXPECT_THAT(fault_of("launch g() grid 1 block 1"), HasSubstr("number of arguments"));
  EXPECT_THAT(fault_of("launch g(x) grid 1 block 1"), HasSubstr("where *f32"));
  EXPECT_THAT(fault_of("launch g(y) grid 1.0 block 1"), HasSubstr("shape"));
}

}  // namespace
}  // namespace heddle::ir

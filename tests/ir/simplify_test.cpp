#include "ir/simplify.h"

#include <gtest/gtest.h>

#include <string>

#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace heddle::ir {
namespace {

Program with_body(const std::string& body) {
  return parse_program("func f(n: i32, u: u32, k: i64, a: f32, y: *i32) {" + body + "}");
}

Expr parsed(const std::string& text) {
  return with_body("let v = " + text).host.body[0].as<Declare>()->value;
}

std::string simplified(const std::string& text) { return to_text(simplify(parsed(text))); }

void expect_body_becomes(const std::string& before, const std::string& after) {
  Program program = with_body(before);
  program.host.body = simplify(program.host.body);
  verify(program);
  EXPECT_EQ(to_text(program), to_text(with_body(after)));
}

TEST(Simplify, FoldsAsCDoes) {
  EXPECT_EQ(simplified("-7 / 2 * 10 + -7 % 2"), "-31");
  EXPECT_EQ(simplified("0U - 1U"), "4294967295U");
  EXPECT_EQ(simplified("-1UL > 1UL"), "true");
  EXPECT_EQ(simplified("-1UL >> 63"), "1UL");
  EXPECT_EQ(simplified("i64(i8(200))"), "-56L");
  EXPECT_EQ(simplified("(n * 1 + 0 + 3 - 5) / 1"), "n - 2");
  EXPECT_EQ(simplified("true && !!(n < 1)"), "n < 1");
  EXPECT_EQ(simplified("i32(i64(n))"), "n");
  EXPECT_EQ(simplified("i64(n) < 5L"), "n < 5");
}

TEST(Simplify, LeavesWhatWouldChangeOrHasNoValue) {
  for (const char* text :
       {"a + 0.0f", "a * 0.0f", "a - a", "1 / 0", "1 << 32", "i64(i32(k))", "i64(u32(n))",
        "f64(f32(n))", "f32(16777217)", "i64(u) < 5L", "i64(n) < 4294967296L", "$tile(4) * 2"}) {
    EXPECT_EQ(simplified(text), text);
  }
}

TEST(Simplify, EvaluatesNamedConstants) {
  EXPECT_EQ(evaluate(parsed("i64($tile(4) * 2)")), 8);
  EXPECT_EQ(evaluate(parsed("n + 1")), std::nullopt);
}

TEST(Simplify, RemovesWhatHasNoEffect) {
  expect_body_becomes("let s = 0 local t: i32[2] for i in 0 .. n { s = s + i; t[0] = s }", "");
  expect_body_becomes("for i in 3 .. 3 { y[0L] = i } if 1 > 2 { n = 1 } else { n = 2 }", "n = 2");
}

TEST(Simplify, KeepsWhatIsReachedThroughAPointer) {
  const std::string body = "local t: i32[1] let p = &t[0] t[0] = n; y[0L] = p[0L]";
  expect_body_becomes(body, body);
}

TEST(Simplify, KeepsAScopeThatSeparatesNamesakes) {
  expect_body_becomes("if true { let v = n; y[0L] = v }", "let v = n; y[0L] = v");
  const std::string body = "if true { let v = n; y[0L] = v } for v in 0 .. n { y[1L] = v }";
  expect_body_becomes(body, body);
}

}  // namespace
}  // namespace heddle::ir

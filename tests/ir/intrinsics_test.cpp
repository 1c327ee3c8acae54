#include "ir/intrinsics.h"

#include <gmock/gmock.h>

#include <bit>
#include <string>

#include "ir/internal_error.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/support/interpreter.h"

namespace heddle::ir {
namespace {

using testing::HasSubstr;

Program with_body(const std::string& body) {
  return parse_program("func f(y: *f32, x: *const f32, h: *f16, b: *bf16) {" + body + "}");
}

std::string fault_of(const std::string& body) {
  try {
    verify(with_body(body));
  } catch (const InternalError& error) {
    return error.what();
  }
  return "";
}

Expr value(const std::string& text) {
  return with_body("let v = " + text).host.body[0].as<Declare>()->value;
}

TEST(Intrinsics, SignaturesAreChecked) {
  EXPECT_EQ(fault_of("let v = ldexpf(x[0L], 2) let n = heddle::digit(7L, 2L)->i64"), "");
  for (const std::string call :
       {"fminf(1.0f)", "fminf(1.0f, 2.0)", "sqrt(1.0, 2.0)", "sqrt(1.0)->i32",
        "heddle::tiles_in(1.0, 2L)->i64", "heddle::unless_huge(1.0f, x)",
        R"((heddle::split::<4>(8L, y)->record "heddle::Sections").head->i32)",
        R"((heddle::split::<4>(8L, y)->record "heddle::Sections").tail->i64)"}) {
    EXPECT_THAT(fault_of("let v = " + call), HasSubstr("is ill-typed")) << call;
  }
  EXPECT_THAT(fault_of("eval heddle::nothing()"), HasSubstr("has no row"));
}

TEST(Intrinsics, StayWhereTheyCanRun) {
  EXPECT_THAT(fault_of(R"(kernel "k" { y[0L] = heddle::fetch(x)->f32 })"),
              HasSubstr("only the host"));
  EXPECT_THAT(fault_of("eval heddle::sync_grid()"), HasSubstr("only a kernel"));
}

TEST(Intrinsics, SayWhatTheyDoToEachPointer) {
  const Expr copy = value("heddle::copy_async_or_fill(y, true, x, 0.0f)");
  EXPECT_TRUE(has(copy, Trait::StartsCopy));
  EXPECT_EQ(use_of(*copy.as<Call>(), 0), PointerUse::Writes);
  EXPECT_EQ(use_of(*copy.as<Call>(), 2), PointerUse::Reads);
  EXPECT_EQ(use_of(*value("heddle::split::<4>(8L, y, x, x)").as<Call>(), 3), PointerUse::None);
  EXPECT_EQ(use_of(*value("some_routine(y)").as<Call>(), 0), PointerUse::Updates);
}

TEST(Intrinsics, AreSpelledForTheTypeAndTheTarget) {
  EXPECT_EQ(to_text(value("erf(1.0f)")), "erff(1.0f)");
  EXPECT_EQ(to_text(value("erff(1.0)")), "erf(1.0)");
  EXPECT_EQ(spelling_of(*value("fminf(1.0f, 2.0f)").as<Call>(), true), "heddle::lesser");
  const std::string typed = "heddle::dot_words::<i8, u8>(1U, 2U, 3)->i32";
  EXPECT_EQ(to_text(value(typed)), typed);
}

TEST(Halves, AreOnlyStoredAndConverted) {
  EXPECT_EQ(fault_of("h[0L] = f16(1.0) b[0L] = bf16(f32(h[1L])) b[1L] = 0_bf16"), "");
  for (const std::string bad :
       {"h[0L] + h[1L]", "h[0L] < h[1L]", "i32(h[0L])", "bf16(h[0L])", "f16(1)", "1_f16"})
    EXPECT_THAT(fault_of("let v = " + bad), HasSubstr("is ill-typed")) << bad;
}

TEST(Halves, RoundToEvenInTheInterpreter) {
  const auto through = [](const std::string& type, const std::string& number) {
    const Program program = with_body("y[0L] = f32(" + type + "(" + number + "))");
    return std::bit_cast<double>(interpret(program.host, {}).value()[0][16].second);
  };
  EXPECT_EQ(through("f16", "2049.0f"), 2048);
  EXPECT_EQ(through("f16", "2051.0f"), 2052);
  EXPECT_EQ(through("f16", "65519.0f"), 65504);
  EXPECT_GT(through("f16", "65520.0f"), 1e300);
  EXPECT_EQ(through("f16", "4.0e-8f"), 0x1p-24);
  EXPECT_EQ(through("bf16", "257.0f"), 256);
  EXPECT_EQ(through("bf16", "259.0f"), 260);
}

}  // namespace
}  // namespace heddle::ir

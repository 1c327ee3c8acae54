#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>

#include "generator/emit/function_printer.h"
#include "generator/emit/helpers.h"
#include "generator/emit/source_files.h"
#include "ir/parse.h"
#include "ir/rewrite.h"
#include "ir/verify.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string printed(const std::string& function) {
  const ir::Program program = ir::parse_program(function);
  ir::verify(program);
  return launcher_of(program.host, "f", {});
}

std::string value(const std::string& expr) {
  const std::string text = printed(
      "func f(a: i32, b: i32, u: u32, w: i64, c: u8, x: f32, y: f32, p: bool) { let v = " + expr +
      " }");
  const size_t start = text.find(" v = ") + 5;
  return text.substr(start, text.find(';', start) - start);
}

TEST(ExprPrinter, BracketsOnlyWhatNeedsThem) {
  EXPECT_EQ(value("(a + b) * a - (b - a) + a * b"), "(a + b) * a - (b - a) + a * b");
  EXPECT_EQ(value("x + (y + x)"), "x + (y + x)");
  EXPECT_EQ(value("a * (b / a)"), "a * (b / a)");
  EXPECT_EQ(value("-(-a)"), "-(-a)");
  EXPECT_EQ(value("(p ? a : b) + 1"), "(p ? a : b) + 1");
}

TEST(ExprPrinter, BracketsWhatCompilersWarnOf) {
  EXPECT_EQ(value("a + b >> 8"), "(a + b) >> 8");
  EXPECT_EQ(value("a & b | a"), "(a & b) | a");
  EXPECT_EQ(value("p || p && a < b"), "p || (p && a < b)");
}

TEST(ExprPrinter, LeavesOutConversionsThatCMakesAnyway) {
  EXPECT_EQ(value("i32(c) * i32(c)"), "c * c");
  EXPECT_EQ(value("w * i64(a) + 1L"), "w * a + 1");
  EXPECT_EQ(value("x * f32(a)"), "x * a");
}

TEST(ExprPrinter, KeepsConversionsThatChangeTheResult) {
  EXPECT_EQ(value("i64(a) * i64(b)"), "int64_t{a} * b");
  EXPECT_EQ(value("i64(u) - 1L"), "int64_t{u} - 1");
  EXPECT_EQ(value("1L << a"), "int64_t{1} << a");
  EXPECT_EQ(value("u32(c) << 28"), "static_cast<unsigned>(c) << 28");
  EXPECT_EQ(value("f32(a) / f32(b)"), "static_cast<float>(a) / b");
  EXPECT_EQ(value("sqrt(f64(x))"), "sqrt(static_cast<double>(x))");
  EXPECT_EQ(value("f64(f32(a)) + 1.0"), "static_cast<float>(a) + 1.0");
}

TEST(ExprPrinter, LiteralsReadBackExactly) {
  EXPECT_EQ(value("0.1f"), "0.1f");
  EXPECT_EQ(value("1.0000000000000004"), "1.0000000000000004");
  EXPECT_EQ(value("16777216.0f"), "16777216.0f");
  EXPECT_EQ(value("-0.0f"), "-0.0f");
  EXPECT_EQ(value("-2147483648"), "INT32_MIN");
}

TEST(FunctionPrinter, RenamesOnlyWhatCollides) {
  const std::string text =
      printed(R"(func f(class: i32, stream: i32, M_PI: i32, N: i32, out: *i32) {
      for i in 0 .. N { for i.2 in 0 .. i { out[0L] = class + stream + M_PI + i.2 } }
      for i.3 in 0 .. N { out[0L] = i.3 } })");
  EXPECT_THAT(text, HasSubstr("class_ + stream_ + M_PI_ + i_2"));
  EXPECT_THAT(text, HasSubstr("for (int i = 0; i < N; ++i) out[0] = i;"));
}

TEST(FunctionPrinter, KeepsTheUsersTypesInTheSignature) {
  const std::string text =
      printed(R"(func f(n: u64 "size_t", text: *i8 "char") { text[i64(n)] = 0_i8 })");
  EXPECT_THAT(text, HasSubstr("f(size_t n, char* text, "));
  EXPECT_THAT(text, HasSubstr("reinterpret_cast<int8_t*>(text)"));
}

TEST(FunctionPrinter, ViewsOfAStructArrayShareOneParameter) {
  const std::string text = printed(
      R"(func f(r_f64: *f64 view "r", r_i32: *const i32 view "r") { r_f64[1L] = f64(r_i32[0L]) })");
  EXPECT_THAT(text, HasSubstr("f(void* r, cudaStream_t"));
  EXPECT_THAT(text, HasSubstr("const int* r_i32 = static_cast<const int*>(r);"));
}

TEST(CodeWriter, BreaksLongLinesAtTheLoosestOperator) {
  std::string sum = "weight * cells[index]";
  for (int term = 0; term < 11; ++term) sum += " + weight * cells[index]";
  std::istringstream text(
      printed("func f(weight: f32, index: i64, cells: *f32) { cells[0L] = " + sum + " }"));
  int broken = 0;
  for (std::string line; std::getline(text, line);) {
    EXPECT_LE(line.size(), 100);
    broken += line.ends_with("] +") ? 1 : 0;
  }
  EXPECT_EQ(broken, 3);
}

// The function stands at line 1, its loop at 2 and the store at 3. The declaration has no place.
std::string attributed(const std::string& file_name, bool line_directives) {
  ir::Function function =
      ir::parse_program("func f(y: *i64) { for i in 0L .. 9L { let v = i * i y[i] = v } }").host;
  const auto file = std::make_shared<const ir::SourceFile>(ir::SourceFile{file_name});
  function.location = {file, 1};
  function.body = ir::rewrite_stmts(function.body, [&](const ir::Stmt& stmt) -> ir::Block {
    const ir::SourceLocation place{file, stmt.as<ir::ForLoop>() ? 2 : 3};
    return {ir::make(stmt.node().kind, stmt.as<ir::Declare>() ? ir::SourceLocation{} : place)};
  });
  return launcher_of(function, "f", {.line_directives = line_directives});
}

TEST(LineDirectives, GiveEachStatementItsOwnLineOrTheEnclosingOne) {
  const std::string text = attributed("a.c", true);
  EXPECT_THAT(text, testing::StartsWith("#line 1 \"a.c\"\nf("));
  EXPECT_THAT(text, HasSubstr("#line 2 \"a.c\"\n  for ("));
  EXPECT_THAT(text, HasSubstr("#line 2 \"a.c\"\n    const int64_t v"));
  EXPECT_THAT(text, HasSubstr("#line 3 \"a.c\"\n    y[i] = v;"));
  EXPECT_THAT(text, HasSubstr("#line 1 \"a.c\"\n  return "));
  EXPECT_THAT(text, testing::EndsWith("}\n#line 1 \"<heddle>\"\n"));
  EXPECT_THAT(attributed("a.c", false), Not(HasSubstr("#line")));
}

TEST(LineDirectives, KeepAFileNameInsideItsLiteral) {
  EXPECT_THAT(attributed("a\"b\\c\nd?\?/\xff.c", true), HasSubstr(R"("a\"b\\c\012d?\?/\377.c")"));
  EXPECT_THAT(attributed("é.c", true), HasSubstr("\"é.c\""));
}

TEST(Helpers, AreFoundInTheIr) {
  const ir::Program program = ir::parse_program(R"(func f(h: *f16, b: *bf16) {
    comment "heddle::split is only mentioned."
    b[0L] = bf16(f32(h[min(1L, 2L)]) + f32(b[1L]))
  })");
  EXPECT_THAT(helpers_of(program, {}),
              testing::ElementsAre("from_bfloat", "from_half", "min", "to_bfloat"));
  const std::string text = emit_source({program}, {}, default_target());
  EXPECT_THAT(text, HasSubstr("f(uint16_t* h, uint16_t* b,"));
  EXPECT_THAT(text, HasSubstr("heddle::from_bfloat(b[1])"));
}

namespace portable {
#define __host__
#define __device__
#include "templates/device/portable_helpers.cuh"
}  // namespace portable

TEST(Helpers, RoundABfloatToEven) {
  const auto through = [](float it) { return portable::from_bfloat(portable::to_bfloat(it)); };
  EXPECT_EQ(through(257), 256);
  EXPECT_EQ(through(-259), -260);
  EXPECT_EQ(through(257.01F), 258);
  EXPECT_EQ(through(3.4e38F), INFINITY);
  EXPECT_TRUE(std::isnan(through(std::bit_cast<float>(0x7f800001))));
}

TEST(Helpers, AreEmittedOnlyWhereUsed) {
  const std::string text = prelude_of(Linker(HelperNames{"store"}), default_target()).helpers;
  EXPECT_THAT(text, HasSubstr("void store_aligned("));
  EXPECT_THAT(text, HasSubstr(" Vector {"));
  EXPECT_THAT(text, Not(HasSubstr("load_aligned")));
  EXPECT_THAT(text, Not(HasSubstr("store_shifted")));
  EXPECT_EQ(prelude_of(Linker(HelperNames()), default_target()).helpers, "");
}

TEST(Header, RepeatsWhatIsTakenOnTrust) {
  const ir::Program program =
      ir::parse_program(R"(caveat waits "Assumes much." func f(n: i32) {})");
  EXPECT_THAT(emit_header({program}, {"_gpu"}, default_target()),
              HasSubstr("// Assumes much.\ncudaError_t f_gpu(int n, cudaStream_t stream);"));
}

}  // namespace
}  // namespace heddle

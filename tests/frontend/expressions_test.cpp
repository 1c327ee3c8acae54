#include <gtest/gtest.h>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

TEST(Expressions, CommonCasesNeedNoTemporaries) {
  expect_ir("void f(int i, float a, const float* x, float* y) { y[i] += a * x[i]; y[0]++; }",
            R"(func f(i: i32, a: f32, x: *const f32, y: *f32) {
                 y[i64(i)] = y[i64(i)] + a * x[i64(i)]
                 y[0L] = y[0L] + 1.0f })");
}

TEST(Expressions, ConversionsAreExplicit) {
  expect_ir(R"(void f(unsigned char b, float x, int n, long w) {
                 b += 3; b++; n *= 0.5; x = x + 0.1; n = x > 0.1f; w <<= b; b = !x; })",
            R"(func f(b: u8, x: f32, n: i32, w: i64) {
                 b = u8(i32(b) + 3); b = u8(i32(b) + 1); n = i32(f64(n) * 0.5)
                 x = f32(f64(x) + 0.1); n = i32(x > 0.1f); w = w << i32(b)
                 b = u8(i32(!(x != 0.0f))) })");
}

TEST(Expressions, ConstantsAreFolded) {
  expect_ir(R"(#include <math.h>
               enum { WIDE = 7 };
               static const double half = 1 / 2.0;
               void f(int n, double d, float x) {
                 n = WIDE + (int)sizeof(short) + 'a'; d = half; x = -INFINITY; x = NAN; })",
            R"(func f(n: i32, d: f64, x: f32) { n = 7 + 2 + 97; d = 0.5; x = -@inff; x = @nanf })");
}

TEST(Expressions, SideEffectsRunOnlyWhenReached) {
  expect_ir("void f(int a, int b, int c) { c = a && b++; c = a ? ++b : 2; }",
            R"(func f(a: i32, b: i32, c: i32) {
                 let holds = a != 0
                 if holds { let b_before = b; b = b_before + 1; holds = b_before != 0 }
                 c = i32(holds)
                 let chosen: i32
                 if a != 0 { b = b + 1; chosen = b } else { chosen = 2 }
                 c = chosen })");
}

TEST(Expressions, ACompoundTargetIsEvaluatedOnce) {
  expect_ir("void f(int k, int* a) { a[k++] += 2; }",
            R"(func f(k: i32, a: *i32) {
                 let k_before = k; k = k_before + 1
                 a[i64(k_before)] = a[i64(k_before)] + 2 })");
}

TEST(Expressions, AnEarlierOperandKeepsItsValue) {
  expect_ir("void f(int k, int* a) { a[++k] = k; }",
            "func f(k: i32, a: *i32) { let operand = k; k = k + 1; a[i64(k)] = operand }",
            "in.cpp");
}

TEST(Expressions, LibraryCallsGetTheirCNames) {
  expect_ir(R"(#include <math.h>
               #include <stdlib.h>
               void f(int n, float x) { x = sqrt(x); x = __builtin_fmaxf(x, 0); n = abs(n);
                                        n = isnan(x); })",
            R"(func f(n: i32, x: f32) {
                 x = f32(sqrt(f64(x))); x = fmaxf(x, 0.0f); n = n < 0 ? -n : n; n = i32(x != x) })");
}

TEST(Expressions, OverloadsChooseThePrecision) {
  expect_ir(R"(#include <algorithm>
               #include <cmath>
               void f(int n, float x, double d) {
                 x = std::abs(std::exp(x)); d = std::pow(x, n); x = std::max(x, 1.0f); })",
            R"(func f(n: i32, x: f32, d: f64) {
                 x = fabsf(expf(x)); d = pow(f64(x), f64(n)); x = x < 1.0f ? 1.0f : x })",
            "in.cpp");
}

TEST(Expressions, TheUsersOwnFunctionIsNotTheLibrarys) {
  expect_ir(
      "static float y0f(float v) { return 2 * v; } static int round(int v) { return v + 1; }"
      "void f(int n, float x) { n = round(n); x = y0f(x); }",
      "func f(n: i32, x: f32) { n = n + 1; x = 2.0f * x }");
}

TEST(Memory, ArraysBecomeFlat) {
  expect_ir(
      "void f(int m, int n, int i, double a[][m][n], float b[restrict 4][8]) {"
      "  b[i][1] = a[i][2][m]; }",
      R"(func f(m: i32, n: i32, i: i32, a: *f64, b: *f32 restrict) {
                 b[i64(i) * 8L + 1L] = f32(a[(i64(i) * i64(m) + 2L) * i64(n) + i64(m)]) })");
}

TEST(Memory, AnExtentKeepsItsValueFromEntry) {
  expect_ir("void f(int n, int a[n][n]) { n = 1; a[n][0] = 5; }",
            R"(func f(n: i32, a: *i32) { let extent = i64(n); n = 1; a[i64(n) * extent] = 5 })");
}

TEST(Memory, PointersStayVariables) {
  expect_ir(R"(void f(int n, float* a, const float* b) {
                 float* row = a + n; row--; const float* in = b != 0 ? &b[2] : a; *row = in[-1]; })",
            R"(func f(n: i32, a: *f32, b: *const f32) {
                 let row = &a[i64(n)]; row = &row[-1L]
                 let in = bool(b) ? &b[2L] : a
                 row[0L] = in[-1L] })");
}

TEST(Memory, LocalArraysAreFlatAndZeroedWhereUnsaid) {
  expect_ir("void f(int* a) { int t[2][2] = {{1}, {2, 3}}; int* row = t[1]; *a = row[1]; }",
            R"(func f(a: *i32) {
                 local t: i32[4]
                 t[0L] = 0; t[1L] = 0; t[2L] = 0; t[3L] = 0; t[0L] = 1; t[2L] = 2; t[3L] = 3
                 let row = 1L * 2L
                 a[0L] = t[row + 1L] })");
}

TEST(Memory, AConstIntCanSizeALocalArray) {
  expect_ir("void f(int* a) { const int k = 4; int t[k]; t[1] = k; *a = t[1]; }",
            "func f(a: *i32) { local t: i32[4]; t[1L] = 4; a[0L] = t[1L] }");
}

TEST(Signature, GlobalsFollowByNameAndThenTheResult) {
  expect_ir(R"(#include <stddef.h>
               float zoom, *base; extern const short table[2];
               long long f(size_t n, const char* s) { return zoom + table[n] + *base; })",
            R"(func f(n: u64 "size_t", s: *const i8 "char", base: *f32, table: *const i16,
                      zoom: f32, result: *i64 "long long") {
                 result[0L] = i64(zoom + f32(i32(table[i64(n)])) + base[0L]) })");
}

TEST(Signature, ATableWithKnownValuesIsNoParameter) {
  expect_ir(
      R"(const short grid[2][2] = {{1}, {3, 4}}; static const struct { int a; float b; } k = {5, 6};
               __attribute__((weak)) const int open[1] = {7};
               void f(int n, float* y) { static const char own[] = "a";
                                         *y = grid[n][1] + own[n] + open[n] + k.b; })",
      R"(func f(n: i32, y: *f32, open: *const i32) table own: i8[97_i8, 0_i8]
                   table grid: i16[1_i16, 0_i16, 3_i16, 4_i16] {
                 y[0L] = f32(i32(grid[i64(n) * 2L + 1L]) + i32(own[i64(n)]) + open[i64(n)]) + 6.0f })");
}

}  // namespace
}  // namespace heddle

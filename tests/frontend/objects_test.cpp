#include <gtest/gtest.h>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

TEST(Structs, AnArrayHasAViewForEachScalarType) {
  expect_ir(R"(struct R { char flag; double value; int raw[3]; };
               void f(long i, struct R* r) { r[i].value = r[i].raw[1]; })",
            R"(func f(i: i64, r_f64: *f64 view "r", r_i32: *i32 view "r") {
                 r_f64[i * 4L + 1L] = f64(r_i32[i * 8L + 4L + 1L]) })");
}

TEST(Structs, OneThatIsNotIndexedExpandsIntoTheFieldsUsed) {
  expect_ir(R"(struct S { const char* label; long n; float* a; int seen; };
               void f(struct S* s) { if (s) s->seen = s->a[s->n]; })",
            R"(func f(has_s: bool, s_n: i64, s_a: *f32, s_seen: *i32) {
                 if has_s { s_seen[0L] = i32(s_a[s_n]) } })");
}

TEST(Structs, ALocalOneIsItsScalars) {
  expect_ir("struct P { int x, y; }; void f(int* a) { struct P p = {*a}; *a = p.y; }",
            R"(func f(a: *i32) { let p_x: i32; let p_y: i32; p_x = a[0L]; p_y = 0; a[0L] = p_y })");
}

TEST(Globals, AWrittenOneIsAVariableIfNoPointerCanReachIt) {
  expect_ir("int count; void f(float* a) { count++; *a = count; }",
            R"(func f(a: *f32, count_home: *i32) {
                 let count = count_home[0L]
                 count = count + 1; a[0L] = f32(count)
                 count_home[0L] = count })");
  expect_ir("int count; void f(int* a) { count++; *a = 0; }",
            "func f(a: *i32, count: *i32) { count[0L] = count[0L] + 1; a[0L] = 0 }");
}

TEST(Globals, AStaticLocalIsOneUnlessNothingWritesIt) {
  expect_ir("void f(int* a) { static int calls, step = 2; calls += step; *a = 0; }",
            "func f(a: *i32, calls: *i32) { calls[0L] = calls[0L] + 2; a[0L] = 0 }");
}

TEST(Pointers, AnEndComesAsItsDistanceFromTheBeginning) {
  expect_ir("void f(float* begin, float* end) { *begin = end - begin; }",
            R"(func f(begin: *f32, end_offset: i64 "ptrdiff_t") {
                 begin[0L] = f32(end_offset - 0L) })");
}

TEST(Calls, ThatSetTheHostsThreadsAreSkippedOnlyByLaunchers) {
  const std::string source =
      "#include <omp.h>\nvoid f(int n, int* a) {\nomp_set_num_threads(n);\n"
      "for (int i = 0; i < n; i++) a[i] = i; }";
  EXPECT_EQ(translate_files({{"in.c", source}}, {.functions = {"f"}}).names.size(), 1U);
  const Outcome calls = translate_files(
      {{"in.c", source}}, {.functions = {"f"}, .wants_launchers = false, .wants_calls = true});
  EXPECT_GT(calls.translation.functions.at(0).call_site.value().begin, source.find("(n);"));
}

TEST(Structs, TheExtentsInAUnionComeByValue) {
  expect_ir(
      "struct S { union { int n[2]; long* far; }; }; void f(struct S* s, int* a) { *a = s->n[1]; }",
      R"(func f(s_n_0: i32, s_n_1: i32, a: *i32) {
                 local s_n: i32[2]; s_n[0L] = s_n_0; s_n[1L] = s_n_1; a[0L] = s_n[1L] })");
}

TEST(References, AreValuesUnlessWritten) {
  expect_ir("void f(const int& n, double& sum) { sum += n; }",
            "func f(n: i32, sum: *f64) { sum[0L] = sum[0L] + f64(n) }", "in.cpp");
}

TEST(Containers, AVectorIsItsDataAndItsSize) {
  expect_ir(R"(#include <vector>
               void f(const std::vector<int>& v, int* out) { *out = v.back(); })",
            R"(func f(v: *const i32, v_size: u64 "size_t", out: *i32) {
                 out[0L] = v[i64(v_size) - 1L] })",
            "in.cpp");
}

TEST(Bytes, MemsetIsALoopOverElements) {
  expect_ir(R"(#include <string.h>
               void f(int n, short* a) { memset(a, 1, sizeof *a * n); })",
            R"(func f(n: i32, a: *i16) {
                 let target = a
                 let index = 0L
                 while index < i64(n) { target[index] = 257_i16 } next { index = index + 1L } })");
}

TEST(Pointers, WithinOneArrayAreComparedByPosition) {
  expect_ir("long f(long n, int* a) { int* p = a; while (p < a + n) p++; return p - a; }",
            R"(func f(n: i64, a: *i32, result: *i64) {
                 let p: i64
                 p = 0L
                 while p < n { p = p + 1L }
                 result[0L] = p - 0L })");
}

TEST(Jumps, AForwardGotoIsABranch) {
  expect_ir("void f(int n, int* a) { if (n) goto end; *a = 1; end: a[1] = 2; }",
            "func f(n: i32, a: *i32) { if n != 0 { } else { a[0L] = 1 } a[1L] = 2 }");
}

}  // namespace
}  // namespace heddle

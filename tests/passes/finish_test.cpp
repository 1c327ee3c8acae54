#include "generator/emit/function_printer.h"
#include "generator/emit/name_rows.h"
#include "generator/gpu/finish/expand_unrolled.h"
#include "generator/gpu/finish/merge_variants.h"
#include "generator/gpu/finish/settle_constants.h"
#include "generator/gpu/finish/share_values.h"
#include "generator/parallelize/nests/outline_kernels.h"
#include "generator/tools/harness/emulated_text.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/passes/pass_testing.h"
#include "tests/support/interpreter.h"

namespace heddle {
namespace {

ir::Program as_one_nest(ir::Program program, const PassContext& /*context*/) {
  for (ir::Function& kernel : program.kernels) kernel.location = {};
  return program;
}

std::string kernel(const std::string& label, int threads, const std::string& body) {
  const std::string count = std::to_string(threads);
  return "kernel \"" + label + "\" threads " + count + " grid 1 block " + count + " {" + body + "}";
}

std::string printed(const std::string& kernels, std::vector<PassFunction> last = {}) {
  last.insert(last.begin(), {outline_kernels, as_one_nest, merge_variants, settle_constants});
  const ir::Program program = run_passes(last, in_function(kernels)).program;
  return kernels_of(program, {}) + launcher_of(program.host, "int f", {});
}

const std::string large = kernel(
    "large", 128,
    "unrolled for u in 0 .. $rows(8) { if $rows(8) > $pad(4) { c[i64(u)] = a[i64($pad(4))] } }");
const std::string small = kernel(
    "small", 64,
    "unrolled for v in 0 .. $rows(1) { if $rows(1) > $pad(4) { d[i64(v)] = a[i64($pad(4))] } }");

TEST(MergeVariants, MakesOneTemplateOfWhatDiffersInConstants) {
  const std::string text = printed(large + small);
  EXPECT_EQ(count_of(text, "__global__"), 1);
  EXPECT_THAT(text, HasSubstr("template <int rows, int threads>\n"
                              "__global__ void __launch_bounds__(threads) f_variant("));
  EXPECT_THAT(text, HasSubstr("constexpr int pad = 4;"));
  EXPECT_THAT(text, HasSubstr("#pragma unroll\n  for (int u = 0; u < rows; ++u)"));
  EXPECT_THAT(text, HasSubstr("if constexpr (rows > pad)"));
  EXPECT_THAT(text, HasSubstr("f_small = f_variant</*rows=*/1, /*threads=*/64>;"));
  EXPECT_THAT(text, HasSubstr("f_small<<<1, 64, 0, stream>>>(a, d)"));
}

TEST(MergeVariants, TellsTheEmulatorEachInstancesBounds) {
  const std::string text = emulated_text(printed(large + small));
  EXPECT_THAT(text, HasSubstr("Launch(f_large, {\"f_large\", 128}"));
  EXPECT_THAT(text, HasSubstr("Launch(f_small, {\"f_small\", 64}"));
}

TEST(MergeVariants, IsUndoneToWriteLoopsOut) {
  const std::string text = printed(large + small, {expand_unrolled});
  EXPECT_EQ(count_of(text, "__global__"), 2);
  EXPECT_THAT(text, HasSubstr("c[7] = a["));
  EXPECT_THAT(text, Not(ContainsRegex("template|d\\[")));
}

TEST(MergeVariants, MakesOneKernelOfEqualOnes) {
  const std::string text = printed(large + large);
  EXPECT_EQ(count_of(text, "__global__"), 1);
  EXPECT_EQ(count_of(text, "f_large<<<"), 2);
  EXPECT_THAT(text, Not(HasSubstr("template")));
}

TEST(MergeVariants, KeepsApartWhatDiffersInAnythingElse) {
  const std::string first =
      kernel("first", 32, "c[m + i64($rows(2))] = a[n + i64($rows(2))] + 1.0f");
  for (const char* body : {"c[m + i64($rows(2))] = a[n + i64($rows(2))] + 2.0f",
                           "c[n + i64($rows(2))] = a[m + i64($rows(2))] + 1.0f",
                           "c[m + i64($rows(2))] = a[n + i64($rows(3))] + 1.0f",
                           "c[m + i64($rows(2))] = a[n + i64($cols(2))] + 1.0f",
                           "c[m + i64($rows(2))] = a[n + 2L] + 1.0f"}) {
    EXPECT_EQ(count_of(printed(first + kernel("second", 32, body)), "__global__"), 2) << body;
  }
  EXPECT_EQ(run_passes({outline_kernels, merge_variants}, in_function(large + large))
                .program.kernels.size(),
            2U);
}

TEST(SettleConstants, DropsLoopsOfOneTripAndDecidedTests) {
  const std::string text = printed(kernel(
      "only", 32,
      "for e in 2 .. $end(3) { let x = a[i64(e)] if $end(3) > 1 { c[0L] = x } else { d[0L] = x } }"
      "for e in 0 .. 1 { if n > 0L { break } let x = b[0L] c[1L] = x }"));
  EXPECT_THAT(text, HasSubstr("  const float x = a[2];\n  c[0] = x;\n  for (int e = 0; e < 1;"));
}

TEST(ShareValues, KeepsOneOfEqualVariablesThatNothingChanges) {
  const auto shared = [](const std::string& between) {
    return run_pass(share_values, in_function("let u = m let x = u * 2L c[x] = 1.0f " + between +
                                              " let x.2 = u * 2L d[x.2] = 1.0f"))
        .text;
  };
  EXPECT_THAT(shared(""), HasSubstr("d[x] ="));
  EXPECT_THAT(shared("u = n"), HasSubstr("d[x.2] ="));
  EXPECT_THAT(shared("x = n"), HasSubstr("d[x.2] ="));
  EXPECT_THAT(
      run_pass(share_values, in_function("let x = c[0L] c[0L] = a[0L] let x.2 = c[0L] d[0L] = x.2"))
          .text,
      HasSubstr("= x.2"));
}

// Also checks that the names change no result, and work out nothing that is undefined.
std::string with_rows(const std::string& body) {
  const ir::Function before =
      ir::parse_program("func f(n: i64, far: i64, a: *const i32, c: *i32) {" + body + "}").host;
  const ir::Function after = with_named_rows(before);
  ir::verify({after});
  const auto wanted = interpret(before, {4, INT64_MAX});
  EXPECT_TRUE(wanted);
  EXPECT_EQ(interpret(after, {4, INT64_MAX}), wanted);
  return ir::to_text(after);
}

TEST(NameRows, NamesAStencilsRowsByTheirPlaces) {
  EXPECT_THAT(with_rows("for i in 1L .. n { for j in 0L .. n { c[i * n + j] = "
                        "a[(i - 1L) * n + j] - a[j + i * n - 1L] * a[(i + 1L) * n - j] } }"),
              HasSubstr("c[i * n + j] = a_up[j] - a_mid[j - 1L] * a_down[-j]"));
}

TEST(NameRows, NamesARowAndAColumnThatRepeat) {
  EXPECT_THAT(with_rows("for i in 0L .. n { let u = i % 2L c[i * n + u * 2L + i % 3L] = "
                        "c[i * n + u * 2L + i % 3L + 1L] * c[i * n + u * 2L + i % 3L + 2L] }"),
              HasSubstr("c_row[column] = c_row[column + 1L] * c_row[column + 2L]"));
}

TEST(NameRows, FormsNothingThatTheCodeMaySkipOrChange) {
  const std::string far = "a[far * n] + a[far * n + 1L] + a[far * n + 2L]";
  with_rows("c[0L] = n < 0L ? " + far + " : 0");
  with_rows("c[0L] = i32(n < 0L && " + far + " > 0)");
  with_rows("for j in 0L .. n - 4L { c[j] = " + far + " } if n < 0L { c[0L] = " + far + " }");
  with_rows("let u = 1L c[u * n] = 1 u = 2L c[u * n + 1L] = 2 c[u * n + 2L] = 3");
}

}  // namespace
}  // namespace heddle

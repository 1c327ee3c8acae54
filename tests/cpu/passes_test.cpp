// What the CPU's passes decide. programs_test.py runs what they write.
#include "generator/cpu/cpu_passes.h"
#include "generator/cpu/written_spans.h"
#include "generator/emit/source_files.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

PassResult lowered(const std::string& body) {
  std::vector<PassFunction> passes;
  for (const Pass& pass : cpu_passes()) passes.push_back(pass.run);
  return run_passes(passes, in_function(body), default_target(Platform::Cpu));
}

// The emitted text of the first kernel with this label.
std::string kernel_of(const std::string& body, const std::string& label = "kernel") {
  const std::string text =
      emit_source({lowered(body).program}, {"_cpu"}, default_target(Platform::Cpu));
  const size_t begin = text.find("void f_" + label + "(");
  EXPECT_NE(begin, std::string::npos) << text;
  return begin == std::string::npos ? "" : text.substr(begin, text.find("\n}\n", begin) - begin);
}

const std::string sum_of_rows =
    "for i in 0L .. m { let sum = 0.0f for j in 0L .. n { sum = sum + a[i * n + j] } c[i] = sum }";
const std::string sum_of_columns =
    "for j in 0L .. n { let sum = 0.0f for i in 0L .. m { sum = sum + a[i * n + j] } c[j] = sum }";

std::string product(const std::string& size, const std::string& term) {
  return "for i in 0L .. " + size + " { for j in 0L .. " + size +
         " { let sum = 0.0f for p in 0L .. k { sum = sum + " + term + " } c[i * n + j] = sum } }";
}

TEST(Workgroups, ComeFromTheWorkloads) {
  const std::string text =
      lowered("for i in 0L .. m { for j in 1L .. n { c[i * n + j] = 0.0f } }").text;
  EXPECT_THAT(text, HasSubstr("heddle::axis(1L, n, 64L)"));
  EXPECT_THAT(text, HasSubstr("heddle::axis(0L, m, 1L)"));
}

TEST(Workgroups, ShareOnlyTheOuterLoopOfATriangle) {
  const std::string text =
      lowered("for i in 0L .. n { for j in 0L .. i { c[i * n + j] = 0.0f } }").text;
  EXPECT_EQ(count_of(text, "heddle::axis("), 1);
  EXPECT_THAT(text, HasSubstr("heddle::for_each_thread(8L)"));
}

TEST(Workgroups, OfASumIgnoreTheNumberOfThreads) {
  const std::string text = lowered("for i in 0L .. n { c[0L] = c[0L] + a[i] }").text;
  EXPECT_THAT(text, HasSubstr("heddle::share_out(i64($most_parts(256))"));
  EXPECT_THAT(text, Not(HasSubstr("for_each_thread")));
}

TEST(Sums, RunInLanesAlongRowsAndInStripsAcrossThem) {
  EXPECT_THAT(kernel_of(sum_of_rows), HasSubstr("sum_lanes[lane] += a[i * n + j];"));
  EXPECT_THAT(kernel_of(sum_of_columns), HasSubstr("sum_strip[j - j_first] += a[i * n + j];"));
  EXPECT_THAT(kernel_of(sum_of_columns, "narrow"), Not(HasSubstr("_strip")));
}

TEST(Strips, NeedTheSameTripsInEachIteration) {
  EXPECT_THAT(kernel_of("for j in 0L .. n { let sum = 0.0f for i in 0L .. m {"
                        "  if sum > 1.0f { break } sum = sum + a[i * n + j] } c[j] = sum }"),
              Not(HasSubstr("_strip")));
}

TEST(Dots, PackWhatOneOperandAloneDecides) {
  EXPECT_THAT(kernel_of(product("n", "2.0f * a[i * k + p] * b[p * n + j]")),
              HasSubstr("= 2.0f * a[i * k + p];"));
}

TEST(Dots, AreNotPackedWhereTheyAreSmall) {
  const std::string term = "a[i * k + p] * b[p * n + j]";
  EXPECT_THAT(lowered(product("8L", term)).text, HasSubstr("a_packed"));
  EXPECT_THAT(lowered(product("3L", term)).text, Not(HasSubstr("a_packed")));
}

TEST(Transposes, TileOnlyLoadsThatEveryIterationMakes) {
  const auto turning = [](const std::string& value) {
    return kernel_of("for i in 0L .. m { for j in 0L .. n { c[j * m + i] = " + value + " } }");
  };
  EXPECT_THAT(turning("a[i * n + j]"), HasSubstr("a_tile["));
  EXPECT_THAT(turning("i < k ? a[i * n + j] : 0.0f"), Not(HasSubstr("a_tile[")));
}

TEST(Marks, StayOffLoopsWhoseOwnAccessesACompilerCouldReorder) {
  const auto is_marked = [](const std::string& body) {
    return count_of(kernel_of("for i in 0L .. n {" + body + "}"), "HEDDLE_VECTORIZE") > 0;
  };
  EXPECT_TRUE(is_marked("c[2L * i] = a[i] c[2L * i + 1L] = c[2L * i]"));
  EXPECT_FALSE(is_marked("c[i * k + s] = 1.0f d[i] = c[i * k + t]"));
  // The guard lets a be c.
  EXPECT_FALSE(
      is_marked("let sum = 0.0f for j in 0L .. 3L {"
                "  sum = sum + a[3L * i + j] + a[3L * i] c[3L * i + j] = sum }"));
  EXPECT_FALSE(is_marked("local w: f32[2] w[0] = a[i] w[1] = 0.0f c[i] = w[i32(s)]"));
}

TEST(Restrict, IsOnlyOnArraysThatTheGuardKeepsApart) {
  const std::string body = "for i in 0L .. n { c[i] = a[i] + b[i + 1L] }";
  EXPECT_THAT(kernel_of(body), HasSubstr("* __restrict b"));
  EXPECT_EQ(count_of(kernel_of(body), "__restrict"), 1);
  EXPECT_THAT(kernel_of(body, "in_order"), Not(HasSubstr("__restrict")));
}

TEST(Updates, ThatThreadsCannotShareAreSaidToRunOnOne) {
  const PassResult anywhere = lowered("for i in 0L .. n { c[ids[i]] = c[ids[i]] + a[i] }");
  EXPECT_THAT(messages_of(anywhere), HasSubstr("adds into cells that depend on data"));
  EXPECT_THAT(anywhere.text, Not(HasSubstr("atomic")));
  EXPECT_THAT(messages_of(lowered("for i in 1L .. n { c[i] = c[i - 1L] + a[i] }")),
              HasSubstr("needs the running value"));
  EXPECT_THAT(
      messages_of(lowered("for i in 0L .. n { c[i64(bytes[i])] = c[i64(bytes[i])] + a[i] }")),
      Not(HasSubstr("one thread")));
}

TEST(Updates, GetABinForEachCellThatTheyMayReach) {
  const auto binned = [](const std::string& id) {
    return lowered("for i in 0L .. n { c[" + id + "] = c[" + id + "] + a[i] }").text;
  };
  EXPECT_THAT(binned("i64(i32(bytes[i]) >> 4)"), HasSubstr("$c_cells(16)"));
  EXPECT_THAT(binned("ids[i] & 1023L"), HasSubstr("$c_cells(1024)"));
  EXPECT_THAT(binned("ids[i] % 10L"), HasSubstr("$c_cells(19)"));
  EXPECT_THAT(binned("ids[i] & 8191L"), Not(HasSubstr("$c_cells")));
}

TEST(WrittenSpans, CoverEveryStore) {
  const auto spans = [](const std::string& body) {
    return ir::to_text(written_spans(ir::parse_program(in_function(body)).host).body);
  };
  EXPECT_THAT(spans("for i in 1L .. n { c[i] = a[i] }"), HasSubstr("writes(watch, c, 1L, n)"));
  EXPECT_THAT(spans("let p = c if k > 0L { p = d } p[3L] = 0.0f"),
              HasSubstr("writes(watch, d, 3L, 4L)"));
  EXPECT_THAT(spans("c[ids[0L]] = 0.0f"), HasSubstr("writes_anywhere"));
  EXPECT_THAT(spans("let p = &c[k] p[3L] = 0.0f"), HasSubstr("writes_anywhere"));
}

}  // namespace
}  // namespace heddle

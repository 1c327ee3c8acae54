// Contractions: which nests are dots, and how those are tiled, copied and multiplied.
#include <algorithm>

#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/plan/choose_tiles.h"
#include "generator/gpu/tile/coalesce_async_copies.h"
#include "generator/gpu/tile/pad_shared.h"
#include "generator/gpu/tile/pipeline_copies.h"
#include "generator/gpu/tile/place_barriers.h"
#include "generator/gpu/tile/unroll_dots.h"
#include "generator/parallelize/dots/find_dots.h"
#include "ir/parse.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/text.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string plane(const std::string& body, const std::string& columns = "n") {
  return in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. " + columns + " {" + body +
                   "} }");
}

std::string sum_over(const std::string& update, const std::string& steps = "k") {
  return "let sum = 0.0f for p in 0L .. " + steps + " {" + update + "} c[i * n + j] = sum";
}

const std::string multiply_add = "sum = sum + a[i * k + p] * b[p * n + j]";

PassResult found(const std::string& body) { return run_pass(find_dots, plane(body)); }

PassResult lowered(const std::string& body, const Target& target = default_target()) {
  return run_passes({find_dots, choose_tiles, unroll_dots, coalesce_async_copies, pad_shared,
                     pipeline_copies, bind_grid, place_barriers},
                    plane(body), target);
}

std::string large_kernel(const std::string& body) {
  return kernel_in(lowered(body).text, "kernel");
}

TEST(FindDots, TakesAnyUpdateOfOperandsThatEachIgnoreALoop) {
  const std::string text =
      found(sum_over("let x = a[p * m + i] sum = fminf(sum, x + b[j * k + p])")).text;
  EXPECT_THAT(text, HasSubstr("dot sum for p in 0L .. k"));
  EXPECT_THAT(text, HasSubstr("rows a.2 = a[p * m + i]"));
  EXPECT_THAT(text, HasSubstr("columns b.2 = b[j * k + p]"));
}

TEST(FindDots, LeavesOneRowOrColumnToTheReductions) {
  const std::string text = found(sum_over(multiply_add)).text;
  EXPECT_THAT(text, HasSubstr("if m > 1L && n > 1L"));
  EXPECT_THAT(kernel_in(text, "untiled"), HasSubstr("for p in"));
}

TEST(FindDots, TakesSeveralSummedLoopsAsOne) {
  const std::string text =
      found(
          sum_over("for q in 0L .. 3L { sum = sum + a[(i * k + p) * 3L + q] * b[p * s + q + j] }"))
          .text;
  EXPECT_THAT(text, HasSubstr("dot sum for p_q in 0L .. max(k, 0L) * 3L"));
  EXPECT_THAT(text, HasSubstr("rows a.2 = a[i * k * 3L + p_q]"));
  EXPECT_THAT(text, HasSubstr("heddle::digit(p_q, 1L, 3L)"));
}

TEST(FindDots, PadsATriangularSumAndChecksItsResult) {
  const std::string text = found(sum_over(multiply_add, "i")).text;
  EXPECT_THAT(text, HasSubstr("rows a.2 = p < i ? a[i * k + p] : 0.0f"));
  EXPECT_THAT(text, HasSubstr("if sum != sum {"));
}

TEST(FindDots, MasksAnUpdateThatNoZeroLeavesAlone) {
  const std::string text = found(sum_over("sum = sum + (a[i * k + p] - b[p * n + j])", "i")).text;
  EXPECT_THAT(text, HasSubstr("{ mask != 0 ? "));
}

TEST(FindDots, AsksTheLauncherNothingThatATrianglesCornersSettle) {
  EXPECT_THAT(found(sum_over(multiply_add, "i + 1L")).text, HasSubstr("if m > 1L && n > 1L {"));
}

TEST(FindDots, StoresOnlyATrianglesResultsAndSkipsItsEmptyRow) {
  const std::string text =
      kernel_in(run_pass(find_dots, plane(sum_over(multiply_add), "i")).text, "kernel");
  EXPECT_THAT(text, HasSubstr("parallel for i in 1L .. m"));
  EXPECT_THAT(text, HasSubstr("if j < i {"));
}

TEST(FindDots, GivesEachOfTwoProductsAKernel) {
  const std::string text = found(R"(let u = 0.0f let v = 1.0f
      for p in 0L .. k { u = u + a[i * k + p] * b[p * n + j] v = v + a[i * k + p] * b[s + p * n + j] }
      c[i * n + j] = u * v)")
                               .text;
  EXPECT_EQ(count_of(text, "dot "), 2);
  EXPECT_THAT(text, HasSubstr("scratch u_saved"));
}

TEST(FindDots, SaysWhyItDeclines) {
  const auto why = [](const std::string& update) {
    const PassResult result = found(sum_over(update));
    EXPECT_THAT(result.text, Not(HasSubstr("dot sum")));
    return messages_of(result);
  };
  EXPECT_THAT(why("sum = sum + a[i + j + p] * b[j]"), HasSubstr("no two parallel loops"));
  EXPECT_THAT(why("sum = sum + a[i] * b[j] * f32(p)"), HasSubstr("needs a loop's counter"));
  EXPECT_THAT(why("if a[i * k + p] > 0.0f { sum = sum + b[p * n + j] }"),
              HasSubstr("only under a condition"));
  EXPECT_THAT(why("sum = sum > a[i] ? sum : b[j + p]"), HasSubstr("under a test of the sum"));
  EXPECT_THAT(why("sum = sum + a[i] * c[m * n + j]"), HasSubstr("also written"));
}

TEST(ChooseTiles, CutsASumOnlyIfItMayBeRegrouped) {
  const auto is_cut = [](const std::string& update, bool strict_fp) {
    Diagnostics diagnostics;
    const PassContext context{default_target(), diagnostics, strict_fp};
    const ir::Program dots = find_dots(ir::parse_program(plane(sum_over(update))), context);
    return to_text(choose_tiles(dots, context)).find("kernel \"combine\"") != std::string::npos;
  };
  EXPECT_TRUE(is_cut(multiply_add, false));
  EXPECT_FALSE(is_cut(multiply_add, true));
  EXPECT_TRUE(is_cut("sum = fminf(sum, a[i * k + p] + b[p * n + j])", true));
  EXPECT_FALSE(is_cut("sum = sum * a[i * k + p] + b[p * n + j]", false));
}

TEST(ChooseTiles, GivesMaskedDoublesFewerAccumulators) {
  const auto most_accumulators = [](const std::string& steps) {
    const std::string body = "let sum = 0.0 for p in 0L .. " + steps +
                             " { sum = sum + (f64(a[i * k + p]) - f64(b[p * n + j])) }"
                             " c[i * n + j] = f32(sum)";
    int64_t most = 0;
    const PassResult result = run_passes({find_dots, choose_tiles}, plane(body));
    ir::visit_stmts(result.program.host.body, [&](const ir::Stmt& stmt) {
      const auto* it = stmt.as<ir::Kernel>();
      if (!it || it->root != ir::RootOperation::Dot) return;
      const int rows = it->plan->axis_of({"i"});
      most = std::max(most, *ir::evaluate(ir::count_along(it->plan->layout.registers, rows)));
    });
    return most;
  };
  EXPECT_LT(most_accumulators("i"), most_accumulators("k"));
}

TEST(UnrollDots, LeavesFillsToTheNextPassAndKeepsTheResult) {
  const PassResult result =
      run_checked({find_dots, choose_tiles, unroll_dots}, plane(sum_over(multiply_add)),
                  {{33, 40, 37}, {3, 4, 1100}});
  const std::string text = kernel_in(result.text, "kernel");
  EXPECT_THAT(text, HasSubstr("team for step"));
  EXPECT_THAT(text, Not(HasSubstr("async")));
  EXPECT_THAT(text, Not(HasSubstr("barrier")));
}

TEST(UnrollDots, ChoosesTheMultiplierByTheUpdate) {
  const auto multiplier_of = [](const std::string& body) { return messages_of(lowered(body)); };
  EXPECT_THAT(multiplier_of(sum_over(multiply_add)), HasSubstr("the fma multiplier"));
  EXPECT_THAT(multiplier_of(sum_over("sum = fminf(sum, a[i * k + p] + b[p * n + j])")),
              HasSubstr("the scalar multiplier"));
  EXPECT_THAT(large_kernel(sum_over("sum = sum - a[i * k + p] * b[p * n + j]")),
              HasSubstr("fmaf(-"));
  EXPECT_THAT(multiplier_of(R"(let sum = 0 for p in 0L .. k {
      sum = sum + i32(bytes[i * k + p]) * i32(bytes[s + j * k + p]) } c[i * n + j] = f32(sum))"),
              HasSubstr("the dot4 multiplier"));
}

TEST(OperandTiles, CopyVectorsOnlyOfCellsThatStayNeighbours) {
  const PassResult result = lowered(sum_over(multiply_add));
  EXPECT_THAT(result.text, HasSubstr("heddle::copy_vector_async::<4>(&b_tile"));
  EXPECT_THAT(result.text, Not(HasSubstr("heddle::copy_vector_async::<4>(&a_tile")));
  EXPECT_THAT(messages_of(result), HasSubstr("'a' is copied cell by cell"));
}

TEST(OperandTiles, ArePaddedOnlyWhereItHelps) {
  const std::string remarks = messages_of(lowered(sum_over(multiply_add)));
  EXPECT_THAT(remarks, Not(HasSubstr("'a_tile' are padded by 0")));
  EXPECT_THAT(remarks, Not(testing::ContainsRegex("'b_tile' are padded by [1-9]")));
}

TEST(PipelineCopies, LeavesOneBarrierATile) {
  const std::string text = large_kernel(sum_over(multiply_add, "64L"));
  const std::string loop = text.substr(text.find("for tile in"));
  EXPECT_EQ(count_of(loop, "barrier"), 1);
  EXPECT_THAT(loop, testing::ContainsRegex("async_wait .stages\\([0-9]\\) - 2"));
}

TEST(PipelineCopies, ATargetWithoutAsyncCopiesKeepsPlainLoads) {
  const std::string text =
      kernel_in(lowered(sum_over(multiply_add, "64L"), *find_target("sm_75")).text, "kernel");
  EXPECT_THAT(text, Not(HasSubstr("async")));
  EXPECT_EQ(count_of(text, "barrier"), 2);
}

TEST(PipelineCopies, GivesTextThatReadsBack) {
  const std::string text = lowered(sum_over(multiply_add)).text;
  EXPECT_THAT(text, HasSubstr("routine fill_stage("));
  EXPECT_EQ(canonical(text), without_plans(text));
}

}  // namespace
}  // namespace heddle

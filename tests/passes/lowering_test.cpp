// The plans of plain nests, and the passes that obey them.
#include "generator/gpu/lower/assign_axes.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/parallelize/nests/outline_kernels.h"
#include "ir/plan.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string line(const std::string& body) {
  return in_kernel("parallel for i in 0L .. n {" + body + "}");
}

std::string plane(const std::string& body) {
  return in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }");
}

ir::Kernel planned(const std::string& text) {
  ir::Kernel last;
  ir::visit_stmts(run_pass(plan_nests, text).program.host.body, [&](const ir::Stmt& it) {
    if (it.as<ir::Kernel>()) last = *it.as<ir::Kernel>();
  });
  return last;
}

TEST(PlanNests, GivesTheInnermostLoopToRegistersAndThenLanes) {
  const ir::Kernel kernel = planned(plane("c[i * s + j] = a[j]"));
  const ir::Layout& layout = kernel.plan->layout;
  const int axis = kernel.plan->axis_of({"j"});
  const auto cells = ir::evaluate(ir::count_along(layout.registers, axis));
  EXPECT_EQ(cells, default_target().vector_bytes / sizeof(float));
  EXPECT_EQ(ir::evaluate(ir::coordinate_of(layout.lanes, ir::constant(ir::int_type, 1), axis)),
            cells);
  EXPECT_EQ(ir::evaluate(ir::count_of(layout.threads())), kernel.threads);
  for (const ir::Stream& it : kernel.plan->streams) EXPECT_EQ(it.is_anchor, it.array.name == "c");
}

TEST(PlanNests, LeavesStridedCellsInPlace) {
  EXPECT_TRUE(planned(line("c[s * i] = a[i]")).plan->streams.empty());
  EXPECT_FALSE(planned(in_kernel("c[0L] = 0.0f")).plan);
}

PassResult vectorized(const std::string& text) {
  return run_checked({plan_nests, vectorize}, text);
}

TEST(Vectorize, AlignsTheStoreAndShiftsTheRest) {
  const std::string text = vectorized(line("c[i] = c[i] + a[i + 1L] * f32(bytes[i])")).text;
  EXPECT_THAT(text, HasSubstr("heddle::load::<4>(&c[i])"));
  EXPECT_THAT(text, HasSubstr("heddle::load_shifted::<4>(&a[i + 1L])"));
  EXPECT_THAT(text, HasSubstr("heddle::load_shifted::<4>(&bytes[i])->u8x4"));
  EXPECT_THAT(text, HasSubstr("heddle::store(&c[i], c_vec)"));
}

TEST(Vectorize, SplitsEachRowAnew) {
  const std::string text = vectorized(plane("c[i * s + j] = a[i * t + j]")).text;
  EXPECT_LT(text.find("parallel for i"),
            text.find("heddle::split::<4>(n, &c[i * s + 0L], &a[i * t + 0L])"));
  EXPECT_THAT(text, HasSubstr("&a[i * t + 0L]"));
}

TEST(Vectorize, LeavesConditionalLoadsSingle) {
  const std::string text =
      vectorized(line("c[i] = i < s ? a[i] : 0.0f if b[i] > 0.0f { d[i] = 1.0f }")).text;
  EXPECT_THAT(text, HasSubstr("b_vec"));
  EXPECT_THAT(text, Not(HasSubstr("a_vec")));
}

TEST(Vectorize, DoesNotLoadAheadOfAStoreThatMayBeToTheSameCell) {
  const PassResult result = vectorized(line("c[i + s] = 1.0f d[i] = c[i + t]"));
  EXPECT_THAT(result.text, HasSubstr("d_vec"));
  EXPECT_THAT(result.text, Not(HasSubstr("c_vec")));
}

TEST(Vectorize, SaysWhyItDeclines) {
  EXPECT_THAT(messages_of(vectorized(line("c[i] = a[s * i]"))), HasSubstr("'a' is not contiguous"));
  EXPECT_THAT(messages_of(vectorized(line("c[i] = a[i] c[i + s] = c[i]"))),
              HasSubstr("no store would gain"));
}

TEST(BindGrid, StridesAlongYAndSizesXForTheLongestRow) {
  const std::string text = run_checked({plan_nests, assign_axes, bind_grid, outline_kernels},
                                       in_kernel("parallel for i in 0L .. m { parallel for j in 0L "
                                                 ".. i { c[i * s + s * j] = 0.0f } }"))
                               .text;
  EXPECT_THAT(text, HasSubstr("heddle::grid_for(block, m - 1L, m)"));
  EXPECT_THAT(text, HasSubstr("step i64(@grid_size.y * @block_size.y)"));
  EXPECT_THAT(text, HasSubstr("kernel f_kernel(m: i64, s: i64, c: *f32)"));
}

}  // namespace
}  // namespace heddle

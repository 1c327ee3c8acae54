// What the passes make of a target's row, and of tuning settings.
#include "generator/gpu/lower/assign_axes.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/lower/slice_grids.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/choose_tiles.h"
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/tile/coalesce_async_copies.h"
#include "generator/gpu/tile/pad_shared.h"
#include "generator/gpu/tile/pipeline_copies.h"
#include "generator/gpu/tile/stage_tiles.h"
#include "generator/gpu/tile/unroll_dots.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/parallelize/dots/find_dots.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string product_of(const std::string& left, const std::string& type = "f32") {
  return "func f(n: i64, a: *const " + type + ", b: *const " + type + ", c: *" + type +
         ") { kernel \"kernel\" { parallel for i in 0L .. n { parallel for j in 0L .. n {"
         " let sum = " +
         type + "(0) for p in 0L .. n { sum = sum + (" + left +
         ") * b[p * n + j] }"
         " c[i * n + j] = sum } } } }";
}

const std::string product = product_of("a[i * n + p]");
const std::string copy = in_kernel("parallel for i in 0L .. n { c[i] = a[i] }");
const std::string transpose = in_kernel(
    "parallel for i in 0L .. m { parallel for j in 0L .. n { c[i * n + j] = a[j * m + i] } }");

PassResult lowered(const std::string& text, const char* arch, const Tuning& tuning = {}) {
  return run_passes({check_settings, find_dots, choose_tiles, plan_nests, stage_tiles, unroll_dots,
                     coalesce_async_copies, vectorize, pad_shared, pipeline_copies, assign_axes,
                     bind_grid, slice_grids},
                    text, *find_target(arch), tuning);
}

std::string main_kernel(const std::string& text, const char* arch, const Tuning& tuning = {}) {
  return kernel_in(lowered(text, arch, tuning).text, "kernel");
}

TEST(CopiesInARow, SwizzleAnOperandAlongTheSumAndPadNothing) {
  const PassResult result = lowered(product, "gfx942");
  const std::string text = kernel_in(result.text, "kernel");
  EXPECT_THAT(messages_of(result), Not(testing::ContainsRegex("padded by [1-9]")));
  EXPECT_THAT(text, HasSubstr("^"));
  EXPECT_EQ(count_of(messages_of(result), "padded by"),
            count_of(messages_of(result), "bank conflicts cost 0"));
}

TEST(CopiesInARow, AreAsWideAsTheTargetAllows) {
  EXPECT_THAT(main_kernel(product, "gfx942"), Not(HasSubstr("copy_vector_async")));
  EXPECT_THAT(main_kernel(product, "gfx950"), HasSubstr("copy_vector_async::<4>(&a_tile"));
  EXPECT_THAT(main_kernel(product, "gfx950"), HasSubstr("copy_vector_async::<4>(&b_tile"));
}

TEST(CopiesInARow, LeaveCellsThatNoCopyFitsToPlainLoads) {
  const PassResult result = lowered(product_of("a[i * n + p]", "f64"), "gfx942");
  EXPECT_THAT(result.text, Not(HasSubstr("async_copy")));
  EXPECT_THAT(messages_of(result),
              HasSubstr("cell by cell, through registers: the target has no wider copy"));
}

TEST(GuardedOperands, AreCopiedOrFilled) {
  for (const char* arch : {"sm_90", "gfx942"}) {
    EXPECT_THAT(main_kernel(product_of("p > i ? a[i * n + p] : 2.0f"), arch),
                testing::ContainsRegex("copy_async_or_fill\\(&a_tile[^\n]*, 2.0f\\)"));
  }
  EXPECT_THAT(main_kernel(product_of("p > i ? a[i * n + p] : 2.0f"), "gfx1100"),
              Not(HasSubstr("async")));
}

TEST(GuardedOperands, KeepTheirGuardAroundAnAddressThatMayTrap) {
  EXPECT_THAT(main_kernel(product_of("i > 0L ? a[p / i] : 0.0f"), "sm_90"),
              Not(HasSubstr("or_fill")));
}

TEST(SliceGrids, OnlyWhereThreadsAreLimited) {
  const std::string text = lowered(copy, "gfx942").text;
  EXPECT_THAT(text, HasSubstr("heddle::slice_blocks(grid, $threads(128), 4294967295L)"));
  EXPECT_THAT(text, HasSubstr("i64(block_number)"));
  EXPECT_THAT(lowered(copy, "sm_90").text, Not(HasSubstr("slice")));
}

TEST(Settings, ShapeADot) {
  const std::string text = main_kernel(product, "sm_90",
                                       {.tile_rows = 128,
                                        .tile_columns = 64,
                                        .thread_rows = 16,
                                        .thread_columns = 4,
                                        .tile_depth = 8,
                                        .stages = 4});
  EXPECT_THAT(text, HasSubstr(": f32[$stages(4), $tile_depth(8), $tile_columns(64)]"));
  EXPECT_THAT(text, HasSubstr("f32[$own_rows(16), $own_columns(4)]"));
  EXPECT_THAT(main_kernel(product, "sm_90", {.stages = 1}), Not(HasSubstr("$stages")));
}

TEST(Settings, ShapeVectorsAndTransposes) {
  EXPECT_THAT(messages_of(lowered(copy, "sm_90", {.vector_bytes = 8})),
              HasSubstr("vectorized by 2"));
  EXPECT_THAT(lowered(copy, "sm_90", {.threads = 512}).text, HasSubstr("grid_for($threads(512),"));
  EXPECT_THAT(main_kernel(transpose, "sm_90", {.tile_rows = 64, .tile_columns = 32}),
              HasSubstr("[$tile_j(32), $tile_i(64) + 1]"));
  EXPECT_THAT(messages_of(lowered(copy, "sm_90", {.stages = 2})),
              HasSubstr("no kernel takes the setting stages"));
}

TEST(Settings, ThatAreImpossibleNameTheLimit) {
  const auto why = [](const std::string& text, const Tuning& tuning, const char* arch = "sm_90") {
    const PassResult result = lowered(text, arch, tuning);
    EXPECT_TRUE(result.diagnostics.has_errors());
    return messages_of(result);
  };
  EXPECT_THAT(why(copy, {.threads = 2048}), HasSubstr("a power of two from 32 to 1024"));
  EXPECT_THAT(why(copy, {.threads = 32}, "gfx942"), HasSubstr("from 64 to 1024"));
  EXPECT_THAT(why(copy, {.vector_bytes = 12}), HasSubstr("a power of two from 4 to 16"));
  EXPECT_THAT(why(product, {.tile_rows = 16}), HasSubstr("one warp's 32 x 64 results"));
  EXPECT_THAT(why(product, {.tile_rows = 512, .tile_columns = 512}),
              HasSubstr("a block may have 1024"));
  EXPECT_THAT(why(product, {.thread_rows = 16, .thread_columns = 16}), HasSubstr("may have 255"));
  EXPECT_THAT(why(product, {.tile_depth = 32, .stages = 3}), HasSubstr("a block may have 49152"));
  EXPECT_THAT(why(transpose, {.tile_rows = 128, .tile_columns = 128}), HasSubstr("may have 49152"));
  EXPECT_THAT(why(transpose, {.threads = 64}), HasSubstr("takes 128 to 4096 threads"));
}

}  // namespace
}  // namespace heddle

// Lowering of kernels with no inner loop: fields, masks, stencils and short rows.
#include "generator/gpu/lower/assign_axes.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/tile/tile_registers.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string line(const std::string& body) {
  return in_kernel("parallel for i in 0L .. n {" + body + "}");
}

std::string plane(const std::string& body) {
  return in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }");
}

std::string cube(const std::string& body) {
  return in_kernel(
      "parallel for p in 0L .. k { parallel for i in 0L .. m { parallel for j in 0L .. n {" + body +
      "} } }");
}

std::string vectorized(const std::string& text) {
  return run_checked({plan_nests, vectorize}, text).text;
}

TEST(Fields, ShareTheVectorsThatCoverThem) {
  const std::string text = vectorized(line("c[i] = a[3L * i + 2L] + a[3L * i]"));
  EXPECT_THAT(text, HasSubstr("heddle::load_shifted::<12, 4>(&a[3L * i])"));
  EXPECT_THAT(text, HasSubstr("a_vec[3 * e + 2] + a_vec[3 * e]"));
  EXPECT_THAT(text, HasSubstr("heddle::split_fields::<4, 1>"));
}

TEST(Fields, TakeOnlyTheLanesThatFillAVector) {
  const std::string text = vectorized(line("c[2L * i] = a[i] c[2L * i + 1L] = b[i]"));
  EXPECT_THAT(text, HasSubstr("heddle::split_fields::<2, 2>"));
  EXPECT_THAT(text, HasSubstr("heddle::store_cells::<4>(&c[2L * i], c_vec)"));
}

TEST(Fields, AreMaskedWhereTheyLeaveAGap) {
  EXPECT_THAT(vectorized(line("c[3L * i] = a[i] c[3L * i + 1L] = b[i]")),
              HasSubstr("(&c[3L * i], c_vec, c_stored)"));
}

TEST(Fields, AreStoredThroughATileOnlyInANestOfOneLoop) {
  const std::string fields = "unrolled for f in 0L .. 3L { c[i * s + 3L * j + f] = a[j] }";
  EXPECT_THAT(vectorized(line("unrolled for f in 0L .. 3L { c[3L * i + f] = a[i] }")),
              HasSubstr("shared c_tile"));
  EXPECT_THAT(vectorized(plane(fields)), HasSubstr("store_cells"));
  EXPECT_THAT(vectorized(plane(fields)), Not(HasSubstr("c_tile")));
}

TEST(Fields, NeighboursAlongTheLoopAreOneLoad) {
  const std::string text = vectorized(line("c[i] = a[i + 1L] + a[i - 1L] + a[i + 99L]"));
  EXPECT_THAT(text, HasSubstr("load_shifted::<6, 4>(&a[i - 1L])"));
  EXPECT_THAT(text, HasSubstr("load_shifted::<4>(&a[i + 99L])"));
}

TEST(Fields, StoresThatMayMeetAreNotReordered) {
  EXPECT_THAT(vectorized(line("d[i] = a[i] c[i] = 1.0f c[i + s] = 2.0f c[i] = 3.0f")),
              Not(HasSubstr("c_vec")));
}

TEST(Conditions, AStoreThatMayBeSkippedIsMasked) {
  EXPECT_THAT(vectorized(line("if a[i] > 0.0f { c[i] = 0.0f }")),
              HasSubstr("heddle::store_cells::<4>(&c[i], c_vec, c_stored)"));
}

TEST(Conditions, ACellThatBothBranchesTouchIsCertain) {
  const std::string text =
      vectorized(line("if a[i] > 0.0f { c[i] = b[i] } else { c[i] = 2.0f * b[i] }"));
  EXPECT_THAT(text, HasSubstr("b_vec"));
  EXPECT_THAT(text, HasSubstr("heddle::store(&c[i], c_vec)"));
}

TEST(Conditions, ACellThatMayNotExistIsNotLoadedAhead) {
  const std::string text = vectorized(line("if a[i] > 0.0f { c[i] = c[i] + a[i + 1L] }"));
  EXPECT_THAT(text, HasSubstr("c_vec[e] = c[i + i64(e)] + a[i + i64(e) + 1L]"));
  EXPECT_EQ(count_of(text, "heddle::load"), 1);
}

TEST(ExpandShortLoops, LeavesALoopWhereNothingIsGained) {
  const std::string text = line("for f in 0L .. 3L { c[i * s + f] = 0.0f }");
  EXPECT_THAT(vectorized(text), HasSubstr("for f in"));
}

TEST(ExpandShortLoops, LeavesASerialLoopThatMayWorkInPlace) {
  const std::string text = line("for f in 0L .. 3L { c[3L * i + f] = a[3L * i] + 1.0f }");
  EXPECT_THAT(vectorized(text), HasSubstr("for f in"));
}

TEST(MapThreads, PutsALoopOverFieldsInsideTheThread) {
  const std::string text = in_kernel(
      "parallel for f in 0L .. 3L { parallel for i in 0L .. n { c[f * n + i] = a[3L * i + f] } }");
  EXPECT_THAT(run_pass(map_threads, text).text, HasSubstr("unrolled for f"));
}

std::string tiled(const std::string& text) {
  return run_checked({plan_nests, tile_registers, assign_axes, bind_grid}, text).text;
}

TEST(TileRegisters, TilesTheLoopsAlongWhichLoadsRepeat) {
  const std::string store = "c[(p * m + i) * n + j] = a[(p * m + i) * n + j] + ";
  const std::string both = store + "a[(p * m + i + 1L) * n + j] + a[((p + 2L) * m + i) * n + j]";
  EXPECT_THAT(tiled(cube(both)), ContainsRegex(R"(c_regs: f32.\$tile_p\([0-9]+\), \$tile_i)"));
  EXPECT_THAT(tiled(cube(store + "a[((p - 1L) * m + i) * n + j]")),
              ContainsRegex(R"(c_regs: f32.\$tile_p\([0-9]+\)])"));
  EXPECT_THAT(tiled(cube(store + "a[(p * m + i) * n + j + 1L]")), Not(HasSubstr("c_regs")));
}

TEST(TileRegisters, DelaysNoStoreThatIsReadOrMayBeSkipped) {
  const std::string store = "c[i * n + j] = a[i * n + j] + a[(i + 1L) * n + j]";
  EXPECT_THAT(tiled(plane(store + " d[i * n + j] = c[i * n + j]")), Not(HasSubstr("c_regs")));
  EXPECT_THAT(tiled(plane("if j < s {" + store + "}")), Not(HasSubstr("c_regs")));
}

TEST(FlattenRows, DividesIn32BitsOnlyBehindTheLaunchersTest) {
  const std::string text =
      run_checked({plan_nests}, plane("c[i * n + j] = a[i * n + j] + b[j]")).text;
  EXPECT_THAT(text, HasSubstr("&& m * n <= 4294967295L"));
  EXPECT_THAT(text, HasSubstr("u32(cell) % u32(n)"));
  EXPECT_LT(text.find("c[cell] = a[cell] + b[j]"), text.find("else"));
  EXPECT_NE(text.find("c[i * n + j] = a[i * n + j] + b[j]", text.find("else")), std::string::npos);
}

TEST(FlattenRows, KeepsOneKernelWhereTheSizesAreKnown) {
  const auto flattened = [](const std::string& cols) {
    return run_pass(plan_nests, in_kernel("parallel for i in 0L .. 99L { parallel for j in 0L .. " +
                                          cols + " { c[i * " + cols + " + j] = b[j] } }"))
        .text;
  };
  EXPECT_THAT(flattened("17L"), HasSubstr("c[cell]"));
  EXPECT_THAT(flattened("17L"), Not(HasSubstr("else")));
  EXPECT_THAT(flattened("900000L"), Not(HasSubstr("cell")));
}

TEST(MergeLoops, MergesTheOuterLoopsOfAPermutation) {
  const PassResult result =
      run_pass(merge_loops, cube("c[(p * m + i) * n + j] = a[(j * k + p) * m + i]"));
  EXPECT_THAT(result.text, HasSubstr("parallel for i in 0L .. k * m"));
  EXPECT_EQ(count_of(result.text, "parallel for"), 2);
}

}  // namespace
}  // namespace heddle

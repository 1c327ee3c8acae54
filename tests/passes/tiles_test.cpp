// The rewrites that compose on shared tiles: staging, copies, pipelines and barriers.
#include <memory>
#include <sstream>

#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/plan/records/plan_records.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/tile/coalesce_async_copies.h"
#include "generator/gpu/tile/pad_shared.h"
#include "generator/gpu/tile/pipeline_copies.h"
#include "generator/gpu/tile/place_barriers.h"
#include "generator/gpu/tile/stage_tiles.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/parallelize/dots/check_pooled_sums.h"
#include "generator/parallelize/form_kernels.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

using namespace ir;

std::string transposing(const std::string& value) {
  return in_kernel(
      "parallel for i in 0L .. m { parallel for j in 0L .. n { c[i * n + j] = " + value + "} }");
}

TEST(StageTiles, TurnsWordsInAFixedTileOrOneThatTheLauncherShapes) {
  const PassResult result =
      run_checked({plan_nests, stage_tiles, coalesce_async_copies, pad_shared},
                  transposing("a[j * m + i]"), {{3, 1500}, {1500, 4}, {70, 131}});
  EXPECT_THAT(kernel_in(result.text, "narrow"), HasSubstr("heddle::fill_lines"));
  EXPECT_THAT(messages_of(result), HasSubstr("cost 0 extra turns"));
}

TEST(StageTiles, TurnsNarrowCellsAsLines) {
  const PassResult result = run_checked(
      {plan_nests, stage_tiles, coalesce_async_copies, pad_shared},
      transposing("a[j * m + i] - f32(bytes[j * m + m - i])"), {{3, 1500}, {1500, 4}, {70, 131}});
  EXPECT_THAT(result.text, testing::ContainsRegex("fill_lines[^&]*\\(&bytes_tile"));
  EXPECT_THAT(result.text, HasSubstr("heddle::drain_lines"));
}

TEST(StageTiles, RationsRegistersOnlyForALightBody) {
  const auto rations = [](const std::string& value) {
    const PassResult result = run_pass(plan_nests, transposing(value));
    const Stmt& fixed = result.program.host.body.front().as<IfThenElse>()->else_body.front();
    return fixed.as<Kernel>()->resident_blocks > 0;
  };
  EXPECT_TRUE(rations("a[j * m + i]"));
  EXPECT_FALSE(rations("powf(a[j * m + i], 1.5f)"));
}

TEST(StageTiles, KeepsTheRangeCheckOfAPooledSumInShortRows) {
  const auto pool = [](Program program, const PassContext& /*context*/) {
    program.has_pooled_sums = true;
    return program;
  };
  const PassResult result = run_passes(
      {form_kernels, pool, plan_records, check_pooled_sums, stage_tiles},
      in_function("for i in 0L .. m { let sum = 0.0f for j in 0L .. n { sum = sum + a[i * n + j]"
                  " d[i * n + j] = 1.0f } c[i] = sum }"));
  EXPECT_THAT(kernel_in(result.text, "short_rows"), HasSubstr("heddle::wide_sum("));
}

std::string with_records(const std::string& body) {
  return run_checked({plan_records, stage_tiles},
                     in_kernel("parallel for i in 0L .. m {" + body + "}"), {{1, 3}, {200, 5}})
      .text;
}

TEST(PlanRecords, CopiesOutWholeOnlyWhatIsWhollyStored) {
  const std::string text = with_records(
      "for j in 0L .. 3L { c[7L * i + j] = a[9L * i + 4L * j] c[7L * i + j + 3L] = 1.0f"
      " d[7L * i + 2L * j] = 2.0f }");
  EXPECT_THAT(text, testing::ContainsRegex("drain_lines[^&]*\\(&c\\["));
  EXPECT_THAT(text, testing::ContainsRegex("drain_marked[^&]*\\(&d\\["));
  EXPECT_THAT(text, Not(testing::ContainsRegex("fill_lines[^\n]*&[cd]_tile")));
}

TEST(PlanRecords, LoadsNoRecordWhoseEndMayNotExist) {
  const std::string text =
      with_records("for j in 0L .. n { c[i * n + j] = j < s ? a[i * n + j] : 0.0f }");
  EXPECT_THAT(text, HasSubstr("c_tile"));
  EXPECT_THAT(text, Not(HasSubstr("a_tile")));
}

TEST(AlignedRows, AreWalkedAsVectorsThoughTheyDoNotRunOn) {
  const PassResult result =
      run_checked({plan_nests, vectorize},
                  in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. n {"
                            " c[2L * i * n + j] = a[(m - 1L - i) * n + j] } }"),
                  {{5, 8}, {70, 12}, {5, 7}});
  EXPECT_THAT(kernel_in(result.text, "aligned_rows"), HasSubstr("heddle::load::<4>"));
  EXPECT_THAT(kernel_in(result.text, "aligned_rows"), Not(HasSubstr("split")));
}

// Plans that `tile` is filled from `a`, by 64 threads, in copies of up to four cells and two
// stages.
Program with_plan(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    Stream stream{.array = {"a", pointer_to(Scalar::F32, true)},
                  .subscript = constant(index_type, 0),
                  .route = Route::Shared,
                  .width = 4,
                  .tile = {"tile", array_of(Scalar::F32, 2)},
                  .is_async = true};
    stream.layout.lanes = lanes_along(1, constant(int_type, 32), 0, constant(int_type, 64));
    site.kernel.plan = std::make_shared<Plan>(Plan{.streams = {stream}, .stages = 2});
    return site.unchanged();
  });
}

std::string block_of(const std::string& body) {
  return in_function(
      "kernel \"kernel\" threads 64 { shared tile: f32[8, 32] let id = i32(@thread.x) " + body +
      "}");
}

std::string filled(const std::string& copy) {
  return "team for y in 0 .. 8 { team for x in 0 .. 32 {" + copy + "} }";
}

std::string coalesced(const std::string& copy) {
  return run_passes({with_plan, coalesce_async_copies}, block_of(filled(copy))).text;
}

TEST(CoalesceAsyncCopies, WidensRunsWhereTheyAreAligned) {
  const std::string text = coalesced("tile[y, x] = a[i64(y) * n + i64(x) + s]");
  EXPECT_THAT(text, HasSubstr("is_aligned::<4>(&a[s], n)"));
  EXPECT_THAT(text, HasSubstr("copy_vector_async::<4>(&tile"));
  EXPECT_THAT(text, HasSubstr("async_copy &tile"));
  EXPECT_THAT(text, Not(HasSubstr("team")));
}

TEST(CoalesceAsyncCopies, CopiesSinglyWhatIsNoRunOrIsGuarded) {
  for (const char* copy : {"tile[y, x] = a[i64(y) * n + i64(x) * 2L]",
                           "if i64(x) < n { tile[y, x] = a[i64(y) * n + i64(x)] }"}) {
    EXPECT_THAT(coalesced(copy), HasSubstr("async_copy &tile"));
    EXPECT_THAT(coalesced(copy), Not(HasSubstr("copy_vector_async")));
  }
}

TEST(CoalesceAsyncCopies, FillsWhatAGuardSkipsAndLeavesArithmeticToRegisters) {
  EXPECT_THAT(coalesced("tile[y, x] = i64(x) < n ? a[i64(y) * n + i64(x)] : 2.0f"),
              testing::ContainsRegex("copy_async_or_fill\\(&tile[^\n]*, 2.0f\\)"));
  EXPECT_THAT(coalesced("tile[y, x] = a[i64(y) * n + i64(x)] * 2.0f"), Not(HasSubstr("async")));
}

const std::string copy_in = " async_copy &tile[0, id], &a[i64(id)] ";
const std::string use = " c[i64(id)] = tile[0, 63 - id] ";

// The first word of each statement that has to do with waiting, or with the tile.
std::string skeleton(const std::string& body, std::vector<PassFunction> passes = {}) {
  passes.push_back(place_barriers);
  std::istringstream lines(run_passes(passes, block_of(body)).text);
  std::string words;
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(' '));
    for (const char* word : {"barrier", "async_copy", "async_wait", "for", "if", "c[", "tile["}) {
      if (line.starts_with(word)) words += (words.empty() ? "" : " ") + std::string(word);
    }
  }
  return words;
}

TEST(PlaceBarriers, WaitsOnlyForCopiesThatAreInFlight) {
  EXPECT_EQ(skeleton(copy_in + use + use), "async_copy async_wait barrier c[ c[");
  EXPECT_EQ(skeleton("tile[0, id] = 1.0f" + use), "tile[ barrier c[");
}

TEST(PlaceBarriers, PartsOneTripFromTheNext) {
  EXPECT_EQ(skeleton("for u in 0L .. n {" + copy_in + use + "}"),
            "for barrier async_copy async_wait barrier c[");
}

TEST(PlaceBarriers, StaysOutOfCodeThatThreadsRunApart) {
  EXPECT_EQ(skeleton(copy_in + "if id < 3 { tile[1, id] = tile[0, id] }" + use),
            "async_copy async_wait barrier if tile[ barrier c[");
  EXPECT_EQ(skeleton("if n > 0L {" + copy_in + use + "}"), "if async_copy async_wait barrier c[");
}

TEST(PlaceBarriers, PartsAFillFromAStoreToItsSource) {
  EXPECT_EQ(skeleton("c[i64(id)] = 1.0f tile[0, id] = c[0L]"), "c[ barrier tile[");
  EXPECT_EQ(skeleton("c[i64(id)] = 1.0f tile[0, id] = a[0L]"), "c[ tile[");
}

TEST(PipelineCopies, TakesAnyLoopThatFillsAndThenWorks) {
  const std::string loop =
      "let sum = 0.0f for u in 0L .. n {" + copy_in + "sum = sum + tile[0, 1] }";
  EXPECT_EQ(skeleton(loop, {with_plan, pipeline_copies}),
            "if async_copy async_wait barrier for async_wait barrier");
}

TEST(PipelineCopies, LeavesAFillThatTheWorkSteers) {
  const std::string loop =
      "let at = 0L for u in 0L .. n { async_copy &tile[0, id], &a[at] at = i64(tile[0, 1]) }";
  EXPECT_THAT(run_passes({with_plan, pipeline_copies}, block_of(loop)).text,
              Not(HasSubstr("routine")));
}

}  // namespace
}  // namespace heddle

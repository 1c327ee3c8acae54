// Sectors and banks, against cases worked out on paper.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "generator/analysis/lanes/address_model.h"
#include "generator/tools/explain/kernel_memory.h"
#include "ir/parse.h"

namespace heddle::explain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// In a block of 128 threads, numbered `t`, where `i` is the thread's number in the grid.
KernelReport described(const std::string& body, const char* arch = "sm_90") {
  const ir::Program program = ir::parse_program(
      "func f(n: i64, a: *f32, d: *f64, bytes: *u8, ids: *const i64) threads 128 {"
      "  shared tile: f32[4096] shared rows: f32[2, 32, 33]"
      "  let t = i64(@thread.x) let i = i64(@block.x) * i64(@block_size.x) + t " +
      body + "}");
  KernelReport report;
  describe_memory(program.host, [](const auto&) { return 0; }, *find_target(arch), report);
  return report;
}

// Of the last access.
std::string sectors(const std::string& body, const char* arch = "sm_90") {
  return describe(described(body, arch).global.back().sectors);
}

std::string sectors_of_float(const std::string& subscript) {
  return sectors(fmt::format("a[{}] = 0.0f", subscript));
}

TEST(Sectors, OfNeighboursDependOnlyOnTheAlignment) {
  EXPECT_EQ(sectors_of_float("i"), "4 to 5 sectors");
  EXPECT_EQ(sectors_of_float("n - i"), "4 to 5 sectors");
  EXPECT_EQ(sectors("d[i] = 0.0"), "8 to 9 sectors");
  EXPECT_EQ(sectors("bytes[i] = 0_u8"), "1 to 2 sectors");
  EXPECT_EQ(sectors_of_float("n"), "1 sector");
}

TEST(Sectors, OfAStrideAreComparedWithTheNeed) {
  // The lanes span 252 and 376 bytes.
  EXPECT_EQ(sectors_of_float("i * 2L"), "8 to 9 sectors, where 4 would do");
  EXPECT_EQ(sectors_of_float("i * 3L"), "12 to 13 sectors, where 4 would do");
  EXPECT_EQ(sectors_of_float("i * 8L"), "32 sectors, where 4 would do");
  // Four runs of 32 bytes, and 16 cells that two lanes each read.
  EXPECT_EQ(sectors_of_float("t / 8L * 1024L + t % 8L"), "4 to 8 sectors");
  EXPECT_EQ(sectors_of_float("i / 2L"), "2 to 3 sectors");
  EXPECT_EQ(sectors_of_float("t / 64L * n + t % 64L"), "4 to 5 sectors");
}

TEST(Sectors, AtARunTimePitchHaveOnlyABound) {
  EXPECT_EQ(sectors_of_float("i * n"),
            "at most 32 sectors: 32 runs of lanes, at distances set by n");
  EXPECT_EQ(sectors_of_float("t / 8L * n + t % 8L"),
            "at most 8 sectors: 4 runs of lanes, at distances set by n");
  EXPECT_THAT(sectors("for p in 0L .. n { a[p * t] = 0.0f }"), HasSubstr("at most 32"));
}

TEST(Sectors, AreNeverGuessed) {
  EXPECT_EQ(sectors_of_float("ids[i]"), "sectors unknown: its cells depend on the data in ids[i]");
  EXPECT_EQ(sectors_of_float("i % n"), "sectors unknown: its cells depend on i % n");
  EXPECT_THAT(sectors_of_float("i < n ? i : 0L"), HasSubstr("go two ways, by the test i < n"));
  EXPECT_THAT(sectors_of_float("min(i, 3L)"), HasSubstr("unknown"));
  EXPECT_THAT(sectors_of_float("i64(u8(i))"), HasSubstr("unknown"));
  // Data that all lanes share only moves them.
  EXPECT_EQ(sectors_of_float("ids[n] + i"), "4 to 5 sectors");
  EXPECT_EQ(sectors_of_float("min(i, n)"), "4 to 5 sectors away from the edges");
}

TEST(Sectors, CountOnlyTheLanesThatTakePart) {
  EXPECT_EQ(sectors("if t == 0L { a[i] = 0.0f }"), "1 sector");
  EXPECT_EQ(sectors("if t % 32L < 8L { a[i] = 0.0f }"), "1 to 2 sectors");
  EXPECT_EQ(sectors("if t < 8L { } else { a[i] = 0.0f }"), "3 to 4 sectors");
  EXPECT_EQ(sectors("if i < n { a[i] = 0.0f }"), "4 to 5 sectors");
  EXPECT_EQ(described("if t < 8L && i < n { a[i] = 0.0f }").global.back().lanes, 8);
}

TEST(Sectors, FollowAVariableOnlyWhileItsLanesMoveAlike) {
  EXPECT_EQ(sectors("let at = i for p in 0L .. n { a[at] = 0.0f at = at + n }"), "4 to 5 sectors");
  for (const char* body : {
           "let at = i for p in 0L .. n { a[at] = 0.0f at = at + t }",
           "let at = i let by = 1L for p in 0L .. n { a[at] = 0.0f at = at + by by = t }",
           "let at = i if ids[i] > 0L { at = at + 64L } a[at] = 0.0f",
           "let at = i for p in 0L .. t { at = at + 64L } a[at] = 0.0f",
       }) {
    EXPECT_THAT(sectors(body), HasSubstr("unknown")) << body;
  }
}

TEST(Sectors, KnowWhichWayAUniformChoiceWent) {
  const KernelReport report = described(
      "let wide = n > 0L let from = &a[wide ? t * 4L : t]"
      "if wide { let v = `heddle::load`::<4>(from)->f32x4 } else { from[n] = 0.0f }");
  EXPECT_EQ(describe(report.global.at(0).sectors), "16 to 17 sectors");
  EXPECT_EQ(describe(report.global.at(1).sectors), "4 to 5 sectors");
  EXPECT_EQ(report.global.at(1).site.array, "a");
}

TEST(Widths, AreThoseOfTheHelpers) {
  const auto shape = [](const std::string& body) {
    const AccessSite site = described(body).global.at(0).site;
    return fmt::format("{} {} by {}", name_of(site.action), site.bytes, site.width);
  };
  EXPECT_EQ(shape("let v = `heddle::load`::<8>(&a[i * 8L])->f32x8"), "load 32 by 16");
  EXPECT_EQ(shape("let v = `heddle::load_shifted`::<12, 4>(&a[i * 12L])->f32x12"), "load 48 by 16");
  EXPECT_EQ(shape("let v: u8x16 eval `heddle::store`(&bytes[i * 16L], v)"), "store 16 by 16");
  EXPECT_EQ(shape("async_copy &tile[t], &a[i]"), "load 4 by 4");
  EXPECT_EQ(shape("eval `heddle::atomic_add`(&d[i], 1.0)"), "atomic 8 by 8");
  EXPECT_TRUE(described("let ok = `heddle::is_aligned`::<4>(&a[n], n)->bool").global.empty());
}

TEST(Sectors, AreOfTheTargetsWarp) {
  EXPECT_EQ(sectors("a[i] = 0.0f", "gfx942"), "8 to 9 sectors");
}

TEST(Banks, HaveAFigureForEachAccess) {
  const KernelReport report = described("tile[t * 2L] = tile[t * 32L] + tile[0L] + tile[ids[i]]");
  std::vector<std::optional<int>> degrees;
  degrees.reserve(report.shared.size());
  for (const BankUse& use : report.shared) degrees.push_back(use.degree);
  EXPECT_THAT(degrees, ElementsAre(32, 1, std::nullopt, 2));
  EXPECT_EQ(report.shared.back().site.action, Action::Store);
  EXPECT_EQ(report.shared_bytes, 4096 * 4 + 2 * 32 * 33 * 4);
}

TEST(Banks, ArePicturedForTheWorstWarp) {
  const BankUse use =
      described("if t % 32L < 4L { tile[t < 32L ? t : t * 16L] = 0.0f }").shared.at(0);
  EXPECT_EQ(use.degree, 2);
  EXPECT_THAT(std::vector(use.offsets.begin(), use.offsets.begin() + 5),
              ElementsAre(2048, 2112, 2176, 2240, idle_lane));
  EXPECT_EQ(use.phases.size(), 1);
}

TEST(Banks, SeeThroughAStageThatMovesOn) {
  const BankUse use = described(
                          "let stage = 0 for p in 0L .. n {"
                          "  a[i] = rows[stage, t % 32L, 0] stage = stage == 1 ? 0 : stage + 1 }")
                          .shared.at(0);
  EXPECT_EQ(use.degree, 1);
  EXPECT_EQ(use.offsets.at(1) - use.offsets.at(0), 33 * 4);
}

TEST(Banks, AreServedInTheTargetsPhases) {
  const std::string body = "let v = `heddle::load`::<4>(&tile[t * 4L])->f32x4";
  EXPECT_THAT(described(body).shared.at(0).phases.at(0), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  const BankUse wave = described(body, "gfx942").shared.at(0);
  EXPECT_EQ(wave.offsets.size(), 64);
  EXPECT_THAT(wave.phases.at(0), ElementsAre(0, 1, 2, 3, 20, 21, 22, 23));
}

}  // namespace
}  // namespace heddle::explain

#include "generator/analysis/lanes/address_model.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace heddle {
namespace {

// Each lane moves one cell of `bytes`.
int degree_of(int bytes, const std::function<int64_t(int64_t lane)>& cell_of) {
  std::vector<int64_t> offsets(default_target().warp_lanes);
  for (int64_t lane = 0; lane < std::ssize(offsets); ++lane)
    offsets[lane] = cell_of(lane) == idle_lane ? idle_lane : cell_of(lane) * bytes;
  return conflict_degree(offsets, bytes, default_target());
}

int degree_at_stride(int64_t stride_bytes, int bytes) {
  return degree_of(bytes, [=](int64_t lane) { return lane * stride_bytes / bytes; });
}

TEST(AddressModel, AmdServesWideReadsInPhasesOfItsOwn) {
  const Target& cdna3 = *find_target("gfx942");
  EXPECT_EQ(phases_of(64, 16, false, cdna3)[0], (std::vector{0, 1, 2, 3, 20, 21, 22, 23}));
  EXPECT_EQ(phases_of(64, 16, false, cdna3)[5], (std::vector{36, 37, 38, 39, 48, 49, 50, 51}));
  EXPECT_EQ(phases_of(64, 16, true, cdna3)[0], (std::vector{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(phases_of(64, 16, false, *find_target("gfx950"))[1],
            (std::vector{4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 28, 29, 30, 31}));

  // Lanes 0 and 20 want different cells of the same banks, and meet only in a read.
  std::vector<int64_t> offsets(64, idle_lane);
  offsets[0] = 0;
  offsets[20] = 128;
  EXPECT_EQ(conflict_degree(offsets, 16, cdna3), 2);
  EXPECT_EQ(conflict_degree(offsets, 16, cdna3, true), 1);
  EXPECT_EQ(conflict_degree(offsets, 16, default_target()), 1);
  EXPECT_EQ(conflict_degree(offsets, 16, *find_target("gfx950")), 1);
}

TEST(AddressModel, WordsConflictByTheirStridesCommonFactorWithTheBanks) {
  EXPECT_EQ(degree_at_stride(4, 4), 1);
  EXPECT_EQ(degree_at_stride(8, 4), 2);
  EXPECT_EQ(degree_at_stride(16, 4), 4);
  EXPECT_EQ(degree_at_stride(128, 4), 32);
  EXPECT_EQ(degree_at_stride(132, 4), 1);
}

TEST(AddressModel, LanesThatShareAWordDoNotConflict) {
  EXPECT_EQ(degree_at_stride(0, 4), 1);
  EXPECT_EQ(degree_at_stride(1, 1), 1);
  EXPECT_EQ(degree_at_stride(0, 8), 1);
  EXPECT_EQ(degree_at_stride(0, 16), 1);
  // Four words of one bank, each wanted by eight lanes.
  EXPECT_EQ(degree_of(4, [](int64_t lane) { return lane / 8 * 32; }), 4);
}

TEST(AddressModel, VectorsAreServedInPhases) {
  EXPECT_EQ(degree_at_stride(16, 16), 1);
  EXPECT_EQ(degree_at_stride(32, 16), 2);
  EXPECT_EQ(degree_at_stride(128, 16), 8);
  EXPECT_EQ(degree_at_stride(144, 16), 1);
}

TEST(AddressModel, EightBytesAreServedByHalfWarps) {
  EXPECT_EQ(degree_at_stride(8, 8), 1);
  EXPECT_EQ(degree_at_stride(16, 8), 2);
  EXPECT_EQ(degree_at_stride(32, 8), 4);
  EXPECT_EQ(degree_at_stride(256, 8), 16);
  EXPECT_EQ(degree_at_stride(264, 8), 1);
}

TEST(AddressModel, OnlyLanesOfOnePhaseConflict) {
  // Four rows that start in one bank, with eight lanes along each: a phase spans 4, 2 or 1 of them.
  const auto along_rows = [](int64_t lane) { return lane / 8 * 32 + lane % 8; };
  EXPECT_EQ(degree_of(4, along_rows), 4);
  EXPECT_EQ(degree_of(8, along_rows), 2);
  EXPECT_EQ(degree_of(16, along_rows), 1);
  // Eight lanes down each of four columns: every phase has a whole column.
  for (const int bytes : {4, 8, 16})
    EXPECT_EQ(degree_of(bytes, [](int64_t lane) { return lane % 8 * 32 + lane / 8; }), 8);
}

TEST(AddressModel, AnXorSwizzleSpreadsAColumnOverTheBanks) {
  for (const int bytes : {4, 8, 16})
    EXPECT_EQ(degree_of(bytes, [](int64_t row) { return row * 32 + (5 ^ row); }), 1);
  // With two bits of the row, a column reaches only four banks.
  EXPECT_EQ(degree_of(4, [](int64_t row) { return row * 32 + (5 ^ (row % 4)); }), 8);
}

TEST(AddressModel, IdleLanesTakeNoTurn) {
  EXPECT_EQ(degree_of(4, [](int64_t lane) { return lane < 3 ? lane * 32 : idle_lane; }), 3);
}

}  // namespace
}  // namespace heddle

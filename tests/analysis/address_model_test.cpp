#include "generator/analysis/address_model.h"

#include <gtest/gtest.h>

namespace heddle {
namespace {

int degree_at_stride(int64_t stride_bytes, int bytes) {
  std::vector<int64_t> offsets(default_target().warp_lanes);
  for (size_t lane = 0; lane < offsets.size(); ++lane)
    offsets[lane] = static_cast<int64_t>(lane) * stride_bytes;
  return conflict_degree(offsets, bytes, default_target());
}

TEST(AddressModel, WordsConflictByTheirStridesCommonFactorWithTheBanks) {
  EXPECT_EQ(degree_at_stride(4, 4), 1);
  EXPECT_EQ(degree_at_stride(8, 4), 2);
  EXPECT_EQ(degree_at_stride(128, 4), 32);
  EXPECT_EQ(degree_at_stride(132, 4), 1);
}

TEST(AddressModel, LanesThatShareAWordDoNotConflict) {
  EXPECT_EQ(degree_at_stride(0, 4), 1);
  EXPECT_EQ(degree_at_stride(1, 1), 1);
}

TEST(AddressModel, VectorsAreServedInPhases) {
  EXPECT_EQ(degree_at_stride(16, 16), 1);
  EXPECT_EQ(degree_at_stride(32, 16), 2);
  EXPECT_EQ(degree_at_stride(128, 16), 8);
  EXPECT_EQ(degree_at_stride(144, 16), 1);
}

}  // namespace
}  // namespace heddle

#include "ir/layout.h"

#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "ir/simplify.h"

namespace heddle::ir {
namespace {

int64_t at(const Digits& digits, int64_t number, int axis) {
  return *evaluate(coordinate_of(digits, constant(int_type, number), axis));
}

TEST(Layout, GivesEachPointToOneRegisterOfOneThread) {
  Layout layout;
  layout.then(&Layout::registers, 0, 2).then(&Layout::lanes, 1, 3).then(&Layout::lanes, 0, 4);
  layout.then(&Layout::registers, 0, 3).then(&Layout::registers, 1, 2).then(&Layout::warps, 1, 5);
  ASSERT_EQ(evaluate(layout.extent(0)), 24);
  ASSERT_EQ(evaluate(layout.extent(1)), 30);
  std::set<std::pair<int64_t, int64_t>> points;
  for (int thread = 0; thread < *evaluate(count_of(layout.threads())); ++thread) {
    for (int slot = 0; slot < *evaluate(count_of(layout.registers)); ++slot) {
      const auto along = [&](int axis) {
        return at(layout.threads(), thread, axis) + at(layout.registers, slot, axis);
      };
      EXPECT_TRUE(along(0) < 24 && along(1) < 30 && points.emplace(along(0), along(1)).second);
    }
  }
  EXPECT_EQ(points.size(), 24 * 30);
}

TEST(Layout, FindsTheOffsetOfEachPoint) {
  Layout layout;
  layout.then(&Layout::offsets, 1, 4).then(&Layout::offsets, 0, 3).then(&Layout::offsets, 1, 2);
  for (int offset = 0; offset < 24; ++offset) {
    const auto along = [&](int axis) {
      return constant(int_type, at(layout.offsets, offset, axis));
    };
    EXPECT_EQ(evaluate(number_of(layout.offsets, {along(0), along(1)})), offset);
  }
}

}  // namespace
}  // namespace heddle::ir

// What the address model makes of a kernel's text, as the remark of pad-shared tells it.
#include "generator/gpu/tile/pad_shared.h"

#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

// Of a block of 64 threads, numbered `id`. One dimension leaves the pass nothing to pad.
std::string verdict(const std::string& body, const std::string& tile = "f32[4096]") {
  const PassResult result =
      run_pass(pad_shared, in_function("kernel \"kernel\" threads 64 { shared tile: " + tile +
                                       " let id = i32(@thread.x) " + body + "}"));
  const std::string& message = result.diagnostics.all().at(0).message;
  return message.substr(message.find("padded by"));
}

std::string costs(int turns, int padding = 0) {
  return "padded by " + std::to_string(padding) + "; bank conflicts cost " + std::to_string(turns) +
         " extra turns";
}

constexpr const char* unevaluated =
    "padded by 0; 1 of its 1 accesses could not be evaluated at compile time";

TEST(PadShared, SumsTheConflictsOfLoadsStoresAndCopies) {
  EXPECT_EQ(verdict("c[0L] = tile[id * 2]"), costs(1));
  EXPECT_EQ(verdict("tile[id * 4] = tile[id * 2]"), costs(4));
  EXPECT_EQ(verdict("async_copy &tile[id * 32], &a[0L]"), costs(31));
  EXPECT_EQ(verdict("let p = &tile[0] c[0L] = p[i64(id)]"), costs(0));
  EXPECT_EQ(verdict("eval heddle::atomic_add(&tile[id * 2], 1.0f)"), costs(1));
}

TEST(PadShared, TakesAHelperAtItsWidth) {
  EXPECT_EQ(verdict("eval heddle::copy_vector_async::<4>(&tile[id * 4], &a[0L])"), costs(0));
  EXPECT_EQ(verdict("eval heddle::copy_vector_async::<2>(&tile[id * 4], &a[0L])"), costs(1));
  EXPECT_EQ(verdict("eval heddle::copy_vector_async::<1>(&tile[id * 4], &a[0L])"), costs(3));
  EXPECT_EQ(verdict("let v: f32x4 eval heddle::store(&tile[id * 4], v)"), costs(0));
  // No instruction moves more than 16 bytes, so these are two and three accesses with gaps.
  EXPECT_EQ(verdict("eval heddle::copy_vector_async::<8>(&tile[id * 8], &a[0L])"), costs(1));
  EXPECT_EQ(verdict("let v: f32x12 eval heddle::store(&tile[id * 12], v)"), costs(0));
}

TEST(PadShared, PadsByWholeAccesses) {
  EXPECT_EQ(verdict("c[0L] = tile[id, 0]", "f32[64, 32]"), costs(0, 1));
  EXPECT_EQ(verdict("eval heddle::copy_vector_async::<4>(&tile[id, 0], &a[0L])", "f32[64, 32]"),
            costs(0, 4));
  EXPECT_EQ(verdict("tile[id, 0] = 0_u8", "u8[64, 128]"), costs(0, 4));
}

TEST(PadShared, LooksAtEveryWarp) {
  EXPECT_EQ(verdict("c[0L] = tile[id < 32 ? id : id * 4]"), costs(3));
}

TEST(PadShared, LooksAtEveryTripThatMovesLanesApart) {
  EXPECT_EQ(verdict("unrolled for u in 0 .. 4 { c[0L] = tile[id << u] }"), costs(7));
  EXPECT_EQ(verdict("for u in 1 .. 3 { for v in 1 .. 3 { c[0L] = tile[id * u * v] } }"), costs(3));
  EXPECT_EQ(verdict("for u in 0 .. 32 { c[0L] = tile[id * 32 + (u ^ id % 32)] }"), costs(0));
}

TEST(PadShared, NeedsNoValueForWhatShiftsAllLanesAlike) {
  EXPECT_EQ(verdict("c[0L] = tile[i32(n) + id * 2]"), costs(1));
  EXPECT_EQ(verdict("for u in id .. i32(n) step 64 { c[0L] = tile[u / 32 + u % 32 * 2] }"),
            costs(1));
  EXPECT_EQ(verdict("let gap = 1 while gap < 64 { c[0L] = tile[id * 2 + gap] }"
                    " next { gap = gap * 2 }"),
            costs(1));
}

TEST(PadShared, AShiftWithinAWordMayAddAConflict) {
  // Bytes 0 and 127 lie in banks 0 and 31. One byte on, both lie in bank 0.
  const std::string cell = "(id == 0 ? 0 : 127)";
  EXPECT_EQ(verdict("tile[" + cell + " + i32(n) * 4] = 0_u8", "u8[4096]"), costs(0));
  EXPECT_EQ(verdict("tile[" + cell + " + i32(n)] = 0_u8", "u8[4096]"), costs(1));
}

TEST(PadShared, CountsOnlyLanesThatMayBeActive) {
  EXPECT_EQ(verdict("if id < 3 { c[0L] = tile[id * 32] }"), costs(2));
  EXPECT_EQ(verdict("if id < 62 { } else { c[0L] = tile[id * 32] }"), costs(1));
  EXPECT_EQ(verdict("if id < i32(n) { c[0L] = tile[id * 32] }"), costs(31));
}

TEST(PadShared, FollowsAssignments) {
  EXPECT_EQ(verdict("let at = id at = at * 4 c[0L] = tile[at]"), costs(3));
  EXPECT_EQ(verdict("let at = id if n > 0L { at = at * 4 } c[0L] = tile[at]"), unevaluated);
  EXPECT_EQ(verdict("let at = id for u in 0L .. n { c[0L] = tile[at] at = at * 2 }"), unevaluated);
}

TEST(PadShared, SaysWhatItCouldNotEvaluate) {
  EXPECT_EQ(verdict("c[0L] = tile[id * i32(n)]"), unevaluated);
  EXPECT_EQ(verdict("c[0L] = tile[i32(ids[i64(id)])]"), unevaluated);
  EXPECT_EQ(verdict("c[0L] = tile[id + i32(@thread.y) * 32]"), unevaluated);
  EXPECT_EQ(
      verdict("tile[id * 2] = tile[id * i32(n)]"),
      "padded by 0; 1 of its 2 accesses could not be evaluated at compile time; in the others "
      "bank conflicts cost 1 extra turns");
}

TEST(PadShared, TheRowDoesNotMatterWhereAllRowsStartInOneBank) {
  const std::string row = "i32(ids[i64(id)])";
  EXPECT_EQ(verdict("c[0L] = tile[" + row + ", id % 32]", "f32[64, 32]"), costs(0));
  EXPECT_EQ(verdict("c[0L] = tile[" + row + ", id % 16]", "f32[64, 32]"), costs(1));
  EXPECT_EQ(verdict("c[0L] = tile[" + row + ", id % 16]", "f32[64, 16]"), unevaluated);
}

}  // namespace
}  // namespace heddle

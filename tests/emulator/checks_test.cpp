// Runs the scenarios of kernels.cu, which is built once for all of them.
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "generator/support/process.h"
#include "generator/tools/harness/build.h"
#include "tests/harness/captured_run.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Path program_for(const char* arch, const TemporaryFolder& folder) {
  return build_for_emulator(
      {.sources = {{"main.c",
                    "int run_scenario(const char*);\n"
                    "int main(int count, char** words) { return run_scenario(words[1]); }\n"}},
       .kernel_text = read_file(Path(TEST_FOLDER) / "kernels.cu"),
       .target = find_target(arch)},
      folder.path());
}

CapturedRun run(const std::string& scenario, const std::string& seed = "0") {
  static const TemporaryFolder folder;
  static const Path program = program_for("sm_90", folder);
  return capture(
      [&] { return run_in_foreground({program, scenario}, {"HEDDLE_EMULATOR_SEED=" + seed}); });
}

CapturedRun run_on_cdna(const std::string& scenario) {
  static const TemporaryFolder folder;
  static const Path program = program_for("gfx942", folder);
  return capture([&] { return run_in_foreground({program, scenario}, {}); });
}

std::string output_of(const std::string& scenario, const std::string& seed = "0") {
  const CapturedRun result = run(scenario, seed);
  EXPECT_EQ(result.status, 0) << scenario;
  EXPECT_EQ(result.err, "") << scenario;
  return result.out;
}

std::string fault_of(const std::string& scenario) {
  const CapturedRun result = run(scenario);
  EXPECT_EQ(result.status, 1) << scenario;
  return result.err;
}

TEST(Launch, RunsEveryThreadOnce) { EXPECT_EQ(output_of("every_thread"), "5040\n"); }

TEST(Launch, AllowsTheLimitsThemselves) { EXPECT_EQ(output_of("largest_launches"), ""); }

TEST(Launch, TrapsShapesOutsideTheLimits) {
  EXPECT_THAT(fault_of("empty_grid"), HasSubstr("nothing is launched with a grid of (0, 1, 1)"));
  EXPECT_THAT(fault_of("negative_grid"), HasSubstr("a grid of (4294967295, 1, 1)"));
  EXPECT_THAT(fault_of("tall_grid"), HasSubstr("a grid of (1, 65536, 1)"));
  EXPECT_THAT(fault_of("empty_block"), HasSubstr("a block of (1, 0, 1)"));
  EXPECT_THAT(fault_of("deep_block"), HasSubstr("a block of (1, 1, 65)"));
  EXPECT_THAT(fault_of("large_block"), HasSubstr("1056 threads a block, but allows 1024"));
  EXPECT_THAT(fault_of("over_bounds"), HasSubstr("65 threads a block, but allows 64"));
}

TEST(Waves, HaveSixtyFourLanes) {
  EXPECT_EQ(run_on_cdna("wave_shuffle").out, "62\n");
  EXPECT_THAT(fault_of("wave_shuffle"), HasSubstr("64 lanes are no even share of a warp"));
}

TEST(Waves, CopyToTheFirstLanesAddressPlusEachLanesOffset) {
  EXPECT_EQ(run_on_cdna("wave_in_a_row").out, "-1 1 2 63\n");
  EXPECT_EQ(run_on_cdna("wave_with_gaps").out, "-1 1 2 63\n");
  EXPECT_EQ(output_of("wave_with_gaps"), "-1 -nan 1 -nan\n");
  EXPECT_THAT(run_on_cdna("wave_half").err, HasSubstr("only 32 of the 64 lanes"));
}

TEST(Waves, FillNoMoreThanAGridMayHave) {
  EXPECT_THAT(run_on_cdna("wide_grid").err, HasSubstr("more threads than a grid may have"));
}

TEST(Launch, TrapsAHostPointer) {
  EXPECT_THAT(fault_of("host_pointer"), HasSubstr("argument 1 of show is a host pointer"));
}

TEST(Lanes, ShuffleWithinTheirGroup) { EXPECT_EQ(output_of("shuffle_in_rows"), "4\n"); }

TEST(Lanes, MustAllMeet) {
  EXPECT_THAT(fault_of("shuffle_for_some"), HasSubstr("only 8 of the 32 lanes from thread 32"));
  EXPECT_THAT(fault_of("shuffle_uneven"), HasSubstr("3 lanes are no even share"));
}

TEST(Arithmetic, FunnelShiftWrapsItsCount) { EXPECT_EQ(output_of("funnel"), "44332211\n"); }

TEST(Arithmetic, AtomicsWrapAndFlushOnlyFloats) {
  EXPECT_EQ(output_of("atomics"), "2147483647 -2147483648 0 1e-310\n");
}

TEST(HostMemory, CarefulReadsSkipAnUnreadablePage) {
  EXPECT_EQ(output_of("careful_reads"), "ab..\nab..\n");
}

TEST(Arithmetic, TrapsSignedOverflow) {
  EXPECT_THAT(fault_of("overflow"),
              AllOf(HasSubstr("signed integer overflow"), HasSubstr("in add, block (0, 0, 0)")));
}

TEST(DeviceMemory, TrapsScalarsOutsideTheArray) {
  EXPECT_THAT(fault_of("load_after"),
              AllOf(HasSubstr("load of 4 bytes at offset 20 of a device array of 20 bytes"),
                    HasSubstr("in show, block (0, 0, 0), thread (0, 0, 0)")));
  EXPECT_THAT(fault_of("load_before"), HasSubstr("load of 4 bytes at offset -4"));
  EXPECT_THAT(fault_of("load_far"), HasSubstr("invalid access at offset 400000"));
  EXPECT_THAT(fault_of("load_freed"), HasSubstr("outside every device array"));
}

TEST(DeviceMemory, GuardsTheBytesThatAsanCannotSee) {
  EXPECT_THAT(output_of("load_just_before"), HasSubstr("nan"));
  EXPECT_THAT(fault_of("store_just_before"), HasSubstr("increment changed the byte at offset -"));
}

TEST(DeviceMemory, StartsPoisoned) { EXPECT_EQ(output_of("load_fresh"), "-nan\n"); }

TEST(DeviceMemory, TrapsACopyPastEitherArray) {
  EXPECT_THAT(fault_of("copy_past_device"), HasSubstr("invalid copy of 21 bytes"));
  EXPECT_THAT(fault_of("copy_past_host"), HasSubstr("outside the host's array"));
}

TEST(Vectors, MayEndAtTheLastByte) { EXPECT_EQ(output_of("vector_inside"), "6\n"); }

TEST(Vectors, MustBeAlignedAndInside) {
  EXPECT_THAT(fault_of("vector_misaligned"), HasSubstr("misaligned vector load of 16 bytes"));
  EXPECT_THAT(fault_of("vector_before"), HasSubstr("invalid vector load of 16 bytes at offset -4"));
  EXPECT_THAT(fault_of("vector_after"), HasSubstr("invalid vector store of 16 bytes at offset 16"));
}

TEST(SharedMemory, AllowsAccessesInside) { EXPECT_EQ(output_of("shared_inside"), "1\n"); }

TEST(SharedMemory, TrapsAccessesOutside) {
  EXPECT_THAT(fault_of("shared_past_row"), HasSubstr("index 8 out of bounds"));
  EXPECT_THAT(fault_of("shared_after"), HasSubstr("invalid store of 4 bytes in shared memory"));
  EXPECT_THAT(fault_of("shared_before"), HasSubstr("invalid store of 4 bytes in shared memory"));
  EXPECT_THAT(fault_of("shared_vector_after"), HasSubstr("invalid vector store of 16 bytes in"));
  EXPECT_THAT(fault_of("shared_vector_misaligned"), HasSubstr("misaligned vector store"));
}

TEST(SharedMemory, IsPoisonedForEachBlock) {
  EXPECT_EQ(output_of("shared_leftover"), "-nan\n-nan\n");
}

TEST(DynamicSharedMemory, IsEachBlocksOwnAndStartsPoisoned) {
  EXPECT_EQ(output_of("dynamic_together"), "1 2 3 ");
  EXPECT_EQ(output_of("dynamic_fresh"), "1 -nan ");
}

TEST(DynamicSharedMemory, EndsWhereTheLaunchSays) {
  EXPECT_THAT(fault_of("dynamic_before"), HasSubstr("invalid load of 4 bytes in shared memory"));
  EXPECT_THAT(fault_of("dynamic_after"), HasSubstr("invalid load of 4 bytes in shared memory"));
}

TEST(DynamicSharedMemory, IsLargeOnlyForAKernelThatOptsIn) {
  EXPECT_THAT(fault_of("dynamic_unasked"), HasSubstr("49153 bytes of dynamic shared memory"));
  EXPECT_EQ(output_of("dynamic_asked"), "1 1 ");
}

TEST(Barriers, HoldAllThreads) {
  EXPECT_EQ(output_of("barrier_for_all"), "");
  EXPECT_EQ(output_of("both_barriers"), "right\n");
}

TEST(Barriers, MustBeReachedByAllAtOnePlace) {
  EXPECT_THAT(fault_of("barrier_for_some"), HasSubstr("only 31 of 32 threads reach the barrier"));
  EXPECT_THAT(fault_of("two_barriers"), ContainsRegex("different barriers, at lines [0-9]+ and"));
}

TEST(Barriers, AMissingOneSpoilsTheResult) {
  EXPECT_EQ(output_of("no_first_barrier"), "wrong\n");
  EXPECT_EQ(output_of("no_second_barrier"), "wrong\n");
}

TEST(CooperativeGrid, HoldsAllBlocksAndKeepsTheirSharedMemory) {
  EXPECT_EQ(output_of("grid_barrier"), "30 50 40\n");
  EXPECT_NE(output_of("no_grid_barrier"), "30 50 40\n");
}

TEST(CooperativeGrid, TrapsWhatWouldHangACard) {
  EXPECT_THAT(fault_of("one_block_leaves"), HasSubstr("ends while others wait"));
  EXPECT_THAT(fault_of("two_grid_barriers"), HasSubstr("blocks wait at different barriers"));
  EXPECT_THAT(fault_of("grid_barrier_apart"), HasSubstr("launch is not cooperative"));
  EXPECT_THAT(fault_of("too_many_together"), HasSubstr("4 blocks together, and only 3 fit"));
  EXPECT_THAT(fault_of("together_over_bounds"), HasSubstr("65 threads a block, but allows 64"));
}

TEST(Order, IsScrambledButReproducible) {
  const std::string order = output_of("order");
  std::vector<int> blocks;
  std::vector<int> threads;
  std::istringstream lines(order);
  char dot = 0;
  for (int block = 0, thread = 0; lines >> block >> dot >> thread;) {
    blocks.push_back(block);
    threads.push_back(thread);
  }
  ASSERT_EQ(threads.size(), 16U * 8);
  EXPECT_FALSE(std::ranges::is_sorted(blocks));
  EXPECT_FALSE(std::is_sorted(threads.begin(), threads.begin() + 8));
  EXPECT_FALSE(std::equal(threads.begin(), threads.begin() + 8, threads.begin() + 8));
  EXPECT_EQ(output_of("order"), order);
  EXPECT_NE(output_of("order", "1"), order);
}

TEST(AsyncCopies, LandOnlyWhenTheirGroupIsAwaited) {
  EXPECT_EQ(output_of("async_groups"), "-nan -nan -nan\n0 -nan -nan\n0 1 -nan\n");
}

TEST(AsyncCopies, MustBeAlignedAndInside) {
  EXPECT_THAT(fault_of("async_before"), HasSubstr("async copy source of 4 bytes at offset -4"));
  EXPECT_THAT(fault_of("async_source_misaligned"), HasSubstr("misaligned async copy source"));
  EXPECT_THAT(fault_of("async_target_misaligned"), HasSubstr("misaligned async copy target"));
  EXPECT_THAT(fault_of("async_target_after"), HasSubstr("invalid async copy target of 16 bytes"));
  EXPECT_THAT(fault_of("async_to_global"), HasSubstr("invalid async copy target of 4 bytes"));
  EXPECT_THAT(fault_of("async_two_bytes"), HasSubstr("no async copy of 2 bytes"));
}

}  // namespace
}  // namespace heddle

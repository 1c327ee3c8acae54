// Runs the scenarios of regions.c, which is built once for all of them.
#include <gmock/gmock.h>

#include <csignal>

#include "generator/support/process.h"
#include "generator/tools/harness/build.h"
#include "generator/tools/harness/self_contained.h"
#include "generator/tools/harness/toolchain.h"
#include "tests/harness/captured_run.h"

namespace heddle {
namespace {

using testing::HasSubstr;

DropInProgram regions() {
  const Path folder = TEST_FOLDER;
  return {.sources = {{folder / "regions.c", read_file(folder / "regions.c")}},
          .compiler_flags = {"-pthread"},
          .kernel_text = read_file(folder / "regions.cu")};
}

class DropIn : public testing::Test {
 protected:
  CapturedRun run_built(const Path& program, const std::string& scenario,
                        bool traces = false) const {
    return capture([&] {
      return run_in_foreground({program, scenario}, {"HEDDLE_STATS=" + stats_file().string(),
                                                     traces ? "HEDDLE_TRACE=1" : "HEDDLE_TRACE=0"});
    });
  }

  CapturedRun run(const std::string& scenario, bool traces = false) const {
    static const TemporaryFolder folder;
    static const Path program = build_for_emulator(regions(), folder.path());
    return run_built(program, scenario, traces);
  }

  std::string output_of(const std::string& scenario) const {
    const CapturedRun result = run(scenario);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    return result.out;
  }

  Path stats_file() const { return scratch.path() / "stats.json"; }

  TemporaryFolder scratch;
};

TEST_F(DropIn, CopiesBackOnlyWhatIsWritten) {
  EXPECT_EQ(output_of("apart"), "device: 10 22 33 40\ndevice: 10 22 33 40\n");
}

TEST_F(DropIn, OverlappingArraysStillOverlap) {
  EXPECT_EQ(output_of("overlapping"), "device: 1 2 3 4 5\n");
}

TEST_F(DropIn, TouchesNothingOutsideAHull) { EXPECT_EQ(output_of("between_guards"), "6 8\n"); }

TEST_F(DropIn, KeepsAlignmentAndNullness) { EXPECT_EQ(output_of("addresses"), "256 1 1\n"); }

TEST_F(DropIn, FollowsPeekedIndexes) { EXPECT_EQ(output_of("gather"), "device: 7 5 6\n"); }

TEST_F(DropIn, LeavesWrittenIndexesToTheHostAndSaysSoOnce) {
  const CapturedRun result = run("gather_over_its_indexes");
  EXPECT_EQ(result.out, "host: 2 0 1\nhost: 0 0\n");
  EXPECT_EQ(result.err,
            "heddle: warning: 'gather' runs on the host: the cells that it touches cannot be known "
            "before it runs\n");
}

TEST_F(DropIn, StoresOnlyCellsThatChanged) { EXPECT_EQ(run("read_only").out, "device: 1 2 3\n"); }

TEST_F(DropIn, PossibleCellsNeedNotExist) {
  EXPECT_EQ(output_of("possible_cells"), "device: 0 7\ndevice: 0 7\n");
}

TEST_F(DropIn, UsesDeviceAndManagedMemoryWhereItLies) {
  EXPECT_EQ(output_of("device_arrays"), "device: 7 5 -6\ndevice: 2 1 1\n");
}

TEST_F(DropIn, CannotLeaveDeviceMemoryToTheHost) {
  const CapturedRun result = run("device_array_without_hull");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("the host cannot run it on device memory"));
}

TEST_F(DropIn, LeavesTheHostACallThatWritesAWatchedValue) {
  const CapturedRun result = run("watched");
  EXPECT_EQ(result.out, "host: 0 0\ndevice: 1 2\n");
  EXPECT_THAT(result.err, HasSubstr("'add' runs on the host"));
}

TEST_F(DropIn, TracesOnRequest) {
  EXPECT_EQ(run("read_only", true).err, R"(heddle: trace: 'clamp' copies 12 bytes to the device
heddle: trace: 'clamp' runs on the device
heddle: trace: 'clamp' takes its slow path, since marks == nullptr
heddle: warning: clamp.c:3: 'clamp' runs this loop on one thread: marks == nullptr
heddle: trace: 'clamp' copies 12 bytes back
)");
}

TEST_F(DropIn, TheHullBoundsTheKernel) {
  const CapturedRun result = run("short_hull");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("at offset 12 of a device array of 12 bytes"));
}

TEST_F(DropIn, ServesSeveralHostThreads) {
  EXPECT_EQ(output_of("threads"), "device: 50 100 50 100 50 100 50 100\n");
  EXPECT_THAT(read_file(stats_file()), HasSubstr(R"("add": {"calls": 200, "launches": 200,)"));
}

TEST_F(DropIn, CountsEveryRegisteredFunction) {
  output_of("apart");
  EXPECT_EQ(
      read_file(stats_file()),
      R"({"add": {"calls": 2, "launches": 1, "max_threads": 96, "serial_runs": 0, "bytes_copied": 24},
 "gather": {"calls": 0, "launches": 0, "max_threads": 0, "serial_runs": 0, "bytes_copied": 0},
 "idle": {"calls": 0, "launches": 0, "max_threads": 0, "serial_runs": 0, "bytes_copied": 0}}
)");
}

TEST_F(DropIn, AnErrorNamesTheFunctionAndStops) {
  const CapturedRun result = run("failing");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "heddle: error: in 'failing', the launch failed: invalid argument\n");
}

TEST_F(DropIn, HostCodeIsNotOnTrial) {
  EXPECT_EQ(output_of("host_liberties"), "0\n");
  EXPECT_EQ(run("host_crash").status, 128 + SIGSEGV);
}

// A launch is counted before the driver sees it, so this needs no GPU.
TEST_F(DropIn, CountsLaunchesUnderNvcc) {
  const std::optional<Path> nvcc = find_compiler(toolchain_for(Platform::Cuda));
  if (!nvcc) GTEST_SKIP() << "nvcc was not found";
  const CapturedRun result = run_built(build_for_gpu(regions(), *nvcc, scratch.path()), "failing");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("in 'failing', the launch failed"));
  EXPECT_THAT(read_file(stats_file()),
              HasSubstr(R"("failing": {"calls": 1, "launches": 1, "max_threads": 210,)"));
}

TEST_F(DropIn, SelfContainedFilesLinkTogetherUnderNvcc) {
  const std::optional<Path> nvcc = find_compiler(toolchain_for(Platform::Cuda));
  if (!nvcc) GTEST_SKIP() << "nvcc was not found";
  const Path& folder = scratch.path();
  write_file(folder / "first.cu", self_contained(regions().kernel_text, Platform::Cuda));
  write_file(folder / "second.cu",
             self_contained("#include \"heddle_drop_in.h\"\n", Platform::Cuda));
  run_tool({*nvcc, folder / "first.cu", folder / "second.cu", Path(TEST_FOLDER) / "regions.c", "-o",
            folder / "program"},
           "build the program", folder);
  EXPECT_THAT(run_built(folder / "program", "failing").err, HasSubstr("in 'failing', the launch"));
}

}  // namespace
}  // namespace heddle

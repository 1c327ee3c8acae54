#include <gmock/gmock.h>

#include <filesystem>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class RunCommand : public CommandLine {
 protected:
  RunCommand() {
    write_file("main.c", R"(#include <stdio.h>
      void scale(int n, float* a);
      int main(int argc, char** argv) {
        float a[3] = {1, 2, 3};
        scale(3, a);
        printf("%s:%d %g %s\n", __FILE__, __LINE__, a[2], argv[argc - 1]);
        return 7;
      })");
  }

  // Expects the output of the C compiler's build, with no function left on the host.
  static void expect_same_output(const std::string& name) {
    const std::string source = std::string(HEDDLE_TEST_PROGRAMS) + "/" + name;
    ASSERT_EQ(execute(HEDDLE_C_COMPILER, {source, "-o", "reference", "-lm"}).status, 0);
    const Finished finished = heddle({"run", source, "--emulate", "--stats", "stats.json"});
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(finished.out, execute("./reference", {}).out);
    EXPECT_THAT(finished.err, Not(HasSubstr("on the host")));
    EXPECT_THAT(read_file("stats.json"),
                AllOf(HasSubstr("launches"), Not(HasSubstr("\"launches\": 0"))));
  }
};

TEST_F(RunCommand, LeavesArgumentsOutputAndStatusToTheProgram) {
  const Finished finished =
      heddle({"run", "main.c", "scale.c", "--emulate", "--stats=stats.json", "---", "--help"});
  EXPECT_EQ(finished.status, 7) << finished.err;
  EXPECT_EQ(finished.out, "main.c:6 6 --help\n");
  EXPECT_THAT(read_file("stats.json"), ContainsRegex("\"scale\": \\{\\s*\"calls\": 1"));
}

TEST_F(RunCommand, ExportsWithoutRunning) {
  const Finished finished = heddle({"run", "main.c", "scale.c", "--export", "out"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "");
  EXPECT_TRUE(std::filesystem::exists("out/Makefile"));
}

TEST_F(RunCommand, ARefusalRunsNothing) {
  const Finished finished = heddle({"run", "main.c", "scale.c", "bad.c", "--function", "bad"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.out, "");
}

TEST_F(RunCommand, StatsNeverReplaceAnInput) {
  const Finished finished = heddle({"run", "main.c", "scale.c", "--stats", "scale.c"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(read_file("scale.c"), HasSubstr("void scale"));
}

TEST_F(RunCommand, TellsStaticNamesakesApart) {
  write_file("other.cpp", R"(
      static int scale(int n, const int* a) { int s = 0; for (int i = 0; i < n; ++i) s += a[i]; return s; }
      #include <cstdio>
      static const int data[] = {4, 5};
      static const int shown = std::printf("%d\n", scale(2, data));)");
  const Finished finished = heddle(
      {"run", "main.c", "scale.c", "other.cpp", "--emulate", "--stats=stats.json", "---", "x"});
  EXPECT_EQ(finished.out, "9\nmain.c:6 6 x\n") << finished.err;
  EXPECT_THAT(read_file("stats.json"), HasSubstr("\"scale_2\""));
}

TEST_F(RunCommand, AGlobalWrittenThroughAPointerIsSeenToChange) {
  write_file("alias.c", R"(
      int limit = 5;
      void count(int* down, int* rounds) { for (int i = 0; i < limit; i++) { --*down; ++*rounds; } }
      int main(void) { int rounds = 0; count(&limit, &rounds); return rounds; })");
  EXPECT_EQ(heddle({"run", "alias.c", "--emulate"}).status, 3);
}

TEST_F(RunCommand, ControlFlowMatchesTheCompilers) { expect_same_output("control_flow.c"); }

}  // namespace
}  // namespace heddle

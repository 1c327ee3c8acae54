#include <gmock/gmock.h>

#include <utility>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Usage = CommandLine;

TEST_F(Usage, HelpAndVersion) {
  const Finished help = heddle({"gen", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--dump-after PASS"));
  EXPECT_THAT(heddle({"--version"}).out, StartsWith("heddle 0."));
}

TEST_F(Usage, HelpHasAnExampleForEachCommand) {
  const std::string all = heddle({"--help"}).out;
  for (const std::string command : {"gen", "run", "verify", "explain", "bench", "tune"}) {
    const std::string example = "Example: heddle " + command + " ";
    const std::string own = heddle({command, "--help"}).out;
    EXPECT_THAT(all, HasSubstr(example));
    EXPECT_THAT(own, HasSubstr(example));
    EXPECT_EQ(own.find("Example:"), own.rfind("Example:"));
    EXPECT_EQ(heddle({"help", command}).out, own);
  }
}

TEST_F(Usage, SlipsGetAHint) {
  write_file("two.c", read_file("scale.c") + "int twice(int x) { return 2 * x; }");
  const std::vector<std::pair<std::vector<std::string>, std::string>> slips{
      {{"gne", "scale.c"}, "gen"},
      {{"generate", "scale.c"}, "gen"},
      {{"--verison"}, "--version"},
      {{"gen", "scale.c", "--fucntion=scale"}, "--function"},
      {{"gen", "scale.c", "--strict"}, "--strict-fp"},
      {{"gen", "scale.c", "--dropin", "a.c"}, "--drop-in"},
      {{"gen", "scale.c", "-arch=sm_90"}, "--arch"},
      {{"gen", "scale.c", "--arch=sm90"}, "sm_90"},
      {{"gen", "scale.c", "--target=CUDA"}, "cuda"},
      {{"gen", "scale.c", "--dump-after=vectorise"}, "vectorize"},
      {{"gen", "scale.c", "--function=sacle"}, "scale"},
      {{"gen", "two.c", "--function=scale", "--function=Twice"}, "twice"},
  };
  for (const auto& [arguments, meant] : slips) {
    EXPECT_THAT(heddle(arguments).err, HasSubstr("did you mean '" + meant + "'?"));
  }
  for (const char* stranger : {"--colour", "-O2", "-march=native", "--function=transpose"}) {
    const Finished finished = heddle({"gen", "scale.c", stranger});
    EXPECT_NE(finished.status, 0);
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("did you mean")));
  }
}

TEST_F(Usage, MistakesExitWithTwo) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{}, "no command"},
      {{"make"}, "unknown command 'make'"},
      {{"gen"}, "no input files"},
      {{"gen", "absent.c"}, "no file 'absent.c'"},
      {{"gen", "scale.c", "./scale.c"}, "given twice"},
      {{"gen", "scale.c", "-DN=4"}, "compiler flags go after '--'"},
      {{"gen", "scale.c", "-o"}, "needs a value"},
      {{"gen", "scale.c", "--function", "--partial"}, "needs a value"},
      {{"gen", "scale.c", "--partial=yes"}, "takes no value"},
      {{"gen", "scale.c", "--emulate"}, "option of 'heddle run'"},
      {{"gen", "scale.c", "--target=metal"}, "unknown target 'metal'"},
      {{"gen", "scale.c", "--target=hip", "--arch=sm_90"}, "no architecture of the target hip"},
      {{"gen", "scale.c", "--arch", "sm_1"}, "sm_90"},
      {{"gen", "scale.c", "--dump-after=none"}, "choose from frontend, "},
      {{"gen", "scale.c", "--suffix=-x"}, "cannot end a C name"},
      {{"gen", "scale.c", "-o", "a.cu", "--header", "./a.cu"}, "are one file"},
      {{"gen", "scale.c", "bad.c", "--drop-in=out.c"}, "rewrites one input"},
      {{"gen", "scale.c", "-o", "a.cu", "--drop-in", "a.cu.h"}, "named for two outputs"},
      {{"gen", "scale.c", "-o", "a.cu", "--depfile", "a.cu"}, "named for two outputs"},
      {{"gen", "scale.c", "--check"}, "'--check' needs '-o'"},
      {{"gen", "scale.c", "--depfile=a.d"}, "'--depfile' needs '-o'"},
      {{"gen", "scale.c", "-o", "a.cu", "--depfile-target=a"}, "needs '--depfile'"},
      {{"gen", "scale.c", "---", "1"}, "only 'heddle run'"},
      {{"run", "scale.c", "--export=out", "--emulate"}, "runs nothing"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const Finished finished = heddle(arguments);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
    EXPECT_EQ(finished.out, "");
  }
}

}  // namespace
}  // namespace heddle

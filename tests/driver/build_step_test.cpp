// What `heddle gen` does for a build or a test: --depfile, --check and unchanged outputs.
#include <gmock/gmock.h>
#include <llvm/Support/Program.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Depfile = CommandLine;
using Check = CommandLine;

Finished patch(const std::string& diff) {
  write_file("change.diff", diff);
  return execute(*llvm::sys::findProgramByName("patch"), {"-p0", "-F0", "-i", "change.diff"});
}

TEST_F(Depfile, ListsSourcesAndHeadersOnce) {
  write_file("my $include/a#1.h", "#include <b.h>\n");
  write_file("system/b.h", "");
  write_file("a.c", "#include <a#1.h>\n#include <a#1.h>\n");
  ASSERT_EQ(heddle({"gen", "a.c", "scale.c", "-o", "o 1.cu", "--depfile", "a.d", "--",
                    "-Imy $include", "-isystem", "system"})
                .status,
            0);
  EXPECT_EQ(read_file("a.d"),
            "o\\ 1.cu: \\\n  a.c \\\n  scale.c \\\n  my\\ $$include/a\\#1.h \\\n  system/b.h\n"
            "\nmy\\ $$include/a\\#1.h:\n\nsystem/b.h:\n");
}

TEST_F(Depfile, ListsEmbeddedAndResponseFiles) {
  write_file("a.c", "const char table[] = {\n#embed \"table.bin\"\n};\n");
  write_file("table.bin", "abc");
  write_file("outer.rsp", "@inner.rsp");
  write_file("inner.rsp", "-DA");
  write_file("given.rsp", "-DB");
  write_file("compile_commands.json", R"([
      {"directory": ".", "file": "a.c", "command": "cc @outer.rsp a.c"},
      {"directory": ".", "file": "scale.c", "command": "cc scale.c"}])");
  const Finished finished = heddle(
      {"gen", "a.c", "scale.c", "-o", "a.cu", "--depfile=a.d", "-p", ".", "--", "@given.rsp"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  for (const std::string file : {"table.bin", "outer.rsp", "inner.rsp", "given.rsp"})
    EXPECT_THAT(read_file("a.d"), HasSubstr(file + ":"));
}

TEST_F(Depfile, HasNoPatternForMake) {
  const auto make = [] { return execute(*llvm::sys::findProgramByName("make"), {"-s", "5%.cu"}); };
  write_file("Makefile", "5\\%.cu:\n\t@echo stale\n-include a.d\n");
  write_file("50%.h", "");
  write_file("scale.c", "#include \"50%.h\"\n" + read_file("scale.c"));
  for (int run = 0; run < 2; ++run)
    ASSERT_EQ(heddle({"gen", "scale.c", "-o", "5%.cu", "--depfile=a.d"}).status, 0);
  EXPECT_EQ(make().out, "");
  fs::last_write_time("50%.h", fs::last_write_time("5%.cu") + std::chrono::seconds(1));
  EXPECT_EQ(make().out, "stale\n");
  fs::remove("50%.h");
  EXPECT_EQ(make().out, "stale\n");
}

TEST_F(Depfile, HasNoPathThatMisleadsABuildTool) {
  write_file("real/deep/a.h", "#include \"../b.h\"\n");
  write_file("real/b.h", "");
  fs::create_directory_symlink("real/deep", "link");
  write_file("a.cpp.h", "");
  write_file("a.c", "#include <omp.h>\n#include \"a.cpp.h\"\n#include \"link/a.h\"\n");
  ASSERT_EQ(heddle({"gen", "a.c", "scale.c", "-o", "a.cu", "--header=a.cpp.h", "--depfile=a.d",
                    "--depfile-target=stamp"})
                .status,
            0);
  EXPECT_THAT(read_file("a.d"),
              AllOf(StartsWith("stamp: "), HasSubstr("/real/b.h"), Not(HasSubstr("..")),
                    Not(HasSubstr("a.cpp.h")), Not(HasSubstr("stand-ins"))));
}

TEST_F(Depfile, IsTheOnlyFileThatIsWrittenUnchanged) {
  const std::vector<std::string> command{"gen", "scale.c", "-o", "a.cu", "--depfile=a.d"};
  ASSERT_EQ(heddle(command).status, 0);
  const fs::file_time_type then = fs::last_write_time("a.cu") - std::chrono::hours(1);
  for (const char* file : {"a.cu", "a.cu.h", "a.d"}) fs::last_write_time(file, then);

  write_file("scale.c", "// A comment.\n" + read_file("scale.c"));
  ASSERT_EQ(heddle(command).status, 0);
  EXPECT_EQ(fs::last_write_time("a.cu"), then);
  EXPECT_GT(fs::last_write_time("a.d"), then);

  write_file("scale.c", "void scale(int n, float* a) { for (int i = 0; i < n; i++) a[i] *= 3; }");
  ASSERT_EQ(heddle(command).status, 0);
  EXPECT_GT(fs::last_write_time("a.cu"), then);
  EXPECT_EQ(fs::last_write_time("a.cu.h"), then);
}

TEST_F(Depfile, NeverReplacesTheUsersFile) {
  write_file("Makefile", "all: \\\n  a.cu\n\ttrue\n");
  write_file("rules.mk", "app: \\\n  main.o\nCFLAGS = -O2\n");
  for (const char* file : {"Makefile", "rules.mk", "bad.c", "scale.c"}) {
    const std::string text = read_file(file);
    EXPECT_EQ(heddle({"gen", "scale.c", "-o", "a.cu", "--depfile", file}).status, 1);
    EXPECT_EQ(read_file(file), text);
    EXPECT_FALSE(fs::exists("a.cu"));
  }
}

TEST_F(Check, NeverOffersToReplaceTheUsersFile) {
  const Finished finished = heddle({"gen", "scale.c", "-o", "bad.c", "--check"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, HasSubstr("content that heddle did not generate"));
}

TEST_F(Check, PrintsADiffThatMendsTheFile) {
  const std::vector<std::string> check{"gen", "scale.c", "-o", "a b.cu", "--check", "--depfile=d"};
  ASSERT_EQ(heddle({"gen", "scale.c", "-o", "a b.cu"}).status, 0);
  const Finished fresh = heddle(check);
  EXPECT_EQ(fresh.status, 0);
  EXPECT_EQ(fresh.out + fresh.err, "");

  const std::string committed = read_file("a b.cu");
  write_file("scale.c", "void scale(int n, float* a) { for (int i = 0; i < n; i++) a[i] *= 3; }");
  const Finished stale = heddle(check);
  EXPECT_EQ(stale.status, 1);
  EXPECT_THAT(stale.err, AllOf(HasSubstr("'a b.cu' is stale"), Not(HasSubstr("a b.cu.h"))));
  EXPECT_EQ(read_file("a b.cu"), committed);
  EXPECT_FALSE(fs::exists("d"));

  EXPECT_EQ(patch(stale.out).status, 0);
  EXPECT_EQ(heddle(check).status, 0);
}

TEST_F(Check, CoversEveryOutput) {
  const Finished finished =
      heddle({"gen", "scale.c", "-o", "a.cu", "--drop-in", "calls.c", "--check"});
  EXPECT_EQ(finished.status, 1);
  for (const std::string file : {"a.cu", "a.cu.h", "calls.c"}) {
    EXPECT_THAT(finished.err, HasSubstr("'" + file + "' is missing"));
    EXPECT_THAT(finished.out, HasSubstr("+++ " + file + "\n@@ -0,0 +1,"));
    EXPECT_FALSE(fs::exists(file));
  }
}

}  // namespace
}  // namespace heddle

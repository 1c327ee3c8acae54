#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "generator/emit/source_files.h"
#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Gen = CommandLine;

std::set<std::string> files_here() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    names.insert(entry.path().filename().string());
  }
  return names;
}

TEST_F(Gen, WritesToStandardOutputOrToTwoFiles) {
  const Finished printed = heddle({"gen", "scale.c"});
  EXPECT_EQ(printed.status, 0);
  EXPECT_EQ(printed.err, "");
  EXPECT_THAT(printed.out, StartsWith(std::string(generated_first_line)));

  EXPECT_EQ(heddle({"gen", "scale.c", "-o", "scale.cu"}).out, "");
  EXPECT_THAT(files_here(), ElementsAre("bad.c", "scale.c", "scale.cu", "scale.cu.h"));
  EXPECT_EQ(read_file("scale.cu"), printed.out);
  EXPECT_THAT(read_file("scale.cu.h"), HasSubstr("scale_gpu(int n, float* a, cudaStream_t"));
}

TEST_F(Gen, RenamesTheHeaderAndTheLauncher) {
  std::filesystem::create_directory("out");
  ASSERT_EQ(heddle({"gen", "scale.c", "-o", "out/a.cu", "--header=api.h", "--suffix", "_x"}).status,
            0);
  EXPECT_THAT(read_file("out/api.h"), HasSubstr("scale_x("));
  EXPECT_FALSE(std::filesystem::exists("out/a.cu.h"));
}

TEST_F(Gen, OutputsShareOneHeaderOfHelpers) {
  std::filesystem::create_directory("out");
  write_file("sum.c", "void sum(int n, float* s, _Float16* a) { while (n--) *s += a[n]; }");
  for (const std::string language : {"cu", "hip", "cpp"}) {
    const std::string output = "out/a." + language;
    const std::string arch = language == "cu" ? "sm_75" : language == "hip" ? "gfx1100" : "cpu";
    ASSERT_EQ(heddle({"gen", "scale.c", "-o", output, "--helpers", "one.h"}).status, 0);
    EXPECT_THAT(read_file(output),
                AllOf(HasSubstr("#include \"../one.h\""), Not(HasSubstr("namespace heddle"))));
    ASSERT_EQ(
        heddle({"gen", "sum.c", "--strict-fp", "--arch", arch, "--helpers", "other.h"}).status, 0);
    EXPECT_EQ(read_file("one.h"), read_file("other.h")) << language;
  }
}

TEST_F(Gen, StaleHelpersFailTheCheckAndTheBuild) {
  std::vector<std::string> gen = {"gen", "scale.c", "-o", "a.cpp", "--helpers", "a.h"};
  ASSERT_EQ(heddle(gen).status, 0);
  const std::vector<std::string> build = {"c++",     "-std=c++17",    "-Wall",
                                          "-Werror", "-fsyntax-only", "a.cpp"};
  EXPECT_EQ(execute("/usr/bin/env", build).status, 0);
  gen.emplace_back("--check");
  EXPECT_EQ(heddle(gen).status, 0);

  std::string header = read_file("a.h");
  write_file("a.h", header.insert(header.find("VERSION ") + 8, "1 + "));
  EXPECT_THAT(heddle(gen).out, HasSubstr("--- a.h"));
  EXPECT_THAT(execute("/usr/bin/env", build).err, HasSubstr("Stale helpers"));
}

TEST_F(Gen, HelpersReplaceNoOtherFile) {
  EXPECT_THAT(heddle({"gen", "scale.c", "-o", "a.cu", "--helpers", "a.cu.h"}).err,
              HasSubstr("two outputs"));
  EXPECT_THAT(heddle({"gen", "scale.c", "--helpers", "bad.c"}).err, HasSubstr("did not generate"));
  EXPECT_THAT(heddle({"gen", "scale.c", "--helpers", "a\".h"}).err, HasSubstr("no #include"));
}

TEST_F(Gen, ARefusalIsLocatedAndWritesNothing) {
  const Finished finished =
      heddle({"gen", "scale.c", "bad.c", "--function=scale", "--function=bad", "-o", "a.cu"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, AllOf(StartsWith("bad.c:2:15: error: "), HasSubstr("while (n--)")));
  EXPECT_THAT(files_here(), ElementsAre("bad.c", "scale.c"));
}

TEST_F(Gen, PartialKeepsWhatCanBeTranslated) {
  const Finished finished =
      heddle({"gen", "scale.c", "bad.c", "--function=scale", "--function=bad", "--partial"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, StartsWith("bad.c:2:15: warning: "));
  EXPECT_THAT(finished.out, AllOf(HasSubstr("scale_gpu"), Not(HasSubstr("bad_gpu"))));
}

TEST_F(Gen, NeedsSomethingToTranslate) {
  write_file("empty.c", "");
  for (const auto& [file, message] : {std::pair{"empty.c", "error: no function is selected"},
                                      std::pair{"bad.c", "error: no function could be"}}) {
    const Finished finished = heddle({"gen", file});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

TEST_F(Gen, LaunchersNeedDistinctNames) {
  write_file("again.c", "static " + read_file("scale.c"));
  const Finished finished = heddle({"gen", "scale.c", "again.c"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, StartsWith("again.c:1:13: error: two functions"));
}

TEST_F(Gen, PassesFlagsToEveryFile) {
  write_file("include/real.h", "typedef REAL real;\n");
  write_file("zero.cpp",
             "#include <real.h>\nvoid zero(real* a) { for (int i = 0; i < 9; ++i) a[i] = 0; }");
  const Finished finished =
      heddle({"gen", "scale.c", "zero.cpp", "--", "-I", "include", "-DREAL=double"});
  EXPECT_THAT(finished.out, AllOf(HasSubstr("scale_gpu("), HasSubstr("zero_gpu(double* a")));
}

TEST_F(Gen, ReplacesOnlyEmptyFilesAndItsOwn) {
  write_file("a.cu", "");
  write_file("a.cu.h", std::string(generated_first_line) + "\nold\n");
  ASSERT_EQ(heddle({"gen", "scale.c", "-o", "a.cu"}).status, 0);
  EXPECT_THAT(read_file("a.cu.h"), HasSubstr("scale_gpu"));

  write_file("b.cu.h", "// Mine.\n");
  const Finished finished = heddle({"gen", "scale.c", "-o", "b.cu"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("cannot write 'b.cu.h'"));
  EXPECT_EQ(read_file("b.cu.h"), "// Mine.\n");
  EXPECT_FALSE(std::filesystem::exists("b.cu"));
}

TEST_F(Gen, NeverReplacesAnInput) {
  const std::string source = std::string(generated_first_line) + "\n" + read_file("scale.c");
  write_file("scale.c", source);
  std::filesystem::create_symlink("scale.c", "link.cu");
  EXPECT_THAT(heddle({"gen", "scale.c", "-o", "link.cu"}).err, HasSubstr("it is an input"));
  EXPECT_EQ(read_file("scale.c"), source);
}

TEST_F(Gen, WritesBothFilesOrNeither) {
  EXPECT_EQ(heddle({"gen", "scale.c", "-o", "a.cu", "--header", "absent/a.h"}).status, 1);
  EXPECT_THAT(files_here(), ElementsAre("bad.c", "scale.c"));
}

TEST_F(Gen, DumpsAndRemarksGoToStandardError) {
  const std::string code = heddle({"gen", "scale.c"}).out;
  const Finished dumped = heddle({"gen", "scale.c", "--dump-after", "frontend"});
  EXPECT_THAT(dumped.err, StartsWith("// after frontend\nfunc scale(n: i32, a: *f32)"));
  EXPECT_EQ(dumped.out, code);
  EXPECT_THAT(heddle({"gen", "scale.c", "--dump-after=all"}).err, HasSubstr("launch scale"));
  EXPECT_THAT(heddle({"gen", "scale.c", "--remarks"}).err, HasSubstr("remark: "));
}

}  // namespace
}  // namespace heddle

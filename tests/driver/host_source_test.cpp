// A kernel comes from the source as the host compiler sees it, under that compiler's flags.
#include <gmock/gmock.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Finished with_compiler(const std::string& compiler, const Words& arguments) {
  return execute("/usr/bin/env", Words{"CC=" + compiler, HEDDLE_PROGRAM} + arguments);
}

// Every function with a loop must leave the host.
void expect_plain_output(const std::string& compiler, const std::string& source,
                         const Words& flags = {}) {
  ASSERT_EQ(execute("/usr/bin/env", Words{compiler, source, "-o", "plain", "-lm"} + flags).status,
            0);
  const Finished finished =
      with_compiler(compiler, Words{"run", source, "--target=cpu", "--"} + flags);
  EXPECT_EQ(finished.out, execute("./plain", {}).out) << finished.err;
  EXPECT_THAT(finished.err, Not(HasSubstr("on the host")));
}

// Writes a function that stores `value`, after `preamble`.
void write_fill(const std::string& preamble, const std::string& value) {
  write_file("fill.c", preamble + "\n#pragma heddle\nvoid fill(int n, int* a) {\n" +
                           "  for (int i = 0; i < n; i++) a[i] = " + value + ";\n}\n");
}

constexpr const char* by_compiler =
    "#ifdef __clang__\n#define K 1111\n#else\n#define K 2222\n#endif\n";

using HostMacros = CommandLine;
using HostFlags = CommandLine;
using FloatEnvironment = CommandLine;

TEST_F(HostMacros, AreThoseOfGcc) {
  expect_plain_output("gcc", HEDDLE_TEST_PROGRAMS "/compiler_macros.c", {"-O1"});
}

TEST_F(HostMacros, AreThoseOfClang) {
  if (!llvm::sys::findProgramByName("clang-19")) GTEST_SKIP() << "clang-19 is missing";
  expect_plain_output("clang-19", HEDDLE_TEST_PROGRAMS "/compiler_macros.c");
}

TEST_F(HostMacros, ComeFromTheDatabasesCompilerAndFlags) {
  write_fill("#if __SANITIZE_ADDRESS__ && _OPENMP\n#define K 3333\n#endif", "K");
  write_file("compile_commands.json", R"([{"directory": ".", "file": "fill.c",
      "command": "ccache gcc -fsanitize=address -fopenmp -c fill.c -o fill.o"}])");
  const Finished finished = with_compiler("absent", {"gen", "fill.c", "-p", "."});
  EXPECT_THAT(finished.out, HasSubstr("3333")) << finished.err;
  EXPECT_FALSE(std::filesystem::exists("fill.o"));
}

TEST_F(HostMacros, ReachHeadersInSystemFolders) {
  write_file("library/k.h", by_compiler);
  write_fill("#include <k.h>", "K");
  EXPECT_THAT(with_compiler("gcc", {"gen", "fill.c", "--", "-isystem", "library"}).out,
              HasSubstr("2222"));
}

TEST_F(HostMacros, NeedACompilerOnlyWhereTheTextAsksForOne) {
  write_fill("#include <limits.h>\n#ifndef K\n#define K 5\n#endif\n#ifdef __cplusplus\n#endif",
             "INT_MAX - K");
  EXPECT_EQ(with_compiler("absent", {"gen", "fill.c"}).out, heddle({"gen", "fill.c"}).out);
  write_fill(by_compiler, "K");
  const Finished finished = with_compiler("absent", {"gen", "fill.c"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("fill.c:1:8: error: '__clang__'"),
                                  HasSubstr("[host-compiler]"), HasSubstr("'absent'")));
}

TEST_F(HostMacros, ThatAPragmaMayDefineAreAnError) {
  const std::string pragmas = "#pragma GCC push_options\n#pragma GCC optimize(\"O2\")\n";
  const std::string test = "#ifdef __OPTIMIZE__\n#endif";
  write_fill(pragmas + test, "1");
  EXPECT_THAT(with_compiler("gcc", {"gen", "fill.c"}).err, HasSubstr("fill.c:3:8: error"));
  EXPECT_EQ(with_compiler("gcc", {"gen", "fill.c", "--", "-O2"}).status, 0);
  write_fill(pragmas + "#pragma GCC pop_options\n" + test, "1");
  EXPECT_EQ(with_compiler("gcc", {"gen", "fill.c"}).status, 0);
}

TEST_F(HostMacros, OfTheUsersFlagsHoldForTheReferenceOfVerify) {
  write_fill("#if defined __OPTIMIZE__ && defined _OPENMP\n#define K 1\n#else\n#define K 2\n#endif",
             "K");
  const Finished finished =
      with_compiler("gcc", {"verify", "fill.c", "--target=cpu", "--", "-O2", "-fopenmp"});
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

TEST_F(HostMacros, KeepTheCallsOfADropInFileFromOtherBuilds) {
  if (!llvm::sys::findProgramByName("clang-19")) GTEST_SKIP() << "clang-19 is missing";
  write_file("both.c", std::string(by_compiler) + R"(#include <stdio.h>
      void add(int* a, const char* text) { for (int i = 0; i < 2; i++) a[i] = K + text[i]; }
      int main(void) { int a[2]; add(a, "a\xff"); printf("%d", a[1]); })");
  const Finished generated = with_compiler("gcc", {"gen", "both.c", "--function=add", "-o", "a.cpp",
                                                   "--drop-in=a.c", "--", "-fsigned-char"});
  ASSERT_EQ(generated.status, 0) << generated.err;
  // With no kernels to link, only a build that makes no call succeeds.
  const auto build = [](const Words& command) {
    return execute("/usr/bin/env", command + Words{"-Wall", "-Werror", "a.c"}).status;
  };
  EXPECT_NE(build({"gcc", "-fsigned-char"}), 0);
  ASSERT_EQ(build({"clang-19", "-fsigned-char"}), 0);
  EXPECT_EQ(execute("./a.out", {}).out, "1110");
  ASSERT_EQ(build({"gcc", "-funsigned-char"}), 0);
  EXPECT_EQ(execute("./a.out", {}).out, "2477");
}

TEST_F(HostFlags, ChangeConstantsAndTypes) {
  write_file("types.c", R"(#include <float.h>
      #include <stddef.h>
      #include <stdio.h>
      enum shade { dark, light };
      void fill(int n, double (*a)[6], const char* text, const enum shade* shades) {
        for (int i = 0; i < n; i++) {
          a[i][0] = i * 0.1;
          a[i][1] = (i + 16777216) + 1.0;
          a[i][2] = DBL_MAX / (i + 1);
          a[i][3] = text[i];
          a[i][4] = shades[i];
          a[i][5] = sizeof(wchar_t) + sizeof 1.0;
        }
      }
      int main(void) {
        double a[2][6];
        fill(2, a, "a\xe9", (enum shade[]){dark, light});
        for (int i = 0; i < 6; i++) printf("%.17g\n", a[1][i]);
      })");
  expect_plain_output(
      "gcc", "types.c",
      {"-fsingle-precision-constant", "-funsigned-char", "-fshort-enums", "-fshort-wchar"});
}

TEST_F(HostFlags, MayStandInAPragma) {
  const std::string next =
      "#pragma GCC push_options\n#pragma GCC optimize(\"wrapv\")\n"
      "static int next(int i) { return i + 1; }\n#pragma GCC pop_options";
  write_fill(next, "next(i)");
  EXPECT_THAT(heddle({"gen", "fill.c"}).err,
              AllOf(HasSubstr("fill.c:3:"), HasSubstr("[signed-wrap]")));
  write_fill(next, "i + 1");
  EXPECT_EQ(heddle({"gen", "fill.c"}).status, 0);
}

TEST_F(HostFlags, MayStandInTheCompilersVariable) {
  write_fill("", "'\\xe9' + 1000");
  EXPECT_EQ(with_compiler("gcc -funsigned-char", {"gen", "fill.c"}).out,
            heddle({"gen", "fill.c", "--", "-funsigned-char"}).out);
  EXPECT_NE(heddle({"gen", "fill.c", "--", "-fsigned-char"}).out,
            heddle({"gen", "fill.c", "--", "-funsigned-char"}).out);
}

TEST_F(HostFlags, OfTheEmittedFileDoNotChangeItsChars) {
  write_file("count.c", R"(char mark;
      struct Pair { char first; };
      int count(int n, const char* text, char sought, struct Pair pair) {
        int found = 0;
        for (int i = 0; i < n; i++)
          found += (text[i] == sought) + 10 * (text[i] == mark) + 100 * (text[i] == pair.first);
        return found;
      })");
  write_file("main.cpp", R"(#include <stdio.h>
      #include "count.cpp.h"
      int main() {
        int found = 0;
        count_cpu(3, "\xe9x\xe9", '\xe9', '\xe9', '\xe9', &found);
        printf("%d", found);
      })");
  ASSERT_EQ(heddle({"gen", "count.c", "-o", "count.cpp", "--", "-fsigned-char"}).status, 0);
  const Finished built =
      execute(HEDDLE_C_COMPILER, {"-funsigned-char", "main.cpp", "count.cpp", "-lstdc++", "-lm"});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(execute("./a.out", {}).out, "222");
}

TEST_F(FloatEnvironment, RefusesLaunchersThatComputeWithFloats) {
  for (const auto& [pragma, flag] : std::vector<std::pair<std::string, std::string>>{
           {"", "-frounding-math"},
           {"", "-ffp-model=strict"},
           {"", "-mfpmath=387"},
           {"#pragma GCC optimize \"O2,rounding-math\"", "-O0"},
           {"void fill(int, int*) __attribute__((optimize(\"-frounding-math\")));", "-O0"},
           {"#pragma STDC FENV_ACCESS ON", "-O0"},
           {"#pragma STDC FENV_ROUND FE_UPWARD", "-O0"}}) {
    write_fill(pragma, "i / 3.0f");
    const Finished finished = heddle({"gen", "fill.c", "--", flag});
    EXPECT_EQ(finished.status, 1) << pragma << flag;
    EXPECT_THAT(finished.err, AllOf(HasSubstr("fill.c:4:"), HasSubstr("[float-environment]")));
    write_fill(pragma, "i / 3");
    EXPECT_EQ(heddle({"gen", "fill.c", "--", flag}).status, 0) << pragma << flag;
  }
  write_fill("static float third(int i) {\n#pragma STDC FENV_ACCESS ON\nreturn i / 3.0f; }",
             "third(i)");
  EXPECT_THAT(heddle({"gen", "fill.c"}).err, HasSubstr("fill.c:3:"));
  write_fill("#pragma STDC FENV_ACCESS ON\n#pragma STDC FENV_ACCESS OFF", "i / 3.0f");
  EXPECT_EQ(heddle({"gen", "fill.c"}).status, 0);
}

TEST_F(FloatEnvironment, LeavesDropInItsCallsButNoLauncher) {
  ASSERT_EQ(
      heddle({"gen", "scale.c", "-o", "a.cu", "--drop-in=a.c", "--", "-frounding-math"}).status, 0);
  EXPECT_THAT(read_file("a.c"), HasSubstr("heddle_scale_"));
  EXPECT_THAT(read_file("a.cu.h"), Not(HasSubstr("scale_gpu")));
}

TEST_F(FloatEnvironment, KeepsCodeThatMayRaiseFlagsOnTheHost) {
  write_file("flags.c", R"(#include <fenv.h>
      #pragma STDC FENV_ACCESS ON
      #pragma heddle
      void invert(int n, float* a) { for (int i = 0; i < n; i++) a[i] = 1 / a[i]; }
      int main(void) { float a[] = {1, 0}; invert(2, a); return fetestexcept(FE_DIVBYZERO) ? 7 : 8; })");
  ASSERT_EQ(heddle({"gen", "flags.c", "-o", "a.cpp", "--drop-in=a.c"}).status, 0);
  EXPECT_THAT(read_file("a.c"), Not(HasSubstr("heddle_invert")));
  const Finished finished = heddle({"run", "flags.c", "--target=cpu"});
  EXPECT_EQ(finished.status, 7);
  EXPECT_THAT(finished.err, HasSubstr("'invert' stays on the host"));
}

}  // namespace
}  // namespace heddle

#include <gmock/gmock.h>
#include <llvm/Support/Program.h>

#include <filesystem>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class HostCode : public CommandLine {
 protected:
  HostCode() {
    write_file("steps.c", R"(#include <stdio.h>
void steps(int n, int* a) {
  puts("start");
  for (int i = 0; i < n; i++) a[i] = i;
  for (int t = 0; t < STEPS; t++) {
    for (int i = 0; i < n; i++) a[i] += t;
    REPORT;
  }
}
int main(void) { int a[40]; steps(40, a); return a[39]; }
)");
  }

  static Finished on_steps(std::vector<std::string> words, const std::string& report) {
    words.insert(words.end(),
                 {"steps.c", "--function=steps", "--", "-DSTEPS=3", "-DREPORT=" + report});
    return heddle(words);
  }
};

TEST_F(HostCode, IsAnErrorThatShowsTheWaysOut) {
  const Finished finished = on_steps({"gen"}, "");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, AllOf(StartsWith("steps.c:3:"), HasSubstr("steps.c:4:3: note:"),
                                  HasSubstr("--drop-in"), HasSubstr("name(NAME)")));
}

TEST_F(HostCode, IsSilentBesideLoopsUnderRun) {
  const Finished finished = on_steps({"run", "--emulate", "--stats=stats.json"}, "");
  EXPECT_EQ(finished.status, 42) << finished.err;
  EXPECT_THAT(finished.err, Not(HasSubstr("steps.c")));
  EXPECT_THAT(read_file("stats.json"), ContainsRegex("\"steps\": \\{\\s*\"calls\": 1"));
}

TEST_F(HostCode, NeedsPartialWhereAnInnermostLoopIsLost) {
  write_file("print.c", "int puts(const char*); void f(int n) { while (n--) puts(0); }");
  const Finished refused = heddle({"run", "print.c", "--function=f"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--partial would leave this loop"));
  const std::string wide = "for (int i = 0; i < n; i++) a[i] *= 1.1L";
  EXPECT_THAT(on_steps({"run"}, wide).err, HasSubstr("--partial would leave this loop"));
  const std::string prints = "for (int i = 0; i < n; i++) putchar(a[i])";
  EXPECT_THAT(on_steps({"run", "--require-parallel"}, prints).err, HasSubstr("--partial would"));
}

TEST_F(HostCode, KeepsItsLoopOnTheHostAndThoseInsideMove) {
  const Finished finished = on_steps({"run", "--emulate", "--stats=stats.json"}, "putchar('.')");
  EXPECT_EQ(finished.status, 42) << finished.err;
  EXPECT_EQ(finished.out, "start\n...");
  EXPECT_THAT(finished.err, HasSubstr("steps.c:5:3: note: this loop stays on the host"));
  EXPECT_THAT(read_file("stats.json"), ContainsRegex("\"steps\": \\{\\s*\"calls\": 4"));
}

TEST_F(HostCode, KeepsItsEntryInTheStatistics) {
  write_file("main.c", "int main(void) { return 0; }");
  EXPECT_EQ(heddle({"run", "main.c", "bad.c", "--emulate", "--stats=stats.json"}).status, 0);
  EXPECT_THAT(read_file("stats.json"), ContainsRegex("\"bad\": \\{\\s*\"calls\": 0"));
}

TEST_F(HostCode, OfAnOpenMPTeamIsNotRepeatedByEachThread) {
  write_file("team.c", R"(#include <omp.h>
#pragma heddle
void add(int n, int* a) {
#pragma omp for
  for (int i = 0; i < n; i++) a[i]++;
}
int main(void) {
  int a[9] = {0};
  omp_set_num_threads(3);
#pragma omp parallel
  add(9, a);
  add(9, a);
  return a[8];
})");
  const Finished finished =
      heddle({"run", "team.c", "--emulate", "--stats=stats.json", "--", "-fopenmp"});
  if (finished.err.find("omp.h' file not found") != std::string::npos) {
    GTEST_SKIP() << "there is no <omp.h>";
  }
  EXPECT_EQ(finished.status, 2) << finished.err;
  EXPECT_THAT(read_file("stats.json"), ContainsRegex("\"calls\": 1"));
}

using Names = CommandLine;

TEST_F(Names, GiveLaunchersToBlocksAndTemplates) {
  write_file("named.cpp", R"(#include <cstdio>
void report(int n, float* a) {
  std::puts("start");
#pragma heddle name(clear)
  for (int i = 0; i < n; i++) a[i] = 0;
}
#pragma heddle name(twice)
template <class T> void twice(int n, T* a) { for (int i = 0; i < n; i++) a[i] *= 2; }
template void twice(int, double*);
#ifdef BOTH
template void twice(int, unsigned char*);
#endif
)");
  const Finished finished = heddle({"gen", "named.cpp", "-o", "named.cu"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(read_file("named.cu.h"), AllOf(HasSubstr("clear_gpu(int n, float* a, cudaStream_t"),
                                             HasSubstr("twice_gpu(int n, double* a")));
  EXPECT_THAT(heddle({"gen", "named.cpp", "--", "-DBOTH"}).out,
              AllOf(HasSubstr(" twice_double_gpu(int n, double* a"),
                    HasSubstr(" twice_unsigned_char_gpu(")));
}

TEST_F(Names, AreNeededForALauncher) {
  for (const std::string source :
       {"template <class T> void f(T* a) { *a = 1; } template void f(int*);",
        "void f(int* a) { *a = 1; } void f(float*);",
        "struct S { static void f(int* a) { *a = 1; } };",
        "void f(int* a) { _Pragma(\"heddle\") { *a = 1; } }"}) {
    write_file("in.cpp", source);
    const Finished finished = heddle({"gen", "in.cpp", "--function=f"});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, ContainsRegex("^in.cpp:1:[0-9]+: error: .*\\[needs-name\\]"));
  }
}

using DropInFiles = CommandLine;

TEST_F(DropInFiles, ReplaceOnlyWhatHeddleWrote) {
  const std::vector<std::string> command{"gen", "scale.c", "-o", "a.cu", "--drop-in", "a.c"};
  ASSERT_EQ(heddle(command).status, 0);
  EXPECT_THAT(read_file("a.c"), HasSubstr(", heddle_scale_"));
  EXPECT_THAT(read_file("a.cu.h"), HasSubstr("scale_gpu("));
  EXPECT_EQ(heddle(command).status, 0);

  for (const char* taken : {"scale.c", "bad.c"}) {
    const std::string before = read_file(taken);
    EXPECT_EQ(heddle({"gen", "scale.c", "-o", "b.cu", "--drop-in", taken}).status, 1);
    EXPECT_EQ(read_file(taken), before);
    EXPECT_FALSE(std::filesystem::exists("b.cu"));
  }
}

TEST_F(DropInFiles, DoNotDependOnTheFolderOrOnOtherFunctions) {
  ASSERT_EQ(heddle({"gen", "scale.c", "-o", "a.cu", "--drop-in", "a.c"}).status, 0);
  write_file("far/scale.c", read_file("scale.c"));
  ASSERT_EQ(heddle({"gen", "far/scale.c", "-o", "b.cu", "--drop-in", "b.c"}).status, 0);
  EXPECT_EQ(read_file("a.cu"), read_file("b.cu"));
  EXPECT_EQ(read_file("a.c"), read_file("b.c"));

  write_file("more.c", "void zero(int* a) { for (int i = 0; i < 9; i++) a[i] = 0; }\n" +
                           read_file("scale.c"));
  ASSERT_EQ(heddle({"gen", "more.c", "-o", "c.cu", "--drop-in", "c.c"}).status, 0);
  const std::string alone = read_file("a.c");
  const size_t call = alone.find(", heddle_scale_");
  EXPECT_THAT(read_file("c.c"), HasSubstr(alone.substr(call, alone.find('\n', call) - call)));
}

TEST_F(DropInFiles, OfSeveralInputsLinkWithNvccAlone) {
  const auto nvcc = llvm::sys::findProgramByName("nvcc");
  if (!nvcc) GTEST_SKIP() << "there is no nvcc";
  const std::string shared = "static " + read_file("scale.c");
  write_file("one.c",
             shared + "void one(float* a) { scale(4, a); for (int i = 0; i < 4; i++) a[i]++; }");
  write_file("two.c",
             shared +
                 "void one(float*); int one_gpu(float*, void*);"
                 "int main(void) { float a[4] = {0}; one(a); scale(4, a); return one_gpu(a, 0); }");
  for (const std::string name : {"one", "two"}) {
    const Finished finished =
        heddle({"gen", name + ".c", "-o", name + ".cu", "--drop-in", name + "_calls.c"});
    ASSERT_EQ(finished.status, 0) << finished.err;
  }
  const Finished built = execute(*nvcc, {"one.cu", "two.cu", "one_calls.c", "two_calls.c"});
  EXPECT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(built.err, "");
}

}  // namespace
}  // namespace heddle

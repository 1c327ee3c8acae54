#include <gmock/gmock.h>

#include <filesystem>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::HasSubstr;

class CompileCommands : public CommandLine {
 protected:
  CompileCommands() {
    write_file("my include/real.h", "typedef REAL real;\n");
    write_file(
        "src/fill.c",
        "#include <real.h>\nvoid fill(real* a) { for (int i = 0; i < 9; i++) a[i] = VALUE; }");
    write_file("src/main.c",
               "#include <real.h>\nvoid fill(real*);\n"
               "int main(void) { real a[9]; fill(a); return a[8] + VALUE; }");
  }

  static void write_database(const std::string& main_flags) {
    const std::string folder = std::filesystem::absolute("build").string();
    write_file("build/compile_commands.json", R"([{"directory": ")" + folder +
                                                  R"(", "file": "../src/fill.c", "command":
                   "gcc -I \"../my include\" -DREAL=short -DVALUE=30 -fconserve-stack -MF x.d -o x.o -c ../src/fill.c"},
                  {"directory": ")" + folder + R"(", "file": "../src/main.c", "arguments":
                   ["cc", "-DREAL=short", "-D", "VALUE=4", )" +
                                                  main_flags + R"(, "../src/main.c"]}])");
  }
};

TEST_F(CompileCommands, GiveEachFileItsFlags) {
  write_database(R"("-I../my include")");
  EXPECT_THAT(heddle({"gen", "-p", "build", "src/fill.c"}).out, HasSubstr("fill_gpu(int16_t* a"));
  EXPECT_THAT(heddle({"gen", "-p", "build", "src/fill.c", "--", "-DREAL=float"}).out,
              HasSubstr("fill_gpu(float* a"));
  const Finished finished = heddle({"run", "-p", "build", "src/main.c", "src/fill.c", "--emulate"});
  EXPECT_EQ(finished.status, 34) << finished.err;
}

TEST_F(CompileCommands, AreReadInEachSpelling) {
  write_file("build/k.h", "#define K 9\n");
  write_file("build/k.rsp", "@more.rsp");
  write_file("build/more.rsp", "-DK=9");
  write_file("k.c", R"(
      #if defined _OPENMP || defined __cplusplus
      #define K 9
      #endif
      _Static_assert(K == 9, "");
      void fill(int* a) { for (int i = 0; i < 9; i++) a[i] = K; })");
  for (const std::string command :
       {"clang -fopenmp=libomp", "clang -Xclang -fopenmp", "cc --include=k.h", "cc --include k.h",
        "clang -Xclang -include-pch -Xclang k.pch -Xclang -include -Xclang k.h", "cc -Wp,-DK=9 -UK",
        "cc -Wp,-MD,k.d,-D,K=9", "cc -Xpreprocessor -DK=9", "cc --define-macro K=9",
        "cc --imacros=k.h", "cc @k.rsp", "g++", "cc -x c++", R"(cc \"-DK='\\t'\")",
        R"(cc -DK=\"'\\\\t'\")", R"(cc -DK=\\''\\t'\\')", R"(cc -DK=\\'\\\\t\\')",
        R"(cc -DS='\"' \"-DT=\\\"\\n\\\"\" \"-DK='\\11'\")"}) {
    write_file("build/compile_commands.json",
               "\xEF\xBB\xBF"
               R"([{"directory": ".", "command": ")" +
                   command + R"( -c ../k.c", "file": "../k.c"}])");
    const Finished finished = heddle({"gen", "-p", "build", "k.c"});
    EXPECT_EQ(finished.status, 0) << command << finished.err;
  }
}

TEST_F(CompileCommands, MustNotClashUnderRun) {
  write_file("other/real.h", "typedef short real;\n");
  for (const char* flags : {R"("-I../other")", R"("-I../my include", "-fopenmp")"}) {
    write_database(flags);
    const Finished finished = heddle({"run", "-p", "build", "src/main.c", "src/fill.c"});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr("does not suit 'src/fill.c'"));
  }
}

TEST_F(CompileCommands, MustBeReadableAndListEachInput) {
  EXPECT_THAT(heddle({"gen", "-p", "build", "scale.c"}).err, HasSubstr("cannot read"));
  write_database(R"("-O2")");
  EXPECT_THAT(heddle({"gen", "-p", "build", "scale.c"}).err, HasSubstr("no entry for 'scale.c'"));
  write_file("build/compile_commands.json", "[{");
  EXPECT_EQ(heddle({"gen", "-p", "build", "scale.c"}).status, 2);
}

}  // namespace
}  // namespace heddle

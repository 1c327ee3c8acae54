#include "generator/tools/harness/emulated_text.h"

#include <gtest/gtest.h>

#include "generator/tools/harness/run_program.h"

namespace heddle {
namespace {

TEST(EmulatedText, RewritesALaunchOverSeveralLines) {
  EXPECT_EQ(emulated_text("if (n > 0) k<<<f(g<a<b<c>>>(n)),\n 256, 0, stream>>>(\nn, x);"),
            "if (n > 0) ::heddle_emulator::Launch(k, {\"k\", }, f(g<a<b<c>>>(n)),\n"
            " 256, 0, stream)(\nn, x);");
}

TEST(EmulatedText, HandsOverTheLaunchBounds) {
  const std::string kernel = "__global__ void __launch_bounds__(2 * (a + b), 3)\nk(int n) {}\n";
  EXPECT_EQ(emulated_text(kernel + "k<<<1, 2>>>(0);"),
            kernel + "::heddle_emulator::Launch(k, {\"k\", 2 * (a + b), 3}, 1, 2)(0);");
}

TEST(EmulatedText, TellsKernelsOfOneNameApart) {
  const std::string text = emulated_text(
      "namespace a { __global__ void __launch_bounds__(256) k() {} void f() { k<<<1, 2>>>(); } }"
      "namespace b { __global__ void k() {} void f() { k<<<1, 3>>>(); } }"
      "namespace c { __global__ void __launch_bounds__(64) k() {} void f() { k<<<1, 4>>>(); } }");
  for (const char* launch : {"256}, 1, 2)", "\", }, 1, 3)", "64}, 1, 4)"})
    EXPECT_NE(text.find(launch), std::string::npos) << launch;
}

TEST(EmulatedText, LeavesCommentsAndLiteralsAlone) {
  const std::string text = "// k<<<1, 1>>>() isn't\n/* <<< */ f('\"', \"\\\"<<<\");";
  EXPECT_EQ(emulated_text(text), text);
}

TEST(EmulatedText, ReplacesThePrimitivesAndKeepsLineNumbers) {
  EXPECT_EQ(emulated_text("a\n// Vendor primitives: begin.\nb\n// Vendor primitives: end.\nc\n"),
            "a\n#include \"emulated_primitives.h\"\n\n\nc\n");
}

TEST(EmulatedText, RejectsWhatIsLeftOpen) {
  EXPECT_THROW(emulated_text("k<<<1, 2(x);"), HarnessError);
  EXPECT_THROW(emulated_text("<<<1, 2>>>(x);"), HarnessError);
  EXPECT_THROW(emulated_text("// Vendor primitives: begin.\n"), HarnessError);
}

}  // namespace
}  // namespace heddle

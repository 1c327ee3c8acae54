#include <gmock/gmock.h>

#include <string>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::HasSubstr;

// `source` with a call in `f`, or else why there can be none.
std::string rewritten(const std::string& source, const std::string& file = "in.c") {
  const Outcome outcome = translate_files({{file, source}}, {.functions = {"f"}});
  if (outcome.names.empty()) return outcome.messages;
  const CallSite& site = outcome.translation.functions[0].call_site;
  if (site.obstacle) return site.obstacle->message;
  const InputFile& input = outcome.translation.inputs[0];
  return insert_calls(*input.source, input.language, {{"entry", site}});
}

TEST(DropIn, KeepsEveryLineAndDropsTheByteOrderMark) {
  EXPECT_EQ(rewritten("\xEF\xBB\xBFvoid f(int n, float a[n][n]) {\n}\n"),
            "int entry(int, const void*);\n#line 1 \"in.c\"\n"
            "void f(int n, float a[n][n]) { if (entry((int)n, (const void*)a)) { return; }\n}\n");
}

TEST(DropIn, ReturnsThroughATemporary) {
  EXPECT_EQ(rewritten("namespace { int g; } bool f(short) { return g; }", "in.cpp"),
            "extern \"C\" int entry(short, int, const void*);\n#line 1 \"in.cpp\"\n"
            "namespace { int g; } bool f(short) { { bool heddle_result = 0; "
            "if (entry((short)0, (int)::g, &heddle_result)) return heddle_result; } return g; }");
}

TEST(DropIn, ChecksThatNoPointerCanWriteAGlobal) {
  EXPECT_THAT(rewritten("int g; void f(int* a, const int* b) { *a = *b; *a += g; }"),
              HasSubstr("if ((unsigned long)a - (unsigned long)&g > sizeof g && entry("));
}

TEST(DropIn, NeedsANameForEachGlobal) {
  for (const char* source : {"void f(int* a) { extern int g; *a = g; }",
                             "int g; int get(void) { return g; } void f(int g) { g = get(); }",
                             "int g; int get(void) { return g; }\n#define g 1\n"
                             "void f(int* a) { *a = get(); }"}) {
    EXPECT_THAT(rewritten(source), HasSubstr("'g' cannot be named"));
  }
}

TEST(DropIn, NeedsABraceInTheFile) {
  EXPECT_THAT(rewritten("#define BEGIN {\nvoid f(void) BEGIN }"), HasSubstr("from a macro"));
}

}  // namespace
}  // namespace heddle

#include <gmock/gmock.h>

#include <string>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string looping(const std::string& name, const std::string& body = "") {
  return "void " + name + "(int n) { while (n > 0) n--;\n" + body + "\n}\n";
}

TEST(Selection, ThreeWaysAddUp) {
  const Outcome outcome =
      translate_files({{"in.c", looping("a") + "#pragma heddle\nstatic " + looping("b") +
                                    looping("c") + looping("d", "#pragma scop\n#pragma endscop") +
                                    "_Pragma(\"heddle\") " + looping("e")}},
                      {.functions = {"c"}});
  EXPECT_THAT(outcome.names, ElementsAre("b", "c", "d", "e"));
  EXPECT_FALSE(outcome.translation.partial);
}

TEST(Selection, ByDefaultEveryLoopOfTheMainFilesButMain) {
  const Outcome outcome = translate_files(
      {{"inline.h", looping("in_header")},
       {"in.c", "#include \"inline.h\"\nvoid flat(void) {}\n" + looping("good") +
                    looping("bad", "__asm__(\"nop\");") + "int main(void) { for (;;); }"}});
  EXPECT_THAT(outcome.names, ElementsAre("good"));
  EXPECT_THAT(outcome.messages, StartsWith("in.c:7:1: warning:"));
  EXPECT_THAT(outcome.messages, HasSubstr("'bad' stays on the host"));
}

TEST(Selection, AMarkInOneFileEndsTheDefaultInAll) {
  const Outcome outcome = translate_files({{"one.c", looping("a", "__asm__(\"nop\");")},
                                           {"two.cpp", "#pragma heddle\n" + looping("b")}},
                                          {.flags = {"-std=c11", "-fopenmp"}});
  EXPECT_EQ(outcome.messages, "");
  ASSERT_THAT(outcome.names, ElementsAre("b"));
  EXPECT_EQ(outcome.translation.functions[0].input, 1);
}

TEST(Selection, FindsFunctionsInNamespacesAndLinkageBlocks) {
  const Outcome outcome =
      translate_files({{"in.cpp", "namespace n {" + looping("a") + "}\n#pragma heddle\n" +
                                      "extern \"C\" " + looping("b")}},
                      {.functions = {"n::a"}});
  EXPECT_THAT(outcome.names, ElementsAre("a", "b"));
}

TEST(Selection, MemsetAndMemcpyCountAsLoops) {
  const Outcome outcome = translate_files(
      {{"in.c",
        "#include <string.h>\nvoid clear(int n, int* a) { memset(a, 0, n * sizeof *a); }\n"
        "void once(int* a) { do { *a = 1; } while (0); }"}});
  EXPECT_THAT(outcome.translation.selected, ElementsAre("clear"));
}

TEST(Selection, TakesEachInstantiationOverloadAndMember) {
  const Outcome outcome = translate_files(
      {{"in.cpp",
        "template <class T>\n#pragma heddle\nvoid twice(T* a) { *a *= 2; }\n"
        "void use(int* i, float* f) { twice(i); twice(f); }\n"
        "struct S {\n#pragma heddle\nstatic void member(int* a); };\n"
        "void S::member(int* a) { *a = 1; }\n"
        "namespace n { void both(int* a) { *a = 1; } void both(float* a) { *a = 1; } }"}},
      {.functions = {"n::both"}});
  EXPECT_THAT(outcome.translation.selected, ElementsAre("twice", "member", "both", "both"));
  EXPECT_THAT(outcome.names, ElementsAre("twice", "twice", "member", "both", "both"));
}

TEST(Selection, ATemplateNeedsAnInstantiation) {
  EXPECT_THAT(
      translate_files({{"in.cpp", "#pragma heddle\ntemplate <int N> " + looping("a")}}).messages,
      StartsWith("in.cpp:2:23: warning: 'a' is never instantiated"));
}

TEST(Selection, AdvisesPartialOnlyWhereItIsOff) {
  const std::string source =
      "#include <stdio.h>\nint other(void);\nvoid f(int n, int* a) { while (n--) a[n] = 0;"
      "while (n--) putchar(n); }\nvoid g(int n) { while (n--) other(); }";
  const auto messages = [&](const FrontendRequest& request) {
    return translate_files({{"in.c", source}}, request).messages;
  };
  EXPECT_THAT(messages({.functions = {"f", "g"}}), testing::HasSubstr("pass --partial"));
  for (const FrontendRequest& request :
       {FrontendRequest{}, {.functions = {"f", "g"}, .partial = true}}) {
    EXPECT_THAT(messages(request), testing::HasSubstr("stays on the host"));
    EXPECT_THAT(messages(request), testing::Not(testing::HasSubstr("--partial")));
  }
}

TEST(Selection, APromiseSelectsNothing) {
  const Outcome outcome = translate_files(
      {{"in.c", looping("a") + looping("b", "#pragma heddle parallel\nwhile (n < 9) n++;")}});
  EXPECT_THAT(outcome.names, ElementsAre("a", "b"));
}

TEST(Selection, AFaultyClauseIsAnError) {
  for (const std::string clause : {"name", "name(a b)", "name(1)", "parallel"}) {
    EXPECT_THAT(
        translate_files({{"in.c", "#pragma heddle " + clause + "\n" + looping("a")}}).messages,
        StartsWith("in.c:1:16: error: '"));
  }
}

TEST(Selection, AMisplacedPragmaIsAnError) {
  for (const std::string& source :
       {"\n#pragma heddle\nvoid declared(void);\n" + looping("a"),
        "\n#pragma heddle\nint variable;\n" + looping("a"),
        "void outer(void) {\n#pragma heddle\nreturn; }\n" + looping("a"),
        std::string("\n#pragma heddle\n")}) {
    EXPECT_THAT(translate_files({{"in.c", source}}).messages,
                StartsWith("in.c:2:1: error: '#pragma heddle' must come right before"));
  }
}

TEST(Selection, UnknownWordsAndNamesAreErrors) {
  EXPECT_THAT(translate_files({{"in.c", "#pragma heddle fast\n" + looping("a")}}).messages,
              StartsWith("in.c:1:16: error: unknown word 'fast'"));
  EXPECT_THAT(translate_files({{"in.c", looping("a")}}, {.functions = {"b"}}).messages,
              HasSubstr("error: no input defines a function named 'b'"));
}

TEST(Parsing, ShowsClangsErrorsButNotItsWarnings) {
  EXPECT_THAT(translate_files({{"in.c", looping("a", "missing = 1;")}}).messages,
              StartsWith("in.c:2:1: error: use of undeclared identifier"));
  EXPECT_EQ(translate_files({{"in.c", "#warning old\n" + looping("a", "int unused;")}},
                            {.flags = {"-Wall", "-Werror", "-lm"}})
                .messages,
            "");
  EXPECT_THAT(translate_files({{"in.c", looping("a")}}, {.flags = {"--no-such-flag"}}).messages,
              HasSubstr("--no-such-flag"));
}

TEST(Parsing, ReportsOnlyTheUsersHeaders) {
  const Outcome outcome = translate_files({{"inc/outer.h", "#include \"inner.h\"\n"},
                                           {"inc/inner.h", "#include <stddef.h>\n"},
                                           {"in.c", "#include <outer.h>\n" + looping("NAME")}},
                                          {.flags = {"-I", "inc", "-DNAME=a"}});
  ASSERT_THAT(outcome.names, ElementsAre("a"));
  EXPECT_THAT(outcome.translation.inputs[0].headers, ElementsAre("inc/outer.h", "inc/inner.h"));
}

}  // namespace
}  // namespace heddle

#include <gmock/gmock.h>

#include <regex>
#include <string>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// `source` as drop-in rewrites it, with each announcement shortened to <SCRIPT ARGUMENTS>.
// Only `step` has a region.
std::string announced(const std::string& source, const std::string& file = "in.c") {
  const std::string step = "static void step(int* a) { for (int i = 0; i < 99; i++) a[i]++; }\n";
  FrontendRequest request{.functions = {"step"}, .wants_launchers = false, .wants_calls = true};
  request.wants_announcements = true;
  const Outcome outcome = translate_files({{file, step + source}}, request);
  if (outcome.names.empty()) return outcome.messages;
  const InputFile& input = outcome.translation.inputs[0];
  std::string text = insert_calls(*input.source, input.language, {}, input.announcements);
  text = text.substr(text.find('\n', text.find("static void step")) + 1);
  const auto replace = [&](const char* pattern, const char* by) {
    text = std::regex_replace(text, std::regex(pattern), by);
  };
  replace(R"(\(long\)| heddle_enter\([^)]*\);|\nheddle_is_seen.*)", "");
  replace(R"(__builtin_addressof\((\w+)\))", "&$1");
  replace(R"re(heddle_(host|urgent)\("[^"]*", "([^"]*)", \d+([^)]*)\))re", "<$2$3>");
  return text;
}

TEST(Announcements, NameTheOneCellOfAStatement) {
  EXPECT_THAT(announced("void f(double* a, int i) { a[i] = 1; }"),
              HasSubstr("{ <$0 $1 8 * + 8 write, a, i>; a[i] = 1; }"));
}

TEST(Announcements, SayNothingOfScalarsAndSmallVariables) {
  const std::string source = "int g, few[4]; void f(int i) { int t = g + few[i]; g = t * 2; }";
  EXPECT_THAT(announced(source), HasSubstr(source));
}

TEST(Announcements, StandBeforeALoopWithKnownBounds) {
  EXPECT_THAT(
      announced("void f(float* a) { for (int i = 2; i <= 20; i += 3) a[i] = 0; }"),
      HasSubstr("<$0 2 0 6 .. 3 * + 4 * + 4 write, a>; for (int i = 2; i <= 20; i += 3) a"));
}

TEST(Announcements, GoInsideALoopWhoseCellsComeFromData) {
  EXPECT_THAT(announced("void f(float* a, int* at) { for (int i = 0; at[i]; i++) a[at[i]] = 0; }"),
              AllOf(HasSubstr("i = 0; <$0 $1 4 * + 4 read, at, i>, at[i]; i++) { <"),
                    HasSubstr("-4 get #0 $2 @0 4 * + 4 write, at, i, a>; a[at[i]] = 0; }")));
}

TEST(Announcements, GoInsideALoopWhoseBodyMovesItsCounter) {
  EXPECT_THAT(announced("void f(float* a) { for (int i = 0; i < 9; i++) a[i] = 0, i += 7; }"),
              HasSubstr("i++) { <"));
}

TEST(Announcements, KeepTheConditionOfAnAccess) {
  EXPECT_THAT(announced("float f(float* a, int i) { return i < 5 ? a[0] : 0; }"),
              HasSubstr("<$0 5 < if $1 4 read end, i, a>"));
}

TEST(Announcements, HoldWhatFollowsACall) {
  EXPECT_THAT(announced("void f(int* a, float* b) { step(a), *b = 1; }"),
              HasSubstr("heddle_calls(1, 1), <hold $0 4 write, b>;"));
}

TEST(Announcements, SettleEverythingBeforeCodeThatIsNotSeen) {
  EXPECT_THAT(announced("#include <unistd.h>\nvoid f(void) { fork(); }"),
              HasSubstr("heddle_calls(0, 0), <unseen>; fork();"));
  EXPECT_THAT(announced("void g(void); void f(void) { g(); }"),
              HasSubstr("heddle_calls(heddle_finds(heddle_sees_g, "));
}

TEST(Announcements, SpeakForAnAccessorAndLeaveItPlain) {
  EXPECT_THAT(announced("static float at(float* a, int i) { return a[i]; }\n"
                        "float f(float* b) { return at(b, 3); }"),
              AllOf(HasSubstr("{ return a[i]; }"), HasSubstr("<$0 12 + 4 read, b>")));
}

TEST(Announcements, LeaveAFunctionThatCallsSetjmpUnseen) {
  EXPECT_THAT(announced("#include <setjmp.h>\njmp_buf b;\n"
                        "static void g(int* a) { if (!setjmp(b)) step(a); }\n"
                        "void f(int* a) { g(a); }"),
              AllOf(HasSubstr("{ if (!setjmp(b)) step(a); }"), HasSubstr("heddle_is_alert"),
                    HasSubstr("unseen")));
}

TEST(Announcements, WatchALocalArrayUnlessAJumpMayPassIt) {
  EXPECT_THAT(announced("void f(void) { int a[99]; step(a); }"), HasSubstr("&a, sizeof a, "));
  EXPECT_THAT(announced("void f(int c) { if (c) goto end; int a[99]; step(a); end:; }"),
              Not(HasSubstr("heddle_local")));
}

TEST(Announcements, DropAVectorsCellsUnlessItMayBeReturned) {
  const std::string head = "#include <vector>\nstd::vector<int> f() { std::vector<int> v(99); ";
  EXPECT_THAT(announced(head + "step(v.data()); return {}; }", "in.cpp"), HasSubstr("- kill\")"));
  EXPECT_THAT(announced(head + "step(v.data()); return v; }", "in.cpp"), Not(HasSubstr("kill")));
}

TEST(Announcements, FollowAnAlgorithmIntoItsLambda) {
  const std::string text = announced(
      "#include <algorithm>\nvoid f(int* a, float* b) {\n"
      "std::for_each(a, a + 9, [=](int x) { b[1] = x; }); }",
      "in.cpp");
  EXPECT_THAT(text, AllOf(HasSubstr("read $1 4 + 4 write, a, b>"), Not(HasSubstr("?"))));
}

}  // namespace
}  // namespace heddle

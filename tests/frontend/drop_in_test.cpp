#include <gmock/gmock.h>

#include <string>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// The messages, and then `source` with the calls in `f`.
std::string rewritten(const std::string& source, const std::string& file = "in.c") {
  const Outcome outcome = translate_files(
      {{file, source}},
      {.functions = {"f"}, .partial = true, .wants_launchers = false, .wants_calls = true});
  if (outcome.names.empty()) return outcome.messages;
  std::vector<DropInCall> calls;
  calls.reserve(outcome.names.size());
  for (const Piece& piece : outcome.translation.functions) {
    calls.push_back({"entry", *piece.call_site});
  }
  const InputFile& input = outcome.translation.inputs[0];
  return outcome.messages + insert_calls(*input.source, input.language, calls);
}

// The same for a function that has host code before `body`, with the call shortened to CALL.
std::string regions(const std::string& body) {
  std::string text = rewritten("void host(int); void f(int n, int* a) { host(0); " + body + " }");
  const std::string call = "!(entry(";
  for (size_t at = text.find(call); at != std::string::npos; at = text.find(call)) {
    text.replace(at, text.find(") {", at) - at, "CALL");
  }
  return text;
}

const std::string loop = "for (int i = 0; i < n; i++) a[i]++;";
const std::string wrapped = "if (CALL) { " + loop + " }";

TEST(DropIn, KeepsEveryLineAndDropsTheByteOrderMark) {
  EXPECT_EQ(rewritten("\xEF\xBB\xBFvoid f(int n, float a[n][n]) {\n}\n"),
            "int entry(int, void*);\n#line 1 \"in.c\"\n"
            "void f(int n, float a[n][n]) { if (entry((int)n, (void*)a)) { return; }\n}\n");
}

TEST(DropIn, ReturnsThroughATemporary) {
  EXPECT_EQ(rewritten("auto f(short s) { return s + 1LL; }", "in.cpp"),
            "extern \"C\" int entry(short, void*);\n#line 1 \"in.cpp\"\n"
            "auto f(short s) { { long heddle_result = 0; if (entry((short)s, &heddle_result)) "
            "return (long long)heddle_result; } return s + 1LL; }");
}

TEST(DropIn, WatchesAGlobalThatIsPassedByValue) {
  EXPECT_THAT(rewritten("int g; void f(int* a) { *a += g; }"),
              HasSubstr("if (heddle_watch((const void*)(&g), sizeof *(&g)), entry("));
}

TEST(DropIn, NeedsANameForEachGlobal) {
  for (const char* source :
       {"void f(int* a) { extern int g; *a = g; }",
        "int g; int get(void) { return g; } void f(int g) { g = get(); }",
        "int g; int get(void) { return g; }\n#define g 1\nvoid f(int* a) { *a = get(); }",
        "int g; int get(void) { return g; } void host(int);"
        "void f(int* a) { int g = 1; host(g); for (int i = 0; i < 9; i++) a[i] = get(); }"}) {
    EXPECT_THAT(rewritten(source), HasSubstr("'g' cannot be named"));
  }
}

TEST(DropIn, NeedsABraceInTheFile) {
  EXPECT_THAT(rewritten("#define BEGIN {\nvoid f(void) BEGIN }"), HasSubstr("from a macro"));
}

TEST(DropIn, PicksEachInstantiation) {
  const std::string pattern = "template <class T, int N> void f(T* a) { *a = N; }\n";
  EXPECT_THAT(rewritten(pattern + "template void f<int, 1>(int*); template void f<char, 2>(char*);",
                        "in.cpp"),
              AllOf(HasSubstr("if constexpr (__is_same(T, int) && (unsigned long)N == 1UL)"),
                    HasSubstr("if constexpr (__is_same(T, char) && (unsigned long)N == 2UL)")));
}

TEST(DropIn, RefusesInstantiationsThatItCannotTellApart) {
  EXPECT_THAT(rewritten("template <class T> void f(int* a) { *a = sizeof(T); }\n"
                        "void g(int* a) { struct A {}; struct B { int b; }; f<A>(a); f<B>(a); }",
                        "in.cpp"),
              HasSubstr("cannot be named in the template"));
}

TEST(Regions, AreTheLongestRunsBetweenHostCode) {
  EXPECT_THAT(regions(loop + loop + " host(1); " + loop),
              HasSubstr("host(0); if (CALL) { " + loop + loop + " } host(1); " + wrapped));
}

TEST(Regions, LeaveOutWhatIsUsedAfterThem) {
  EXPECT_THAT(regions("int kept = 1; int own = a[0]; " + loop + " host(sizeof(int[sizeof kept]));"),
              HasSubstr("int kept = 1; if (CALL) { int own = a[0]; " + loop + " } host("));
}

TEST(Regions, LeaveScalarCodeAtTheirEdges) {
  EXPECT_THAT(regions("n++; " + loop + " n--;"), HasSubstr("n++; " + wrapped + " n--;"));
}

TEST(Regions, BraceABodyThatHasNoBraces) {
  EXPECT_THAT(regions("if (n) " + loop + " else host(1);"),
              HasSubstr("if (n) { " + wrapped + " } else host(1);"));
}

TEST(Regions, StartAfterLabelsAndBeforePragmas) {
  EXPECT_THAT(regions("switch (n) { case 1: " + loop + " default: host(1); }"),
              HasSubstr("case 1: " + wrapped + " default:"));
  const std::string pragma = "\n#ifdef _OPENMP\n#pragma omp simd\n#endif\n";
  EXPECT_THAT(regions(pragma + loop), HasSubstr("host(0); if (CALL) {  " + pragma + loop + " }"));
}

TEST(Regions, HoldWholeMacrosOnly) {
  EXPECT_THAT(regions("\n#define ALL do { " + loop + " } while (0)\nhost(1); ALL;"),
              HasSubstr("host(1); if (CALL) { ALL; }"));
  EXPECT_THAT(regions("\n#define TIMED(code) host(1); code\nTIMED(" + loop + ")"),
              HasSubstr("starts or ends inside a macro"));
}

TEST(Regions, KeepTheirOwnVariablesAmongThousands) {
  std::string source = "void host(int); void f(int n, int* a) { int i, t = 0;";
  for (int k = 0; k < 3000; ++k) {
    source += "for (i = 0; i < n; i++) { t = a[i]; a[i] = t * t; }";
    source += k == 1 ? "host(t);\n" : "host(0);\n";
  }
  const Outcome outcome =
      translate_files({{"in.c", source + "}"}},
                      {.functions = {"f"}, .wants_launchers = false, .wants_calls = true});
  ASSERT_EQ(outcome.names.size(), 3000);
  for (size_t k = 0; k < 3000; ++k) {
    const auto& arguments = outcome.translation.functions[k].call_site->arguments;
    ASSERT_EQ(arguments.back().text, k <= 1 ? "&t" : "a") << k;
  }
}

TEST(Regions, AreFoundInsideAHostLoop) {
  EXPECT_THAT(regions("while (n--) { " + loop + " host(1); }"),
              AllOf(StartsWith("in.c:1:"), HasSubstr("this loop stays on the host"),
                    HasSubstr("while (n--) { " + wrapped + " host(1); }")));
  EXPECT_THAT(regions("do { host(1); } while (0); " + loop), Not(HasSubstr("warning")));
}

TEST(Regions, ComeAfterTheWaitsThatTheyHold) {
  const auto waits = [](const std::string& pragma, const std::string& flag) {
    const Outcome outcome = translate_files(
        {{"in.c", "void f(int n, int* a) {\n#pragma " + pragma + "\n" + loop + "}"}},
        {.flags = {flag}, .wants_launchers = false, .wants_calls = true});
    return outcome.translation.functions.at(0).call_site.value().waits;
  };
  using Waits = std::vector<std::string>;
  EXPECT_EQ(waits("omp barrier", "-fopenmp"), Waits{"omp taskwait"});
  EXPECT_EQ(waits("acc wait(1)", "-fopenacc"), Waits{"acc wait"});
  EXPECT_EQ(waits("acc parallel loop async(1)", "-fopenacc"), Waits{"acc wait"});
  EXPECT_EQ(waits("omp parallel for", "-fopenmp"), Waits{});
  EXPECT_EQ(waits("omp taskwait", "-fopenacc"), Waits{});
}

// The messages for a loop in one input, and `caller` in another.
std::string status_messages(const std::string& caller, const std::string& flag = "-O2") {
  const std::string headers = "#include <errno.h>\n#include <fenv.h>\n#include <math.h>\n";
  return translate_files(
             {{"f.c",
               headers + "void f(float* x) { for (int i = 0; i < 9; i++) x[i] = logf(x[i]); }"},
              {"g.c", headers + "void f(float*); int g(float* x) { " + caller + " }"}},
             {.flags = {flag}, .wants_launchers = false, .wants_calls = true})
      .messages;
}

TEST(Status, KeepsALoopOnTheHostIfAnyInputReadsIt) {
  for (const char* caller : {"f(x); return errno;", "while (!errno) f(x); return 0;",
                             "int* e = &errno; *e = 0; f(x); return *e;",
                             "f(x); if (*x) errno = 0; return errno == EDOM;",
                             "f(x); return fetestexcept(FE_INVALID);"}) {
    EXPECT_THAT(status_messages(caller), AllOf(StartsWith("f.c:4:55: warning"), HasSubstr("g.c:4:"),
                                               HasSubstr("[float-environment]")))
        << caller;
  }
}

TEST(Status, CostsNothingWhereItIsNotRead) {
  for (const char* caller : {"f(x); errno = 0; return errno;", "int e = errno; f(x); return e;",
                             "f(x); return errno == EINTR;", "f(x); return signgam;",
                             "f(x); feclearexcept(FE_INVALID); return fetestexcept(FE_INVALID);"}) {
    EXPECT_EQ(status_messages(caller), "") << caller;
  }
  EXPECT_EQ(status_messages("f(x); return errno;", "-fno-math-errno"), "");
}

TEST(Halves, AreRefusedWhereTheHostRoundsOtherwise) {
  const auto messages = [](const std::string& value) {
    return translate_files({{"in.c", "void f(_Float16* x) { *x = " + value + "; }"}},
                           {.flags = {"-D__AVX512FP16__"}, .functions = {"f"}})
        .messages;
  };
  EXPECT_THAT(messages("*x * *x / *x"), HasSubstr("[float-environment]"));
  EXPECT_EQ(messages("(_Float16)(*x * *x) / 3"), "");
}

}  // namespace
}  // namespace heddle

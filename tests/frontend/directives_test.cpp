// OpenMP and OpenACC: which loops are promised, and which constructs only the host can run.
#include <gmock/gmock.h>

#include <regex>
#include <string>
#include <vector>

#include "ir/rewrite.h"
#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;
using Flags = std::vector<std::string>;

const Flags obeyed{"-fopenmp", "-fopenacc"};

// In `code`, `@words@` is a pragma on a line of its own, and EACH a loop over `i`.
Outcome outcome_of(const std::string& code, const Flags& flags, const std::string& file = "in.c") {
  const std::string source =
      "#define EACH for (int i = 0; i < n; i++)\n#define ONE num_threads(1)\n#define TWO 2\n"
      "int g, next(void); int get(void) { return g; } double fmax(double, double);\n"
      "void bump(int* p) { @omp atomic@ ++*p; }\n"
      "void share(int n, int* a) { @omp for@ EACH a[i]++; }\n"
      "int larger(int x, int y) { if (x > y) return x; return y; }\n"
      "int f(int n, int* a, const int* x) { int s = 1, t = 2, j, row[4];\n" +
      code + "\nreturn s + t; }";
  const std::string text = std::regex_replace(source, std::regex("@([^@]*)@"), "\n#pragma $1\n");
  return translate_files({{file, text}}, {.flags = flags, .functions = {"f"}});
}

// How many loops are promised where `directives` stand before a nest of two with this body.
int promised(const std::string& directives, const Flags& flags = obeyed,
             const std::string& body = "a[i * n + k] = 1;", const std::string& after = "") {
  const Outcome outcome = outcome_of(
      directives + " EACH { for (int k = 0; k < n; k++) {" + body + "} }" + after, flags);
  EXPECT_EQ(outcome.messages, "");
  if (outcome.names.empty()) return -1;
  int count = 0;
  ir::visit_stmts(outcome.translation.functions[0].function->body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::While>();
    if (loop != nullptr && loop->is_promised) ++count;
  });
  return count;
}

TEST(Promises, CoverTheLoopAfterThem) {
  EXPECT_EQ(promised(""), 0);
  EXPECT_EQ(promised("@heddle parallel@", {}), 1);
  EXPECT_EQ(promised("_Pragma(\"omp parallel for\")"), 1);
  EXPECT_EQ(promised("@omp parallel for simd \\\ncollapse(TWO) // Both.@"), 2);
  EXPECT_EQ(promised("@omp parallel for schedule(dynamic, 1) private(t)@"), 1);
  EXPECT_EQ(promised("@omp parallel for reduction(+ : s) shared(a)@", obeyed, "s += a[i];"), 1);
  EXPECT_EQ(promised("@omp parallel@ { @omp for@", obeyed, "a[i] = 1;", "}"), 1);
}

TEST(Promises, AreMadeOnlyByWhatTheCompilerObeys) {
  EXPECT_EQ(promised("@omp parallel for@", {"-fopenmp=libomp"}), 1);
  for (const Flags& flags : {Flags{}, Flags{"-D_OPENMP"}, Flags{"-fopenmp-simd"},
                             Flags{"-fopenmp", "-fno-openmp"}, Flags{"-fopenacc"}}) {
    EXPECT_EQ(promised("@omp parallel for simd@", flags), 0) << testing::PrintToString(flags);
  }
}

TEST(Promises, AreNotMadeWhereSomeOrderIsKept) {
  for (const char* directives :
       {"@omp simd@", "@omp for@", "@acc parallel loop@", "@omp parallel for ordered@",
        "@omp parallel for if (n > 9)@", "@omp parallel for ONE@", "@omp parallel ONE@ @omp for@",
        "@omp parallel for schedule(static, 1)@", "@omp parallel for schedule(guided, TWO)@",
        "@omp parallel for schedule(runtime)@", "@omp parallel@ @omp single@ @omp parallel for@",
        "void omp_set_num_threads(int); @omp parallel for@"}) {
    EXPECT_EQ(promised(directives), 0) << directives;
  }
  EXPECT_EQ(promised("@omp parallel for@", obeyed, "@omp critical@ a[k]++;"), 0);
  EXPECT_EQ(promised("@omp parallel for@", obeyed, "bump(a + k);"), 0);
  EXPECT_EQ(promised("@omp parallel for reduction(+ : a[:n])@", obeyed, "a[x[k]]++;"), 0);
}

TEST(Constructs, AreTranslatedIfEveryTeamDoesTheSame) {
  for (
      const char* code : {
          "@omp parallel for reduction(- : s)@ EACH s = x[i] + s - a[i]++;",
          ("@omp parallel for reduction(+ : s)@ EACH { int u = s; for (int k = 0; k < n; k++) u++; "
           "s = u; }"),
          "@omp parallel for reduction(max : s)@ EACH s = larger(x[i], s);",
          "@omp parallel for reduction(max : s)@ EACH s = fmax(s, x[i]);",
          "@omp parallel for reduction(min : s)@ EACH if (a[i] && x[i] < s) s = x[i];",
          "@omp parallel for reduction(&& : s)@ EACH s = s && larger(x[i], 0);",
          "@omp parallel for reduction(|| : s)@ EACH if (!s && x[i]) s = 1;",
          "@omp parallel for reduction(+ : a[:n])@ EACH { int* p = a + x[i]; p[1]++; }",
          ("@omp parallel for reduction(inscan, + : s)@ EACH { s += x[i]; @omp scan inclusive(s)@ "
           "a[i] = s; }"),
          "@omp parallel for private(t)@ EACH { if (x[i]) t = 1; if (x[i]) a[i] = t; }",
          "@omp parallel for firstprivate(t) if (get() > 9)@ EACH a[i] = t;",
          "@omp parallel private(j)@ for (j = 0; j < n; j++) { int u = j; share(u, a); }",
          "@omp parallel@ { @omp single@ s++; @omp barrier@ @omp master@ t++; }",
          "@omp parallel sections@ { EACH a[i]++; @omp section@ s++; }",
          "@omp parallel@ @omp single@ EACH { @omp task@ a[i]++; }",
          "@omp parallel reduction(+ : s)@ { int u = 0; @omp for@ EACH u += x[i]; s += 2 * u; }",
          ("@omp parallel@ { int u[4] = {0}; @omp for@ EACH u[x[i]]++;"
           "@omp critical@ for (int k = 0; k < 4; k++) a[k] += u[k]; }"),
          ("@omp parallel@ { int u = -9, at = 0; @omp for@ EACH if (x[i] > u) u = x[i], at = i;"
           "@omp critical@ if (u > s) { s = u; t = at; } }"),
          ("@omp target data map(a[:n])@ { @omp target teams distribute parallel for@ EACH a[i]++; "
           "}"),
          ("@omp target teams@ @omp distribute@ EACH { @omp parallel for@ for (j = 0; j < n; j++) "
           "a[i * n + j]++; }"),
          "@acc kernels@ EACH s += x[i];",
      }) {
    EXPECT_EQ(outcome_of(code, obeyed).messages, "") << code;
  }
}

TEST(Constructs, AreRefusedIfTheTeamMatters) {
  for (const char* code : {
           "@omp parallel@ bump(a);",
           "@omp parallel reduction(+ : s)@ s = 1;",
           "@omp parallel@ { @omp parallel for@ EACH bump(a + i); }",
           "@omp teams@ EACH a[i]++;",
           "@omp parallel@ @omp taskloop@ EACH bump(a + i);",
           "@omp parallel@ { @omp task@ bump(a); }",
           "@omp parallel@ { int u = 0; @omp for@ EACH a[i] = u++; }",
           "@omp parallel@ { int u = 0; @omp for@ EACH u += x[i]; @omp single@ s = u; }",
           "@omp parallel@ { int u = 0; @omp for@ EACH u += x[i]; @omp atomic@ s += u + 1; }",
           ("@omp parallel@ { int u = 0; @omp for@ EACH u += x[i]; "
            "@omp critical@ if (u > s) s = u; }"),
           ("@omp parallel@ { int u = 0; @omp for@ EACH if (x[i]) u = 1; "
            "@omp critical@ if (u) s = 1, t++; }"),
           "@omp parallel firstprivate(t)@ { @omp master@ t = 5; @omp for@ EACH a[i] = t; }",
           "@omp parallel sections firstprivate(t)@ { t++; @omp section@ s = t; }",
           "@omp parallel for firstprivate(row)@ EACH a[i] = row[0]++;",
           "@omp parallel for firstprivate(a)@ EACH *a++ = i;",
           "@omp parallel for firstprivate(t) lastprivate(t)@ EACH if (x[i]) t = i;",
           ("@omp parallel for private(t) schedule(static, 1)@ "
            "EACH { if (i < 2) t = 0; a[i] = t++; }"),
           "@omp parallel for private(g)@ EACH { g = i; a[i] = get(); }",
           "@omp parallel for default(firstprivate)@ EACH a[i] = t++;",
           "@omp parallel for linear(t : 2)@ EACH a[i] = t++;",
           "@omp parallel for reduction(+ : s)@ EACH s *= x[i];",
           "@omp parallel for reduction(+ : s)@ EACH if (s < 9) s += x[i];",
           "@omp parallel for reduction(min : s)@ EACH if (x[i] > s) s = x[i];",
           "@omp parallel for reduction(max : s)@ EACH if (x[i] > s) s = x[i], t = i;",
           "@omp parallel for reduction(+ : a[:2])@ EACH a[0] = a[1] + 1;",
           ("@omp parallel for reduction(inscan, + : s)@ EACH { s = x[i]; @omp scan inclusive(s)@ "
            "a[i] = s; }"),
           "@omp parallel for num_threads(t++)@ EACH a[i]++;",
           "@omp parallel for num_threads(next())@ EACH a[i]++;",
           "@omp parallel for@ EACH { a[i]++; @omp cancel for@ }",
           "@omp target enter data map(to : a[:n])@ t++;",
           "@acc parallel num_gangs(2)@ bump(a);",
       }) {
    EXPECT_THAT(outcome_of(code, obeyed).messages, HasSubstr("[needs-team]")) << code;
    EXPECT_EQ(outcome_of(code, {}).messages, "") << code;
  }
  EXPECT_THAT(outcome_of("[[omp::directive(parallel)]] EACH bump(a);", obeyed, "in.cpp").messages,
              HasSubstr("[needs-team]"));
}

TEST(Constructs, CountInSystemHeaders) {
  const Outcome outcome = translate_files(
      {{"all.h", "#pragma GCC system_header\nvoid all(int* a) {\n#pragma omp parallel\n++*a; }"},
       {"in.c", "#include \"all.h\"\nvoid f(int* a) { all(a); }"}},
      {.flags = obeyed, .functions = {"f"}});
  EXPECT_THAT(outcome.messages, HasSubstr("[needs-team]"));
}

TEST(Constructs, StayOnTheHostUnderDropIn) {
  const Outcome outcome = translate_files(
      {{"in.c",
        "void f(int n, int* a) {\n#pragma omp parallel\nfor (int i = 0; i < n; i++) a[i]++; }"}},
      {.flags = obeyed, .functions = {"f"}, .wants_calls = true});
  EXPECT_THAT(outcome.messages, HasSubstr("in.c:2:1: warning: only the host can obey"));
  EXPECT_THAT(outcome.messages, Not(HasSubstr("error")));
  EXPECT_TRUE(outcome.names.empty());
}

}  // namespace
}  // namespace heddle

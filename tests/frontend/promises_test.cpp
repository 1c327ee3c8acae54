#include <gmock/gmock.h>

#include <string>

#include "ir/rewrite.h"
#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

// How many loops are promised where `directives` stand before a nest of two with this body.
int promised(const std::string& directives, const std::string& body = "a[i * n + j] = 1;",
             const std::string& after = "") {
  const Outcome outcome = translate_files(
      {{"in.c",
        "int g[4];\n#define SCRATCH t\n"
        "void bump(int* p) {\n#pragma omp atomic\n++*p; }\n"
        "void f(int n, int* a) { int s = 0, t[4];\n" +
            directives + "\nfor (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) {\n" + body +
            "\n} }" + after + "}"}},
      {.functions = {"f"}});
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
  EXPECT_EQ(promised("#pragma heddle parallel"), 1);
  EXPECT_EQ(promised("_Pragma(\"omp parallel for\")"), 1);
  EXPECT_EQ(promised("#pragma omp parallel for simd \\\ncollapse(2) // Both."), 2);
  EXPECT_EQ(promised("#pragma omp parallel for reduction(max : s) shared(a)", "s += a[i];"), 1);
  EXPECT_EQ(promised("#pragma omp parallel\n{\n#pragma omp for", "a[i] = 1;", "}"), 1);
}

TEST(Promises, AreNotMadeByOtherDirectives) {
  for (const char* directive : {"omp simd", "omp parallel", "omp for", "acc parallel loop",
                                "omp parallel for ordered", "omp parallel for if (n > 9)"}) {
    EXPECT_EQ(promised(std::string("#pragma ") + directive), 0) << directive;
  }
}

TEST(Promises, AreNotMadeWhereEachThreadHasItsOwnMemory) {
  const std::string body = "t[0] = j; g[0] += t[0]; a[i] = g[0];";
  EXPECT_EQ(promised("#pragma omp parallel for", body), 1);
  for (const char* clause : {"private(s, t)", "firstprivate(a)", "reduction(+ : g[:4])",
                             "private(SCRATCH)", "default(firstprivate)"}) {
    EXPECT_EQ(promised(std::string("#pragma omp parallel for ") + clause, body), 0) << clause;
  }
  EXPECT_EQ(promised("#pragma omp parallel private(t)\n#pragma omp for", body), 0);
  EXPECT_EQ(promised("#pragma omp parallel\n{ int t[1];\n#pragma omp for", body, "}"), 0);
  EXPECT_EQ(promised("#pragma omp threadprivate(g)\n#pragma omp parallel for", body), 0);
}

TEST(Promises, AreNotMadeWhereThreadsTakeTurns) {
  EXPECT_EQ(promised("#pragma omp parallel for", "#pragma omp critical\na[j]++;"), 0);
  EXPECT_EQ(promised("#pragma omp parallel for", "bump(a + j);"), 0);
}

}  // namespace
}  // namespace heddle

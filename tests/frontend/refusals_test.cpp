#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "tests/frontend/translate_text.h"

namespace heddle {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

struct Refused {
  const char* name;
  const char* statement;
  const char* message;
};

std::ostream& operator<<(std::ostream& stream, const Refused& refused) {
  return stream << refused.name;
}

constexpr const char* declarations =
    "#include <assert.h>\n#include <setjmp.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "int count, *cursor, (*hook)(int), elsewhere(int); volatile int port; jmp_buf mark;"
    "struct Pair { int x; } pair;\n";

class Refusals : public testing::TestWithParam<Refused> {};

TEST_P(Refusals, AreErrorsOnTheirLine) {
  const std::string source = std::string(declarations) + "void f(int n, int* a, const int* b) {\n" +
                             GetParam().statement + "\n}\n";
  const Outcome outcome = translate_files({{"in.c", source}}, {.functions = {"f"}});
  EXPECT_THAT(outcome.messages,
              ContainsRegex(std::string("^in.c:7:[0-9]+: error: [^\n]*") + GetParam().message));
  EXPECT_TRUE(outcome.names.empty());
}

INSTANTIATE_TEST_SUITE_P(
    Frontend, Refusals,
    testing::Values(Refused{"Goto", "goto end; end:;", "goto"},
                    Refused{"Assembly", "__asm__(\"nop\");", "assembly"},
                    Refused{"Setjmp", "if (setjmp(mark)) return;", "only on the host"},
                    Refused{"Input", "*a = fgetc(stdin);", "'fgetc' can run only on the host"},
                    Refused{"Malloc", "int* p = malloc(4);", "'malloc' can run only on the host"},
                    Refused{"Assert", "assert(n > 0);", "assert"},
                    Refused{"NoBody", "*a = elsewhere(n);", "body of 'elsewhere'"},
                    Refused{"FunctionPointer", "*a = hook(n);", "through a pointer"},
                    Refused{"Recursion", "f(n, a, b);", "recursive"},
                    Refused{"VolatileGlobal", "*a = port;", "volatile"},
                    Refused{"VolatileCast", "*(volatile int*)a = 1;", "volatile"},
                    Refused{"WrittenGlobal", "count++;", "can only be read"},
                    Refused{"MovedGlobalPointer", "cursor = a;", "can only be read"},
                    Refused{"AddressOfGlobal", "int* p = &count;", "can only be read"},
                    Refused{"StaticLocal", "static int calls;", "between calls"},
                    Refused{"Member", "*a = pair.x;", "members of structs"},
                    Refused{"LongDouble", "*a = n * 2.0L;", "long double"},
                    Refused{"Complex", "_Complex float z;", "Complex"},
                    Refused{"WideInteger", "*a = (__int128)n >> 64;", "__int128"},
                    Refused{"Atomic", "_Atomic int k;", "Atomic"},
                    Refused{"PointerToPointer", "int** p = &a;", "'int \\*' is not supported"},
                    Refused{"PointerOrder", "n = a < b;", "compared"},
                    Refused{"PointerDifference", "n = a - b;", "subtracted"},
                    Refused{"PointerToInteger", "n = (long)a;", "conversion"},
                    Refused{"Punning", "*(float*)a = 1;", "type of the elements"},
                    Refused{"PunningThroughVoid", "*(float*)(void*)a = 1;", "type of the elements"},
                    Refused{"DroppedConst", "*(int*)b = 1;", "const"},
                    Refused{"EscapingLocal", "int t[2]; a = t;", "address of local"},
                    Refused{"MovedLocalPointer", "int t[2], *p = t; p++;", "cannot be changed"},
                    Refused{"VariableLocalArray", "int t[n];", "constant size"},
                    Refused{"HugeLocalArray", "int t[1 << 20];", "bytes"},
                    Refused{"JumpFromExpression", "n = ({ if (n) return; 1; });", "jump out"},
                    Refused{"NestedLabel", "switch (n) { case 0: if (*a) { case 1: *a = 2; } }",
                            "label"}),
    testing::PrintToStringParamName());

TEST(RefusedCall, PointsBackToTheCaller) {
  const Outcome outcome = translate_files(
      {{"in.c", "void g(void) { __asm__(\"nop\"); }\n#pragma heddle\nvoid f(void) { g(); }"}});
  EXPECT_THAT(outcome.messages, HasSubstr("in.c:1:16: error:"));
  EXPECT_THAT(outcome.messages, HasSubstr("in.c:3:16: note: in this call to 'g'"));
}

TEST(RefusedFlag, SignedWrapping) {
  const Outcome outcome =
      translate_files({{"in.c", "#pragma heddle\nvoid f(void) {}"}}, {.flags = {"-fwrapv"}});
  EXPECT_THAT(outcome.messages, HasSubstr("error: signed arithmetic"));
}

TEST(RefusedFunction, TemplatesAndMembers) {
  const Outcome outcome = translate_files({{"in.cpp",
                                            "#pragma heddle\ntemplate <class T> void f(T) {}\n"
                                            "struct S {\n#pragma heddle\nvoid g() {} };"}});
  EXPECT_THAT(outcome.messages, HasSubstr("in.cpp:2:25: error: a template"));
  EXPECT_THAT(outcome.messages, HasSubstr("in.cpp:5:6: error: a template, a member"));
}

}  // namespace
}  // namespace heddle

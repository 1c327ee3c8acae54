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
    "struct Pair { int x; float y; } *pairs, *others; union { int x; float y; } either;"
    "struct { int x : 3; unsigned long y : 40; } *bits; struct __attribute__((packed)) { char c; "
    "int x; } *packed;"
    "struct Row { int size, *cells; } *rows; void *memset(void*, int, size_t),"
    "*memcpy(void*, const void*, size_t), *memmove(void*, const void*, size_t);\n";

class Refusals : public testing::TestWithParam<Refused> {};

TEST_P(Refusals, AreErrorsOnTheirLine) {
  const std::string source = std::string(declarations) + "void f(int n, int* a, const int* b) {\n" +
                             GetParam().statement + "\n}\n";
  const Outcome outcome = translate_files({{"in.c", source}}, {.functions = {"f"}});
  EXPECT_THAT(outcome.messages, ContainsRegex(std::string("^in.c:7:[0-9]+: error: [^\n]*") +
                                              GetParam().message + "[^\n]* \\[[a-z-]+\\]\n"));
  EXPECT_TRUE(outcome.names.empty());
}

INSTANTIATE_TEST_SUITE_P(
    Frontend, Refusals,
    testing::Values(
        Refused{"Goto", "again: if (n--) goto again;", "only go forward"},
        Refused{"Assembly", "__asm__(\"nop\");", "assembly"},
        Refused{"Setjmp", "if (setjmp(mark)) return;", "only on the host"},
        Refused{"Input", "*a = fgetc(stdin);", "'fgetc' can run only on the host"},
        Refused{"Malloc", "int* p = malloc(4);", "not freed"},
        Refused{"ForeignFree", "free(a);", "allocated elsewhere"},
        Refused{"SizeFromData", "int t[*b]; t[0] = 1; *a = t[n];", "follow from the arguments"},
        Refused{"KeptBuffer", "int* p = 0; while (n--) { int* q = malloc(4); free(p); p = q; }",
                "outlive its iteration"},
        Refused{"Exit", "*a = n; exit(0);", "always ends"},
        Refused{"NoBody", "*a = elsewhere(n);", "body of 'elsewhere'"},
        Refused{"FunctionPointer", "*a = hook(n);", "through a pointer"},
        Refused{"Recursion", "f(n, a, b);", "recursive"},
        Refused{"VolatileGlobal", "*a = port;", "volatile"},
        Refused{"VolatileCast", "*(volatile int*)a = 1;", "volatile"},
        Refused{"GotoIntoBlock", "goto in; if (n) { in: *a = 1; }", "only go forward"},
        Refused{"GotoPastDeclaration", "goto end; int k; end: k = 1;", "past this"},
        Refused{"MovedGlobalPointer", "cursor = a;", "cannot be given back"},

        Refused{"StaticLocal", "static _Thread_local int calls;", "between calls"},
        Refused{"Union", "*a = either.x + either.y;", "one member"},
        Refused{"SingleBitField", "*a = bits->x;", "bit-field"},
        Refused{"WideBitField", "*a = bits[n].y - 1;", "compilers disagree"},
        Refused{"CastPastVariable", "int x = n; *a = *(long*)&x;", "past the variable"},
        Refused{"CastPastField", "*a = ((char*)&pairs[n].x)[5];", "changes the type"},
        Refused{"PointerIntoArray", "rows[n].cells = a;", "cannot be stored in an array"},
        Refused{"StructPointerInTwoArrays", "struct Pair* p = pairs; p = others; p[n].x = 1;",
                "one array"},
        Refused{"NullStructPointer", "struct Pair* p = 0; if (n) p = pairs + n; *a = !p;",
                "cannot be null"},
        Refused{"StructPunning", "*a = ((struct Row*)(void*)(pairs + n))->size;",
                "type of the elements"},
        Refused{"PartOfAnElement", "memset(a, 0, n);", "whole number"},
        Refused{"ChangedSize", "int k = 4 * n; k++; memset(a, 0, k);", "whole number"},
        Refused{"UnknownByte", "memset(a, n, 8);", "known value"},
        Refused{"PastAField", "memset(&pairs[n].x, 0, 8);", "past the field"},
        Refused{"CopiedBits", "float x; memmove(&x, a, 4);", "different types"},
        Refused{"MoveBetweenArrays", "memmove(a, b, 8);", "direction"},
        Refused{"LongDouble", "*a = n * 2.0L;", "long double"},
        Refused{"Complex", "_Complex int z = n; *a = z * z;", "Complex"},
        Refused{"WideInteger", "*a = (__int128)n >> 64;", "__int128"},
        Refused{"Atomic", "_Atomic int k;", "Atomic"},
        Refused{"PointerToPointer", "int* p[2];", "'int \\*' is not supported"},
        Refused{"OwnRowPointers", "int** own = malloc(8); *a = own[n][n]; free(own);",
                "'int \\*' is not supported"},
        Refused{"PointerOrder", "int t[2]; n = a < t;", "compared"},
        Refused{"PointerDifference", "int t[2]; n = t - b;", "subtracted"},
        Refused{"PointerToInteger", "n = (long)a;", "conversion"},
        Refused{"Punning", "*(_Bool*)a = 1;", "only as integers"},
        Refused{"PunningThroughVoid", "*(_Bool*)(void*)a = 1;", "only as integers"},
        Refused{"DroppedConst", "*(int*)b = 1;", "const"},
        Refused{"EscapingLocal", "int t; a = &t;", "address of a variable"},
        Refused{"PastALocal", "int t, *p = &t; p[1] = 0;", "cannot be moved"},

        Refused{"HugeLocalArray", "int t[1 << 20] = {1, n};", "bytes"},
        Refused{"JumpFromExpression", "n = ({ if (n) return; 1; });", "jump out"},
        Refused{"NestedLabel", "switch (n) { case 0: if (*a) { case 1: *a = 2; } }", "label"}),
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

std::string refusal_of_cxx(const std::string& function) {
  return translate_files({{"in.cpp", "#include <vector>\n" + function}}, {.functions = {"f"}})
      .messages;
}

TEST(RefusedCxx, WhatCouldResizeOrPacksBits) {
  EXPECT_THAT(refusal_of_cxx("void f(std::vector<int>& v) { v.push_back(1); }"),
              HasSubstr("[container-use]"));
  EXPECT_THAT(refusal_of_cxx("int f(std::vector<bool>& v) { return v.size(); }"),
              HasSubstr("into bits"));
}

TEST(RefusedCxx, ALibraryFunctionGivesItsCause) {
  EXPECT_THAT(refusal_of_cxx("#include <complex>\nvoid f(std::complex<long double>* z, float* y) "
                             "{ *y = float(std::conj(*z).real()); }"),
              ContainsRegex("in.cpp:3:.*in the library's '[a-z]*', type '[^']*long double'"));
}

TEST(RefusedCxx, HiddenCalls) {
  EXPECT_THAT(refusal_of_cxx("struct S { ~S(); }; void f() { S s; }"), HasSubstr("destructor"));
  EXPECT_THAT(refusal_of_cxx("struct S { virtual void g() {} }; void f(S& s) { s.g(); }"),
              HasSubstr("virtual"));
}

}  // namespace
}  // namespace heddle

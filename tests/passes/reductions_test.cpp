// What form_kernels does with loops whose iterations share cells.
#include "generator/gpu/lower/keep_float_steps.h"
#include "generator/parallelize/form_kernels.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

PassResult form(const std::string& body) { return run_pass(form_kernels, in_function(body)); }

std::string in_loop(const std::string& body) { return "for i in 0L .. n {" + body + "}"; }

std::string formed(const std::string& loop_body) { return form(in_loop(loop_body)).text; }

std::string strictly(PassFunction pass, const std::string& text) {
  Diagnostics diagnostics;
  return to_text(pass(ir::parse_program(text), {default_target(), diagnostics, true}));
}

TEST(Reductions, AreFoundInAnySpelling) {
  EXPECT_THAT(
      formed("c[0L] = a[i] + c[0L] - b[i]"),
      testing::ContainsRegex(R"(with \(a\[i\]\)\s+reduce add \(&c\[0L\]\) with \(-b\[i\]\))"));
  EXPECT_THAT(formed("c[s] = c[s] * a[i]"), HasSubstr("reduce multiply"));
  EXPECT_THAT(formed("c[0L] = fminf(a[i], c[0L])"), HasSubstr("reduce fmin"));
  EXPECT_THAT(formed("c[0L] = c[0L] < a[i] ? a[i] : c[0L]"), HasSubstr("reduce first_greatest"));
  EXPECT_THAT(formed("if a[i] <= c[0L] { d[0L] = f32(i) c[0L] = a[i] }"),
              HasSubstr("last_least (&c[0L], &d[0L]) with (a[i], f32(i)) order i"));
  EXPECT_THAT(formed("c[0L] = c[0L] > a[i] ? c[0L] : a[i]"), HasSubstr("reduce unless_greater "));
  EXPECT_THAT(formed("if a[i] > 0.0f { c[0L] = b[i] }"), HasSubstr("reduce last "));
}

TEST(Reductions, LookAlikesAreNone) {
  for (const char* body : {
           "c[0L] = a[i] - c[0L]", "let x = c[0L] + a[i] c[0L] = c[0L] + b[i] c[0L] = x",
           "c[0L] = c[0L] * 2.0f + a[i]", "d[i] = c[0L] c[0L] = c[0L] + a[i]",
           "if c[0L] < 9.0f { c[0L] = c[0L] + a[i] }", "c[0L] = c[0L] + a[i] c[0L] = c[0L] * b[i]",
           "c[s] = c[s] + a[i] c[t] = c[t] * b[i]",

           "if a[i] > c[0L] { c[0L] = a[i] d[0L] = b[ids[i]] }",  // A loser's id may be invalid.
       }) {
    EXPECT_THAT(formed(body), Not(testing::ContainsRegex(R"(reduce [a-z_]+ \(&[cd]\[)"))) << body;
  }
}

TEST(Reductions, AScatterAddUsesAtomicsAndSaysSo) {
  const PassResult result = form(in_loop("c[ids[i]] = c[ids[i]] + a[i]"));
  EXPECT_THAT(result.text, HasSubstr("heddle::atomic_add_float(&c[ids[i]], a[i])"));
  EXPECT_THAT(result.program.caveats, testing::Contains(testing::Field(
                                          &ir::Caveat::kind, ir::CaveatKind::UnorderedAtomics)));
}

TEST(Reductions, RegularSumsAreSlicedAndNeedNoAtomics) {
  const std::string text = form(R"(for i in 0L .. m { for j in 0L .. n {
      c[i] = c[i] + a[i * n + j] d[j] = d[j] + a[i * n + j] } })")
                               .text;
  EXPECT_THAT(text, HasSubstr("parallel for i"));
  EXPECT_THAT(text, HasSubstr("parallel for j"));
  EXPECT_THAT(text, Not(HasSubstr("atomic")));
  EXPECT_THAT(text, Not(HasSubstr("a == c")));
}

TEST(DeviceValues, PassThroughScratchWithoutAWait) {
  const PassResult result = form(R"(let sum = 0.0f
      for i in 0L .. n { sum = sum + a[i] }
      for j in 0L .. n { d[j] = a[j] / sum })");
  EXPECT_THAT(result.text, HasSubstr("scratch sum: f32[1]"));
  EXPECT_THAT(result.text, HasSubstr("parallel for j"));
  EXPECT_TRUE(result.program.caveats.empty());
}

TEST(DeviceValues, AreFetchedWhereTheySteerANestAndTheHeaderSaysSo) {
  const PassResult result = form("if a[0L] > 0.0f { return }" + in_loop("c[i] = 0.0f"));
  EXPECT_THAT(result.text, HasSubstr("heddle::fetch(&a[0L])"));
  EXPECT_THAT(result.text, HasSubstr("parallel for i"));
  EXPECT_THAT(result.program.caveats,
              testing::Contains(testing::Field(&ir::Caveat::kind, ir::CaveatKind::WaitsForStream)));
}

TEST(Promises, StandInForAMissingProofAndAreSaidAloud) {
  const PassResult result = form("promised " + in_loop("c[ids[i]] = a[i]"));
  EXPECT_THAT(result.text, HasSubstr("parallel for i"));
  EXPECT_THAT(messages_of(result), HasSubstr("[promised-parallel]"));
  EXPECT_THAT(messages_of(form("promised " + in_loop("c[i] = a[i]"))), Not(HasSubstr("promised")));
}

TEST(Promises, DoNotCoverUpdatesOfOneCell) {
  EXPECT_THAT(form("promised " + in_loop("c[0L] = c[0L] + a[i]")).text, HasSubstr("reduce add"));
}

TEST(Promises, ComeAfterAtomics) {
  const PassResult result = form("promised " + in_loop("c[ids[i]] = c[ids[i]] + a[i]"));
  EXPECT_THAT(result.text, HasSubstr("atomic_add"));
  EXPECT_THAT(messages_of(result), Not(HasSubstr("[promised-parallel]")));
}

TEST(Promises, AreNotTakenAgainstACertainConflict) {
  const auto is_taken = [](const std::string& body) {
    const std::string messages = messages_of(form("promised " + in_loop(body)));
    return messages.find("[promised-parallel]") != std::string::npos;
  };
  for (const char* body :
       {"c[i + 3L] = c[i] * c[i]", "c[i / 2L] = a[i]", "c[i & 7L] = a[i]", "c[i] = c[n - 1L - i]",
        "if i % 16L != 0L { c[i] = c[i - 1L] * c[i] }",
        "for j in 0L .. s { c[i * s + j + s] = c[i * s + j] * c[i * s + j] }",
        "for j in 0L .. i { c[i] = c[i] * c[j] + a[j] }", "for j in 0L .. ids[i] { c[j] = a[i] }",
        "if a[i] > b[i] { for j in 0L .. s { c[ids[j]] = c[ids[j]] * a[i] + b[j] } }"}) {
    EXPECT_FALSE(is_taken(body)) << body;
  }
  for (const char* body :
       {"c[i + s] = c[i] * c[i]", "if a[i] > b[i] { c[i] = c[i - 1L] * c[i + 1L] }",
        "for j in 0L .. ids[i] { c[i * 64L + j] = a[i] }",
        "for j in ids[i] .. ids[i + 1L] { c[j] = c[j] * a[i] }"}) {
    EXPECT_TRUE(is_taken(body)) << body;
  }
}

TEST(StrictFp, ForbidsRegroupingAndAtomics) {
  for (const char* body : {"c[0L] = c[0L] + a[i]", "c[ids[i]] = c[ids[i]] + a[i]"}) {
    EXPECT_THAT(strictly(form_kernels, in_function(in_loop(body))), Not(HasSubstr("parallel")));
  }
}

TEST(StrictFp, ForbidsFusingOnBothSides) {
  const std::string text = strictly(
      keep_float_steps,
      in_function(R"(let x = f32(n) * 3.0f + 1.0f kernel "kernel" { c[0L] = x * a[0L] + b[0L] })"));
  EXPECT_THAT(text, HasSubstr("heddle::rounded(f32(n) * 3.0f) + 1.0f"));
  EXPECT_THAT(text, HasSubstr("heddle::add_rn(heddle::mul_rn(x, a[0L]), b[0L])"));
}

}  // namespace
}  // namespace heddle

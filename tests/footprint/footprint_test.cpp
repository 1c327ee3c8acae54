#include "generator/footprint/footprint.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/footprint/trace.h"

namespace heddle::footprint {
namespace {

using testing::HasSubstr;

struct Sliced {
  ir::Function original;
  std::optional<ir::Function> footprint;
  std::optional<ir::Function> quick;
  Diagnostics diagnostics;
};

Sliced slice_of(const std::string& body) {
  const ir::Program program = ir::parse_program(
      "func f(n: i64, m: i64, a: *i64, b: *i64, x: *const i64, y: *const i64, v: *const f32) {\n" +
      body + "\n}");
  ir::verify(program);
  Sliced result{program.host};
  result.footprint = footprint_of(program.host, result.diagnostics);
  if (result.footprint) ir::verify({*result.footprint});
  Diagnostics same;
  result.quick = quick_footprint_of(program.host, same);
  EXPECT_EQ(result.quick.has_value(), result.footprint.has_value());
  if (result.quick) ir::verify({*result.quick});
  return result;
}

Cells joined(Cells some, Cells others) {
  for (auto& [array, indices] : others) some[array].merge(indices);
  return some;
}

// The certain hulls lie within the true ones, and those within the possible ones, so with no
// possible cell all are exact. Every write lies in a hull that is reported as written.
void expect_true_hulls(const ir::Function& original, const ir::Function& footprint, int64_t n,
                       int64_t m, const char* data) {
  SCOPED_TRACE(fmt::format("n = {}, m = {}, {}\n{}{}", n, m, data, ir::to_text(original),
                           ir::to_text(footprint)));
  Trace wanted = trace(original, {{"n", n}, {"m", m}, {data, 1}});
  for (const char* attempt : {"first", "retry"}) {
    const Trace found = trace(footprint, {{"n", n}, {"m", m}, {data, 1}, {attempt, 1}});
    EXPECT_FALSE(found.gave_up);
    const Cells reported = joined(found.touched, found.possible);
    EXPECT_EQ(hulls(joined(found.touched, wanted.touched)), hulls(wanted.touched));
    EXPECT_EQ(hulls(joined(reported, wanted.touched)), hulls(reported));
    EXPECT_EQ(hulls(joined(found.written, wanted.written)), hulls(found.written));
    for (const auto& [array, indices] : found.peeked) EXPECT_FALSE(found.written.contains(array));
    for (const auto& [array, indices] : found.overwritten) {
      for (const int64_t at : indices)
        EXPECT_TRUE(wanted.written[array].contains(at) && !wanted.old[array].contains(at)) << at;
    }
  }
}

void expect_true_hulls(const Sliced& sliced, int64_t n, int64_t m, const char* data = "random") {
  expect_true_hulls(sliced.original, *sliced.footprint, n, m, data);
  expect_true_hulls(sliced.original, *sliced.quick, n, m, data);
}

// Checks the hulls at several sizes, and returns the footprint's trace at n = m = 100.
Trace checked(const std::string& body) {
  const Sliced sliced = slice_of(body);
  if (!sliced.footprint) {
    ADD_FAILURE() << render(sliced.diagnostics.all().at(0));
    return {};
  }
  EXPECT_TRUE(sliced.diagnostics.all().empty());
  for (const int64_t n : {-1, 0, 1, 2, 9, 23}) {
    for (const int64_t m : {-3, 0, 1, 5}) expect_true_hulls(sliced, n, m);
  }
  return trace(*sliced.footprint, {{"n", 100}, {"m", 100}});
}

// The same, with the trace of the quick footprint at a size where a replay would show.
Trace quickly(const std::string& body, const char* data = "random") {
  checked(body);
  const Sliced sliced = slice_of(body);
  if (!sliced.quick) return {};
  expect_true_hulls(sliced, 19, 4, "rising");
  return trace(*sliced.quick, {{"n", 300}, {"m", 200}, {data, 1}});
}

std::vector<std::string> peeked_by(const std::string& body) {
  std::vector<std::string> arrays;
  const Trace found = checked(body);
  EXPECT_THAT(found.possible, testing::IsEmpty());
  for (const auto& [array, indices] : found.peeked) arrays.push_back(array);
  return arrays;
}

std::string warning_for(const std::string& body) {
  const Sliced sliced = slice_of(body);
  EXPECT_EQ(sliced.footprint.has_value(), sliced.diagnostics.all().empty());
  EXPECT_FALSE(sliced.diagnostics.has_errors());
  return sliced.footprint ? "" : render(sliced.diagnostics.all().at(0));
}

TEST(Footprint, LeadsWithARegionOfANewName) {
  Diagnostics diagnostics;
  const auto result = footprint_of(
      ir::parse_program("func f(region: *f32) { region[0L] = 1.0f }").host, diagnostics);
  ASSERT_EQ(result.value().parameters.size(), 2);
  EXPECT_EQ(result->parameters[0].var.name, "region.2");
  EXPECT_EQ(result->parameters[0].var.type, ir::record_named("heddle_runtime::Region&"));
  EXPECT_EQ(result->parameters[1].var.name, "region");
}

TEST(Footprint, RectangularNestsCostTheSameAtAnySize) {
  EXPECT_LE(checked(R"(for i in 0L .. n { for j in 0L .. m {
      let sum = 0L
      for k in 0L .. n { sum = sum + x[i * n + k] * y[k * m + j] }
      a[i * m + j] = sum } })")
                .reports,
            20);
  EXPECT_LE(checked(R"(for t in 0L .. m {
      for i in 1L .. n - 1L { b[i] = a[i - 1L] + a[i + 1L] }
      for i in 1L .. n - 1L { a[i] = b[i] } })")
                .reports,
            10);
  EXPECT_LE(checked(R"(let row: i64
      for i in 0L .. n { row = (n - i) * m; for j in 0L .. m { a[row + j] = x[j / 2L] } })")
                .reports,
            8);
}

TEST(Footprint, PiecewiseSubscriptsAreExactAndCostTheSameAtAnySize) {
  for (const char* body : {
           "for j in 0L .. i { a[i * m - j] = 0L }",
           "for j in i + 1L .. m { for k in 0L .. j - i { a[i * m + k - 2L * j] = 0L } }",
           "a[(i + 3L) % n] = x[(i - 1L + n) % n]",
           "a[min(i, 7L - i)] = x[i == 4L ? 99L : i]",
           "a[i / 2L - i / 3L * 2L] = x[(i - 7L) % 3L]",
           "a[(i - 1L) & (n - 1L | 1023L)] = x[(i >> 1L) - (i & 3L)]",
           "if i * m - 5L < n && i != m { a[i] = 0L } else { b[n - i] = 0L }",
           "if i < 2L || i >= m { continue } a[i] = x[i - 2L]",
           "let j = i - 2L; if j < 0L { j = -j } if j >= m { j = 2L * m - j } a[j] = 0L",
           ("for j in 0L .. m { let c = i * m + j; a[c] = x[j == 0L ? c : c - 1L] + "
            "x[i == n - 1L ? c : c + m] }"),
           "for k in 0L .. m { let j = i + k - m / 2L; if j >= 0L && j < n { a[i] = x[j] } }",
           "for k in -1L .. 2L { a[i] = x[max(0L, min(n - 1L, i + k))] + y[(i + k + n) % n] }",
           "for j in 0L .. m { if (i + j) % 2L == 0L { a[i * m + j] = 0L } }",
           "let p = i % 2L == 0L ? a : b; for j in 0L .. m { p[j] = 0L }",
       }) {
    const std::string nest = fmt::format("for i in 0L .. n {{ {} }}", body);
    const Trace found = quickly(nest);
    EXPECT_THAT(found.possible, testing::IsEmpty()) << body;
    EXPECT_LE(found.reports, 120) << body;
  }
}

TEST(Footprint, AFlatIndexCostsItsRows) {
  EXPECT_LE(quickly(R"(if m > 0L { for c in 0L .. n * m {
      let i = c / m; let j = c % m
      if j > 0L { a[i * (m + 2L) + j] = 0L } } })")
                .reports,
            1200);
  EXPECT_LE(quickly("if m > 0L { for c in 0L .. n * m { a[c] = x[c % m] } }").reports, 8);
}

TEST(Footprint, AnIndexArrayIsKnownByItsExtremes) {
  for (const char* body : {
           "a[i] = y[x[i]]",
           "a[7L - 2L * x[n - i]] = 0L",
           "let row = x[i]; for j in 0L .. m { a[i * m + j] = y[row * m + j] }",
           "for j in 0L .. m { a[x[i * m + j]] = 0L }",
           "for k in 0L .. 3L { a[i] = y[x[3L * i + k]] }",
       }) {
    const Trace found = quickly(fmt::format("for i in 0L .. n {{ {} }}", body));
    EXPECT_THAT(found.possible, testing::IsEmpty()) << body;
    EXPECT_LE(found.reports, 24) << body;
  }
  EXPECT_LE(
      quickly("for i in 0L .. n { for j in 0L .. m { a[x[i * (m + 1L) + j]] = 0L } }").reports,
      1810);
}

TEST(Footprint, AnIndexInACompoundSubscriptGivesPossibleCells) {
  for (const char* body : {"a[i * 8L + x[i]] = 0L", "a[x[i] * m + y[i]] = 0L",
                           "a[x[2L * i]] = 0L; b[x[2L * i + 1L]] = 0L"}) {
    const Trace found = quickly(fmt::format("for i in 0L .. n {{ {} }}", body));
    EXPECT_TRUE(found.possible.contains("a")) << body;
    EXPECT_LE(found.reports, 24) << body;
  }
  const Trace tested =
      quickly("for i in 0L .. n { let j = x[i]; if j >= 1L && j < 4L { a[j] = 0L } }");
  EXPECT_EQ(hulls(tested.possible), (Cells{{"a", {1, 3}}}));
}

TEST(Footprint, JoinsTheRowsOfASparseMatrix) {
  const Trace found = quickly(R"(for i in 0L .. n {
      let sum = 0L
      for k in x[i] .. x[i + 1L] { sum = sum + b[y[k]] }
      a[i] = sum })",
                              "rising");
  EXPECT_THAT(found.possible, testing::IsEmpty());
  EXPECT_LE(found.reports, 40);
}

TEST(Footprint, TakesBothWaysOfAConditionOnData) {
  const Trace found = quickly("for i in 0L .. n { if x[i] > 0L { a[i] = y[i] } }");
  EXPECT_THAT(found.peeked, testing::IsEmpty());
  EXPECT_LE(found.reports, 6);
  EXPECT_TRUE(quickly("if x[0L] > 0L { for i in 0L .. n { a[i] = 0L } }").peeked.contains("x"));
  EXPECT_THAT(quickly("for i in 0L .. n { if x[i] == 0L { break } a[i] = 0L }").possible,
              testing::IsEmpty());
}

TEST(Footprint, NamesWhatIsOverwrittenBeforeItIsRead) {
  const auto overwritten = [](const std::string& body) {
    quickly(body);
    return hulls(trace(*slice_of(body).quick, {{"n", 4}, {"m", 5}}).overwritten);
  };
  const auto in_nest = [&](const char* body) {
    return overwritten(fmt::format("for i in 0L .. n {{ {} }}", body));
  };
  const Cells matrix{{"a", {0, 19}}};
  EXPECT_EQ(in_nest("for j in 0L .. m { a[i * m + j] = x[j] }"), matrix);
  EXPECT_EQ(in_nest("for j in 0L .. m { a[j * n + n - 1L - i] = x[j] }"), matrix);
  EXPECT_EQ(
      in_nest("for j in 0L .. 5L { if x[j] > i { a[i * m + j] = 0L } else { a[i * m + j] = 1L } }"),
      matrix);
  EXPECT_EQ(in_nest(R"(for j in 0L .. m { a[i * m + j] = 0L }
      for k in 0L .. n { for c in 0L .. m { a[i * m + c] = a[i * m + c] + x[k] } })"),
            matrix);
  EXPECT_EQ(in_nest("a[2L * i] = 0L; a[2L * i + 1L] = 0L"), (Cells{{"a", {0, 7}}}));
  EXPECT_EQ(overwritten(R"(for t in 0L .. m {
      for i in 1L .. n { b[i] = a[i] }
      for i in 1L .. n { a[i] = b[i - 1L] } })"),
            (Cells{{"b", {1, 3}}}));
  for (const char* body :
       {"a[i] = a[i] + 1L", "a[2L * i] = 0L", "if x[i] > 0L { a[i] = 0L }",
        "a[i] = 0L; let next_one = a[i + 1L]; if next_one > 0L { b[0L] = 0L }",
        "for j in 0L .. m { a[i * (m + 1L) + j] = 0L }", "a[i] = 0L; if x[i] > 0L { break }",
        "let p = m > 0L ? a : b; let old = p[i]; a[i] = old"}) {
    EXPECT_EQ(in_nest(body), Cells()) << body;
  }
}

TEST(Footprint, KeepsLoopsWhoseExtremesLieInside) {
  for (const char* subscript : {"i * (i - 5L)", "i ^ 5L", "i64(i8(i * 40L))"}) {
    EXPECT_EQ(checked(fmt::format("for i in 0L .. n {{ a[{}] = 0L }}", subscript)).reports, 100);
  }
  checked("let at = 0L; for i in 0L .. n { a[at] = 0L; at = at + 4L - i }");
}

TEST(Footprint, FollowsLazyOperands) {
  EXPECT_THAT(peeked_by(R"(for i in 0L .. n {
      a[i] = i < m ? x[i] : 0L
      b[i] = i64(i > 2L && y[i - 3L] > 0L) + i64(i > 5L || y[i] > 0L) })"),
              testing::IsEmpty());
}

TEST(Footprint, FollowsSwappedBuffers) {
  EXPECT_LE(quickly(R"(let now = a; let then = b
      for t in 0L .. m {
        for i in 0L .. n { then[i] = now[i + 1L] }
        let spare = now; now = then; then = spare }
      now[n + 7L] = 0L)")
                .reports,
            20);
  EXPECT_LE(quickly(R"(let level = 7L
      for t in 0L .. n { a[level * m] = 0L; level = (level + 1L) % 3L }
      b[level] = 0L)")
                .reports,
            12);
}

TEST(Footprint, NeedsNoPeekForACellThatIsTouchedAnyway) {
  for (const char* body : {
           "if a[i] < 0L { a[i] = 0L }",
           "if a[i] > best { best = a[i] }",
           "best = a[i] > best ? a[i] : best",
           "if x[i] > 0L { a[i] = 1L } else { a[i] = 2L }",
           "if x[i] > 0L { a[i] = 1L; continue } a[i] = 2L",
           "if a[i] > 0L { continue } a[i] = 2L",
           "if b[i] > 0L { best = a[i] } a[i] = best",
           "if i < m && a[i] < 0L { a[i] = 0L }",
           "if i >= m || a[i] < 0L { continue } a[i] = 0L",
           "let steps = a[i]; while steps > 0L { steps = steps - 2L } a[i] = steps",
       }) {
    EXPECT_THAT(
        peeked_by(fmt::format("let best = 0L; for i in 0L .. n {{ {} }} b[0L] = best", body)),
        testing::IsEmpty())
        << body;
  }
}

TEST(Footprint, ReportsNoNeedlessWrite) {
  EXPECT_FALSE(
      checked("for i in 0L .. n { b[i] = a[i]; if m < 0L { a[i] = 0L } }").written.contains("a"));
}

TEST(Footprint, IgnoresATestForConvergence) {
  EXPECT_LE(checked(R"(for t in 0L .. m {
      let change = 0L
      for i in 0L .. n { change = change + a[i]; a[i] = a[i] / 2L }
      if change == 0L { break } })")
                .reports,
            4);
}

TEST(Footprint, PeeksOnlyAtWhatSteers) {
  const std::vector<std::string> only_x{"x"};
  EXPECT_EQ(peeked_by("for i in 0L .. n { a[x[i]] = a[x[i]] + y[i] }"), only_x);
  EXPECT_EQ(peeked_by("for i in 0L .. n { for j in x[i] .. x[i + 1L] { a[j] = y[j] } }"), only_x);
  EXPECT_EQ(peeked_by("for i in 0L .. n { if x[i] == 0L { return } a[i] = y[i] }"), only_x);
  EXPECT_EQ(peeked_by("for i in 0L .. n { let t = x[i]; a[t] = 0L; t = b[i]; b[i] = t }"), only_x);
  EXPECT_EQ(peeked_by("local t: i64[1]; for i in 0L .. n { t[0L] = x[i]; a[t[0L]] = y[i] }"),
            only_x);
  EXPECT_EQ(peeked_by(R"(let i = 0L; let sum = 0L
      while i < n && x[i] != 0L { if i == m { continue } a[i] = sum }
      next { i = i + 1L; sum = sum + y[i] })"),
            only_x);
}

TEST(Footprint, ReportsAsPossibleWhatAWrittenValueDecides) {
  const std::string loop =
      "for i in 0L .. n { a[i] = a[i] + 1L; if i < m && a[i] < 0L { b[i / (m - 1L + 1L)] = 0L } }";
  EXPECT_EQ(hulls(checked(loop).touched), (Cells{{"a", {0, 99}}}));
  EXPECT_EQ(trace(*slice_of(loop).footprint, {{"n", 9}, {"m", 3}}).possible, (Cells{{"b", {0}}}));
  EXPECT_EQ(trace(*slice_of(loop).footprint, {{"n", 9}, {"m", 0}}).possible, Cells());
  EXPECT_EQ(warning_for("if expf(v[0L]) > 2.0f { a[0L] = 0L }"), "");
}

TEST(Footprint, NeverTrapsWhereTheCDoesNotGo) {
  checked("a[0L] = m; if a[0L] > 0L { b[n / m] = 0L; b[1L << m] = 0L }");
}

TEST(Footprint, BoundsASearchByItsKnownLimit) {
  const Trace found =
      checked("let i = 0L; while i < n { if a[i] == 1L { break } a[i] = 0L } next { i = i + 1L }");
  EXPECT_EQ(hulls(found.possible), (Cells{{"a", {0, 99}}}));
  EXPECT_THAT(warning_for("let i = 0L; while a[i] != 1L { a[i] = 0L } next { i = i + 1L }"),
              HasSubstr("a value from 'a'"));
}

TEST(Footprint, FollowsBuffersThatAreSwappedUntilConvergence) {
  const Trace found = checked(R"(let now = a; let then = b; let change = 1L
      while change != 0L {
        change = 0L
        for i in 0L .. n { then[i] = now[i] / 2L; change = change + then[i] * then[i] }
        let spare = now; now = then; then = spare }
      now[n + 7L] = 0L)");
  EXPECT_EQ(hulls(found.possible), (Cells{{"a", {0, 107}}, {"b", {0, 107}}}));
  EXPECT_LE(found.reports, 14);
}

TEST(Footprint, PeeksAtNoConditionInASecondAttempt) {
  const Sliced sliced = slice_of("for i in 0L .. n { if y[i] > 0L { a[x[i]] = 0L } }");
  EXPECT_TRUE(trace(*sliced.footprint, {{"n", 9}}).peeked.contains("y"));
  EXPECT_FALSE(trace(*sliced.footprint, {{"n", 9}, {"retry", 1}}).peeked.contains("y"));
}

TEST(Footprint, GivesUpOnAValueThatTheFunctionWrites) {
  const std::string warning = warning_for("a[0L] = 1L\nb[a[0L]] = 2L");
  EXPECT_THAT(warning, HasSubstr(":3:3: warning: 'f' stays on the host"));
  EXPECT_THAT(warning, HasSubstr("a value from 'a'"));
  EXPECT_THAT(warning_for("let p = n > 0L ? a : b; p[0L] = 1L; let q = b; a[q[0L]] = 1L"),
              HasSubstr("a value from 'q'"));
}

TEST(Footprint, GivesUpOnAFloatThatTheDeviceMayRoundOtherwise) {
  EXPECT_THAT(warning_for("let p = v[0L] * v[1L]; a[i64(0.5f - p)] = 0L"), HasSubstr("fuse"));
  EXPECT_THAT(warning_for("a[i64(expf(v[0L]))] = 0L"), HasSubstr("'expf'"));
  EXPECT_THAT(warning_for("let s = 0.0f; for i in 0L .. n { s = s + v[i] } a[i64(s)] = 0L"),
              HasSubstr("regroup"));
  EXPECT_EQ(warning_for("a[i64(floorf((v[0L] - v[1L]) * v[2L]))] = i64(expf(v[3L]))"), "");
}

class RandomFunction {
 public:
  explicit RandomFunction(unsigned seed) : random_(seed) {}

  std::string body() { return "let s = 0L; let t = 1L; let p = a\n" + block(3, false); }

 private:
  std::string pick(const std::vector<std::string>& words) {
    return words[random_() % words.size()];
  }

  std::string bent(const std::string& text) {
    const std::string other = pick(leaves_);
    switch (random_() % 4) {
      case 0: return fmt::format("{}({}, {})", pick({"min", "max"}), text, other);
      case 1:
        return fmt::format("({0} {2} {1} ? {0} : 1L - {1})", text, other, pick({"==", "<=", ">"}));
      case 2:
        return fmt::format("(({}) {})", text,
                           pick({"/ 2L", "% 3L", "& 3L", ">> 1L", "% 19L", "& 31L"}));
      default: return fmt::format("(({}) {} (m * m + 1L))", text, pick({"/", "%", "&"}));
    }
  }

  std::string index() {
    std::string text = pick(leaves_);
    if (random_() % 2 == 0) text += pick({" + ", " - ", " * "}) + pick(leaves_);
    if (random_() % 4 == 0) text = bent(text);
    return random_() % 8 == 0 ? "x[" + text + "]" : text;
  }

  std::string cell(const std::vector<std::string>& arrays) {
    const std::string array = pick(arrays);
    return array + "[" + (random_() % 2 == 0 ? leaves_.back() : index()) + "]";
  }

  std::string value() { return random_() % 2 == 0 ? index() : cell({"x", "y", "y", "a"}); }

  std::string condition() {
    std::string text = value() + " < ";
    text += index();
    if (random_() % 3 == 0) text += pick({" && ", " || "});
    return text.back() == ' ' ? text + condition() : text;
  }

  std::string loop(int depth) {
    const std::string counter = fmt::format("i{}", counters_++);
    const std::string begin = pick({"0L", "1L", leaves_.back() + " % 4L"});
    const std::string end = pick({"n", "m", "x[0L]"});
    leaves_.push_back(counter);
    const std::string body = block(depth - 1, true);
    leaves_.pop_back();
    if (random_() % 4 != 0)
      return fmt::format("for {} in {} .. {} {{ {} }}", counter, begin, end, body);
    return fmt::format("let {0} = 0L; while {0} < {1} {{ {2} }} next {{ {0} = {0} + 1L }}", counter,
                       end, body);
  }

  std::string statement(int depth, bool in_loop) {
    const auto kind = random_() % (depth > 0 ? 10 : 5);
    if (kind >= 7) return loop(depth);
    std::string text;
    if (kind >= 5) {
      text = "if " + condition();
      text += " { " + block(depth - 1, in_loop);
      text += pick({"", "", "return", in_loop ? "break" : "", in_loop ? "continue" : ""}) + " }";
      return random_() % 2 == 0 ? text : text + " else { " + block(depth - 1, in_loop) + " }";
    }
    if (kind == 4) return pick({"p = a", "p = b", "s = s + 1L", "t = 2L"});
    text = kind == 3 ? pick({"s", "t"}) : cell({"a", "b", "p"});
    return text + " = (" + value() + ") % 7L";
  }

  std::string block(int depth, bool in_loop) {
    std::string text;
    for (auto count = 1 + random_() % 3; count > 0; --count)
      text += statement(depth, in_loop) + ";\n";
    return text;
  }

 public:
  // Loops that carry nothing, which are those that can be shortened.
  std::string nest(int depth) {
    if (depth == 0) {
      std::string text = cell({"a", "b"});
      text += " = " + cell({"x", "y", "y", "a"}) + ";\n";
      return random_() % 2 == 0 ? text : "if " + condition() + " { " + text + " }\n";
    }
    const std::string counter = fmt::format("i{}", counters_++);
    const std::string begin = pick({"0L", "0L", "-2L", leaves_.back()});
    const std::string end = pick({"n", "n", "m", "3L", leaves_.back()});
    leaves_.insert(leaves_.end(), 2, counter);
    std::string body = nest(depth - 1);
    body += random_() % 2 == 0 ? nest(0) : "";
    leaves_.resize(leaves_.size() - 2);
    return fmt::format("for {} in {} .. {} {{ {} }}\n", counter, begin, end, body);
  }

 private:
  std::mt19937 random_;
  std::vector<std::string> leaves_{"s", "t", "2L", "n", "m"};
  int counters_ = 0;
};

TEST(Footprint, AgreesWithRandomFunctions) {
  int compared = 0;
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    const Sliced sliced = slice_of(RandomFunction(seed).body());
    if (!sliced.footprint) continue;
    ++compared;
    expect_true_hulls(sliced, 5, 3);
    expect_true_hulls(sliced, 0, 4);
    expect_true_hulls(sliced, 4, 1);
  }
  EXPECT_GT(compared, 300);
}

TEST(Footprint, AgreesWithRandomNests) {
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    const int depth = 1 + static_cast<int>(seed % 3);
    const Sliced sliced =
        slice_of("let s = 3L; let t = m - 5L\n" + RandomFunction(seed).nest(depth));
    ASSERT_TRUE(sliced.footprint);
    expect_true_hulls(sliced, depth == 1 ? 70 : 11, 3);
    expect_true_hulls(sliced, depth == 3 ? 4 : 23, -2, "rising");
    expect_true_hulls(sliced, 2, 7);
  }
}

}  // namespace
}  // namespace heddle::footprint

#include "generator/analysis/integers/bounds.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "generator/analysis/accesses.h"
#include "ir/parse.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Reach {
  int64_t least, most;
  bool operator==(const Reach&) const = default;
};

// The bounds of all subscripts in `body`, as the launcher would find them for these arguments.
std::optional<Reach> reach_of(const std::string& body, int64_t n, int64_t s) {
  const Program program = parse_program("func f(n: i64, s: i64, a: *i64) {" + body + "}");
  std::vector<PlacedValue> indices;
  for (const Access& access : accesses_in(program.host.body)) {
    indices.push_back({access.index, access.domain});
  }
  const auto least = bound(indices, Side::Lower);
  const auto most = bound(indices, Side::Upper);
  if (!least || !most) return {};
  const auto value_of = [&](const Polynomial& it) {
    const Expr known = substitute(without_traps(it.to_expr()),
                                  {{"n", constant(index_type, n)}, {"s", constant(index_type, s)}});
    return evaluate(rewrite_exprs(
                        known,
                        [](const Expr& node) {
                          const auto* absolute = node.as<Call>();
                          return absolute ? constant(index_type,
                                                     std::abs(*evaluate(absolute->arguments[0])))
                                          : node;
                        }))
        .value();
  };
  return Reach{value_of(*least), value_of(*most)};
}

TEST(Bounds, APitchMayHaveEitherSign) {
  const std::string rows = "for i in 0L .. n { for j in 0L .. 5L { a[i * s + j] = 0L } }";
  EXPECT_EQ(reach_of(rows, 4, 10), (Reach{0, 34}));
  EXPECT_EQ(reach_of(rows, 4, -10), (Reach{-30, 4}));
}

TEST(Bounds, FollowATriangle) {
  EXPECT_EQ(reach_of("for i in 0L .. n { for j in 0L .. i + 1L { a[i - j] = 0L } }", 7, 0),
            (Reach{0, 6}));
}

TEST(Bounds, KeepInsideAGuard) {
  EXPECT_EQ(reach_of("for i in 0L .. n { if i > 0L && i <= s { a[i - 1L] = 0L } }", 100, 10),
            (Reach{0, 9}));
  EXPECT_EQ(reach_of("for i in 0L .. n { if i < 3L || i > s {} else { a[i] = 0L } }", 100, 10),
            (Reach{3, 10}));
}

TEST(Bounds, CoverEveryAccess) {
  const std::string echo = "for i in 0L .. n { a[i] = a[i - s] }";
  EXPECT_EQ(reach_of(echo, 10, 3), (Reach{-3, 9}));
  EXPECT_EQ(reach_of(echo, 10, -3), (Reach{0, 12}));
}

TEST(Bounds, OfQuotientsAndRemaindersTruncate) {
  EXPECT_EQ(reach_of("for i in 0L .. n { a[(i - s) / 4L] = 0L }", 20, 7), (Reach{-1, 3}));
  EXPECT_EQ(reach_of("for i in 0L .. n { a[(i - s) % 5L] = 0L }", 20, 7), (Reach{-4, 4}));
  EXPECT_EQ(reach_of("for i in 0L .. n { a[(i + n - 1L) % n] = 0L }", 20, 0), (Reach{0, 19}));
  EXPECT_EQ(reach_of("for i in 0L .. n { a[i / s] = 0L }", 20, -3), (Reach{-6, 0}));
}

TEST(Bounds, NeverDivideByZeroInTheLauncher) {
  EXPECT_EQ(reach_of("for i in 0L .. n { if s != 0L { a[i / s] = 0L } }", 20, 0), (Reach{0, 0}));
}

TEST(Bounds, AreUnknownWhereDataDecides) {
  EXPECT_FALSE(reach_of("for i in 0L .. n { a[a[i]] = 0L }", 1, 1));
  EXPECT_FALSE(reach_of("for i in 0L .. a[0L] { a[i] = 0L }", 1, 1));
  EXPECT_FALSE(reach_of("let k = 0L for i in 0L .. n { a[k] = 0L k = k + s }", 1, 1));
}

}  // namespace
}  // namespace heddle

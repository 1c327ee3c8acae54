// The cost model, and the ranking of candidates by it. No test pins a rate or a fitted number.
#include "generator/gpu/plan/cost/footprint.h"
#include "generator/gpu/plan/cost/predict.h"
#include "generator/gpu/plan/cost/typical_sizes.h"
#include "generator/gpu/plan/rank_candidates.h"
#include "generator/target/rates.h"
#include "ir/parse.h"
#include "ir/rewrite.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

using namespace cost;
using namespace ir;

const Var m{"m", index_type}, n{"n", index_type}, k{"k", index_type}, s{"s", index_type};

Nest plane(const std::string& body) {
  const std::string loops =
      "parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }";
  return nest_of(parse_program(in_kernel(loops)).host.body.front().as<Kernel>()->body);
}

Candidate with_threads(const Nest& nest, std::string_view name, int threads) {
  Candidate it = candidate_over(nest, RootOperation::Elements);
  it.spread_along_rows(threads, {});
  it.plan.name = name;
  return it;
}

// For each iteration.
double bytes_through_memory(const std::string& body) {
  constexpr int side = 8192;
  cost::Sizes sizes(default_target());
  for (const Var& it : {m, n}) sizes.set_to(it, side);
  const Candidate it = with_threads(plane(body), "", 128);
  const Kernel kernel{
      .body = it.nest.to_block(), .threads = it.threads, .plan = std::make_shared<Plan>(it.plan)};
  return predict(kernel, sizes).limits[static_cast<size_t>(Limit::Memory)] *
         rates_of(default_target()).memory_bytes / side / side;
}

std::string winners(const std::vector<Candidate>& offered, const Tuning& tuning = {}) {
  Diagnostics diagnostics;
  std::string names;
  for (const Candidate& it : ranked(
           offered, {}, {.target = default_target(), .diagnostics = diagnostics, .tuning = tuning}))
    names += std::string(it.plan.name) + ";";
  return names;
}

TEST(Footprint, CountsWholeUnitsAndSharedCellsOnce) {
  EXPECT_EQ(footprint({0}, {{4, 32}}, 4, 32), 128);
  EXPECT_EQ(footprint({0}, {{4000, 32}}, 4, 32), 32 * 32);
  EXPECT_EQ(footprint({0}, {{0, 32}}, 4, 32), 32);
  // Six rows of a five-point stencil.
  EXPECT_EQ(footprint({-4000, -4, 0, 4, 4000}, {{4000, 6}}, 4, 4), 20 * 4);
  // A filter's taps, and a halo of rows.
  EXPECT_EQ(footprint({0}, {{4, 1000}, {4, 100}}, 4, 4), 1099 * 4);
  EXPECT_EQ(footprint({-4000, 0, 4000}, {{4, 100}, {4000, 50}}, 4, 4), 52 * 400);
}

TEST(Costs, CountEachSectorOnce) {
  const std::string store = "c[i * n + j] = ";
  EXPECT_NEAR(bytes_through_memory(store + "a[i * n + j] + b[j]"), 8, 0.1);
  EXPECT_NEAR(bytes_through_memory(store + "a[i * n + j] + a[(i + 1L) * n + min(j + 1L, n)]"), 8,
              0.1);
  EXPECT_NEAR(bytes_through_memory(store + "a[(i * n + j) * 2L]"), 12, 0.1);
  EXPECT_NEAR(bytes_through_memory(store + "a[(i * n + j) * 100L]"), 4 + 32, 0.1);
  EXPECT_NEAR(bytes_through_memory(store + "a[i / 2L * (n / 2L) + j / 2L]"), 5, 1.1);
  EXPECT_NEAR(bytes_through_memory(store + "a[i64(bytes[i * n + j])]"), 5, 0.1);
}

TEST(Costs, HaveRatesForEveryGpu) {
  for (const Target& it : all_targets()) {
    if (it.platform == Platform::Cpu) continue;
    EXPECT_GT(rates_of(it).memory_bytes, 0) << it.arch;
  }
}

TEST(TypicalSizes, AreSmallForWindowsAndCanPassATest) {
  const Nest nest = plane(
      "for p in 0L .. k { for q in 0L .. k { c[i * s + j] = c[i * s + j] + a[(i + p) * s + j + q] "
      "} }");
  const TypicalSizes sizes(nest.to_block(), cost::Sizes(default_target()));
  EXPECT_LT(sizes.usual().value_of(k), 10);
  EXPECT_GT(sizes.usual().value_of(n), 1000);
  EXPECT_EQ(sizes.usual().value_of(s), sizes.usual().value_of(n));
  const Expr is_short = less(n, constant(index_type, 10));
  const cost::Sizes narrow = sizes.passing({is_short}, {}).value();
  EXPECT_LT(narrow.value_of(n), 10);
  EXPECT_GT(narrow.value_of(m), sizes.usual().value_of(m));
  EXPECT_FALSE(sizes.passing({is_short, less(constant(index_type, 10), n)}, {}));
}

TEST(Ranking, OverrulesThePlannersOrderOnlyWhereItIsSure) {
  const Nest rows = plane("c[i * n + j] = a[i * n + j]");
  Nest columns = rows;
  columns.move_innermost(0);
  const Candidate along = with_threads(rows, "along", 256);
  const Candidate across = with_threads(columns, "across", 256);
  EXPECT_EQ(winners({across, along}), "along;");
  EXPECT_EQ(winners({along, across}), "along;");
  EXPECT_EQ(winners({along, across}, {.plan = "across"}), "across;");
  EXPECT_EQ(winners({with_threads(rows, "twin", 512), along}), "twin;");
}

TEST(Ranking, JudgesAVariantAtSizesThatPassItsTest) {
  const Nest rows = plane("c[i * n + j] = a[i * n + j]");
  Nest columns = rows;
  columns.move_innermost(0);
  Candidate across = with_threads(columns, "across", 256);
  across.when = binary(BinaryOp::Equal, n, constant(index_type, 1));
  EXPECT_EQ(winners({across, with_threads(rows, "along", 256)}), "across;along;");
  across.when = less(constant(index_type, 100), n);
  EXPECT_EQ(winners({across, with_threads(rows, "along", 256)}), "along;");
}

}  // namespace
}  // namespace heddle

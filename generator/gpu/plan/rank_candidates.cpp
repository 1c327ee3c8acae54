#include "generator/gpu/plan/rank_candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "generator/gpu/plan/cost/predict.h"
#include "generator/gpu/plan/cost/typical_sizes.h"
#include "generator/target/thresholds/cost.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace cost;
using namespace ir;

class Ranking {
 public:
  Ranking(std::vector<Candidate> offered, const std::vector<Expr>& expected,
          const PassContext& context)
      : offered_(std::move(offered)),
        expected_(expected),
        wanted_(context.tuning.plan),
        typical_(offered_.back().nest.to_block(), Sizes(context.target)) {}

  std::vector<Candidate> run() const {
    const Sizes usual = typical_.passing(expected_, {}).value_or(typical_.usual());
    const Candidate* best = nullptr;
    for (const Candidate& it : offered_) {
      if (!it.when && (!best || displaces(it, *best, usual))) best = &it;
    }
    std::vector<Candidate> chosen;
    Candidate last = *best;
    for (const Candidate& it : offered_) {
      if (&it == best) continue;
      std::vector<Expr> tests = expected_;
      if (it.when) tests.push_back(it.when);
      const auto found = typical_.passing(tests, it.launcher);
      const Sizes& sizes = found ? *found : usual;
      const bool wins = &it < best ? !found || !displaces(*best, it, sizes)
                                   : found && displaces(it, *best, sizes);
      if (it.when && wins) {
        chosen.push_back(it);
        continue;
      }
      if (&it < best)
        last.remarks.push_back(
            fmt::format("the plan '{}' wins over '{}'", best->plan.name, it.plan.name));
      const Prediction loser = predicted(it, sizes);
      last.plan.rivals.push_back(
          {it.plan.name, loser.seconds() / predicted(*best, sizes).seconds(), loser.limit()});
    }
    chosen.push_back(std::move(last));
    return chosen;
  }

 private:
  static Prediction predicted(const Candidate& it, Sizes sizes) {
    sizes.define_all(it.launcher);
    return predict({.body = it.nest.to_block(),
                    .threads = it.threads,
                    .resident_blocks = it.resident_blocks,
                    .plan = std::make_shared<Plan>(it.plan)},
                   std::move(sizes));
  }

  bool displaces(const Candidate& later, const Candidate& earlier, const Sizes& sizes) const {
    if ((later.plan.name == wanted_) != (earlier.plan.name == wanted_))
      return later.plan.name == wanted_;
    return predicted(later, sizes).seconds() * thresholds::sure_gain <
           predicted(earlier, sizes).seconds();
  }

  const std::vector<Candidate> offered_;
  const std::vector<Expr>& expected_;
  const std::string& wanted_;
  const TypicalSizes typical_;
};

}  // namespace

std::vector<Candidate> ranked(std::vector<Candidate> offered, const std::vector<Expr>& expected,
                              const PassContext& context) {
  const auto decided = [](const Candidate& it) {
    return it.when ? evaluate(simplify(it.when)) : 1;
  };
  std::erase_if(offered, [&](const Candidate& it) { return decided(it) == 0; });
  for (Candidate& it : offered) {
    if (decided(it)) it.when = {};
  }
  return offered.size() == 1 ? offered : Ranking(std::move(offered), expected, context).run();
}

}  // namespace heddle

#include "generator/gpu/plan/rank_candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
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
        target_(context.target) {}

  std::vector<Candidate> run() const {
    const Candidate* best = nullptr;
    for (const Candidate& it : offered_) {
      if (!it.when && (!best || displaces(it, *best))) best = &it;
    }
    std::vector<Candidate> chosen;
    Candidate last = *best;
    for (const Candidate& it : offered_) {
      if (&it == best) continue;
      if (it.when && (&it < best ? !displaces(*best, it) : displaces(it, *best))) {
        chosen.push_back(it);
        continue;
      }
      const Sizes sizes = sizes_for(it, typical_).value_or(typical_.usual());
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

  std::optional<Sizes> sizes_for(const Candidate& it, const TypicalSizes& typical) const {
    if (!it.when) return typical.passing(expected_, {}).value_or(typical.usual());
    std::vector<Expr> tests = expected_;
    tests.push_back(it.when);
    return typical.passing(tests, it.launcher);
  }

  bool is_surely_faster(const Candidate& it, const Candidate& other,
                        const TypicalSizes& typical) const {
    const auto sizes = sizes_for(it.when ? it : other, typical);
    return sizes && predicted(it, *sizes).seconds() * thresholds::sure_gain <
                        predicted(other, *sizes).seconds();
  }

  // Where a window's side is not known, the later must win for small and for wide ones.
  bool displaces(const Candidate& later, const Candidate& earlier) const {
    // A planner has measured its own variants against one another.
    if (earlier.when && earlier.plan.name == later.plan.name) return false;
    if ((later.plan.name == wanted_) != (earlier.plan.name == wanted_))
      return later.plan.name == wanted_;
    return is_surely_faster(later, earlier, typical_) &&
           is_surely_faster(later, earlier, {code_, Sizes(target_), thresholds::wide_window});
  }

  const std::vector<Candidate> offered_;
  const std::vector<Expr>& expected_;
  const std::string& wanted_;
  const Target& target_;
  const Block code_ = offered_.back().nest.to_block();
  const TypicalSizes typical_{code_, Sizes(target_)};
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

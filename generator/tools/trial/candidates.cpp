#include "generator/tools/trial/candidates.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ThreadPool.h>

#include <algorithm>
#include <future>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "generator/analysis/lanes/address_model.h"
#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/compile/target_files.h"
#include "ir/plan.h"

namespace heddle {
namespace {

using namespace ir;
using Tunings = std::vector<Tuning>;

// A block of fewer than 64 threads leaves a multiprocessor idle, and over 512 too few registers.
Tunings dot_shapes() {
  constexpr int least_threads = 64;
  constexpr int most_threads = 512;
  Tunings shapes;
  for (const auto& [thread_rows, thread_columns] :
       {std::pair{8, 8}, {16, 8}, {8, 16}, {8, 4}, {4, 8}, {4, 4}}) {
    for (const int rows : {128, 64, 256, 32}) {
      for (const int columns : {128, 64, 256, 32}) {
        const int threads = rows / thread_rows * (columns / thread_columns);
        if (threads < least_threads || threads > most_threads || rows > 4 * columns ||
            columns > 4 * rows)
          continue;
        shapes.push_back({.tile_rows = rows,
                          .tile_columns = columns,
                          .thread_rows = thread_rows,
                          .thread_columns = thread_columns});
      }
    }
  }
  return shapes;
}

Tunings transpose_shapes() {
  Tunings shapes;
  for (const int rows : {32, 64, 128, 16}) {
    for (const int columns : {128, 64, 256, 32})
      shapes.push_back({.tile_rows = rows, .tile_columns = columns});
  }
  return shapes;
}

const Tunings pipelines = {{.tile_depth = 8}, {.tile_depth = 8, .stages = 4},  {.stages = 2},
                           {.stages = 4},     {.tile_depth = 32, .stages = 2}, {.tile_depth = 32}};
const Tunings vector_widths = {{.vector_bytes = 8}, {.vector_bytes = 4}};
const Tunings block_sizes = {
    {.threads = 256}, {.threads = 128}, {.threads = 512}, {.threads = 64}, {.threads = 1024}};

int worst_conflict(const Function& kernel, const Target& target) {
  const auto arrays = shared_arrays_in(kernel.body);
  int worst = 1;
  if (arrays.empty()) return worst;
  for (const LaneAccess& it : shared_accesses(kernel.body, kernel.threads, target)) {
    const auto conflict = conflict_of(it, arrays.at(it.array.name), target);
    if (conflict) worst = std::max(worst, conflict->degree);
  }
  return worst;
}

// Its threads lie along two loops, and a shared tile turns them.
bool transposes(const Plan& plan) {
  std::set<int> axes;
  for (const Digit& it : plan.layout.threads()) axes.insert(it.axis);
  return !plan.atom.update && axes.size() > 1 &&
         std::ranges::count(plan.streams, Route::Shared, &Stream::route) > 0;
}

struct Variant {
  std::string source;
  std::vector<Plan> plans;
  int conflict = 1;
};

class Search {
 public:
  Search(const Subject& subject, const Options& options)
      : piece_(subject.piece),
        options_(options),
        by_hand_(options.tuning.by_hand),
        usual_(variant_for({}).value()) {
    sources_.insert(usual_.source);
    found_.kept.push_back({by_hand_});
  }

  Candidates run(const Tuning& earlier) && {
    const Tuning previous = completed(earlier);
    if (std::optional<Variant> variant = variant_for(previous)) keep({previous}, *variant);
    const bool has_dot =
        llvm::any_of(usual_.plans, [](const Plan& it) { return !!it.atom.update; });
    std::vector<TuningCandidate> wanted;
    const auto want = [&](const Tunings& tunings, const Tuning& base, int parent) {
      for (const Tuning& it : tunings) wanted.push_back({completed(filled_from(it, base)), parent});
    };
    want(has_dot ? dot_shapes() : vector_widths, {}, -1);
    if (llvm::any_of(usual_.plans, transposes)) want(transpose_shapes(), {}, -1);
    sift(std::exchange(wanted, {}));
    for (size_t shape = 0; shape < found_.kept.size(); ++shape) {
      want(has_dot ? pipelines : block_sizes, found_.kept[shape].tuning, static_cast<int>(shape));
    }
    sift(wanted);
    return std::move(found_);
  }

 private:
  std::optional<Variant> variant_for(const Tuning& tuning) const {
    Diagnostics refusals;
    const auto compiled = compile_selected(*piece_.function, filled_from(piece_.tuning, tuning),
                                           options_, false, refusals);
    if (!compiled) return std::nullopt;
    Variant variant{emit_source({compiled->lowered}, options_)};
    for (const Function& kernel : compiled->lowered.kernels) {
      if (kernel.plan) variant.plans.push_back(*kernel.plan);
      variant.conflict = std::max(variant.conflict, worst_conflict(kernel, *options_.target));
    }
    return variant;
  }

  // With what the options fix. What the pragma fixes has no place in the file.
  Tuning completed(Tuning tuning) const {
    for (const Setting& setting : all_settings) {
      if (!setting.is_in(piece_.tuning)) continue;
      tuning.*setting.first = 0;
      if (setting.second != nullptr) tuning.*setting.second = 0;
    }
    return filled_from(by_hand_, tuning);
  }

  void sift(const std::vector<TuningCandidate>& wanted) {
    llvm::DefaultThreadPool cores;
    std::vector<std::shared_future<std::optional<Variant>>> variants;
    variants.reserve(wanted.size());
    for (const TuningCandidate& it : wanted)
      variants.push_back(cores.async([&] { return variant_for(it.tuning); }));
    for (const auto& [candidate, future] : llvm::zip(wanted, variants)) {
      const std::optional<Variant>& variant = future.get();
      if (!variant) {
        ++found_.impossible;
      } else if (variant->conflict > usual_.conflict) {
        ++found_.conflicting;
      } else {
        keep(candidate, *variant);
      }
    }
  }

  void keep(const TuningCandidate& candidate, const Variant& variant) {
    if (!sources_.insert(variant.source).second) return;
    found_.kept.push_back({candidate.tuning, candidate.parent, variant.source});
  }

  const Piece& piece_;
  const Options& options_;
  Tuning by_hand_;
  Variant usual_;
  std::set<std::string> sources_;
  Candidates found_;
};

}  // namespace

Candidates find_candidates(const Subject& subject, const Tuning& earlier, const Options& options) {
  Options quiet = options;
  quiet.dump_after.clear();
  return Search(subject, quiet).run(earlier);
}

}  // namespace heddle

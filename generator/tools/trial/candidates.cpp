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
#include "generator/tools/trial/neighbours.h"

namespace heddle {
namespace {

using namespace ir;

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

struct Variant {
  std::string source;
  Kernels kernels;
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
    kernels_.push_back(usual_.kernels);
  }

  Candidates run(const Tuning& earlier) && {
    const Tuning previous = completed(earlier);
    if (std::optional<Variant> variant = variant_for(previous)) keep({previous}, *variant);
    std::vector<TuningCandidate> wanted;
    const auto want = [&](const Tunings& tunings, size_t base, int parent) {
      for (const Tuning& it : tunings)
        wanted.push_back({completed(filled_from(it, found_.kept[base].tuning)), parent});
    };
    const size_t first_plan = kernels_.size();
    want(other_plans(usual_.kernels), 0, -1);
    sift(std::exchange(wanted, {}));
    want(other_shapes(usual_.kernels, *options_.target), 0, -1);
    for (size_t at = first_plan; at < kernels_.size(); ++at)
      want(other_shapes(kernels_[at], *options_.target), at, -1);
    sift(std::exchange(wanted, {}));
    for (size_t at = 0; at < kernels_.size(); ++at)
      want(other_details(kernels_[at], *options_.target), at, static_cast<int>(at));
    sift(wanted);
    return std::move(found_);
  }

 private:
  std::optional<Variant> variant_for(const Tuning& tuning) const {
    Diagnostics refusals;
    const auto compiled = compile_selected(*piece_.function, filled_from(piece_.tuning, tuning),
                                           options_, false, refusals);
    if (!compiled) return std::nullopt;
    Variant variant{emit_source({compiled->lowered}, options_), compiled->lowered.kernels};
    for (const Function& kernel : compiled->lowered.kernels) {
      variant.conflict = std::max(variant.conflict, worst_conflict(kernel, *options_.target));
    }
    return variant;
  }

  // With what the options fix. What the pragma fixes has no place in the file.
  Tuning completed(Tuning tuning) const {
    for (const Setting& setting : all_settings) {
      if (setting.is_in(piece_.tuning)) setting.copy({}, tuning);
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
    kernels_.push_back(variant.kernels);
  }

  const Piece& piece_;
  const Options& options_;
  Tuning by_hand_;
  Variant usual_;
  std::set<std::string> sources_;
  Candidates found_;
  std::vector<Kernels> kernels_;  // Of each that is kept.
};

}  // namespace

Candidates find_candidates(const Subject& subject, const Tuning& earlier, const Options& options) {
  Options quiet = options;
  quiet.dump_after.clear();
  return Search(subject, quiet).run(earlier);
}

}  // namespace heddle

#include "generator/parallelize/nests/fission.h"

#include "generator/analysis/data_flow.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Block slice_writing(const Stmt& loop, const VarSet& arrays) {
  return simplify(slice_for(
      {loop}, [&](const Stmt& store) { return arrays.contains(store.as<Store>()->array.name); }));
}

}  // namespace

std::vector<Block> independent_slices(const Stmt& loop) {
  const VarSet written = pointers_among(stored_arrays({loop}));

  std::vector<VarSet> groups;
  for (const auto& [name, array] : written) {
    VarSet group = used_vars(slice_writing(loop, {{name, array}}));
    std::erase_if(group, [&](const auto& entry) { return !written.contains(entry.first); });
    std::erase_if(groups, [&](const VarSet& other) {
      const bool joins = intersect(other, group);
      if (joins) group = united(group, other);
      return joins;
    });
    groups.push_back(std::move(group));
  }

  return mapped(groups, [&](const VarSet& group) { return slice_writing(loop, group); });
}

}  // namespace heddle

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
  VarSet written = stored_arrays({loop});
  std::erase_if(written, [](const auto& entry) { return !entry.second.type.is_pointer(); });

  std::vector<VarSet> groups;
  for (const auto& [name, array] : written) {
    VarSet group = used_vars(slice_writing(loop, {{name, array}}));
    std::erase_if(group, [&](const auto& entry) { return !written.contains(entry.first); });
    for (auto other = groups.begin(); other != groups.end();) {
      if (intersect(*other, group)) {
        group.merge(*other);
        other = groups.erase(other);
      } else {
        ++other;
      }
    }
    groups.push_back(std::move(group));
  }

  std::vector<Block> slices;
  slices.reserve(groups.size());
  for (const VarSet& group : groups) slices.push_back(slice_writing(loop, group));
  return slices;
}

}  // namespace heddle

#include "generator/footprint/overwrites.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "generator/footprint/reports.h"
#include "generator/footprint/sites.h"
#include "ir/intrinsics.h"

namespace heddle::footprint {
namespace {

using namespace ir;

struct Use {
  Polynomial subscript;
  Site site;
  size_t stores_before = 0;  // In the text.
};

// The subscripts at which every path through the statement stores. They use none of its variables.
std::vector<Expr> sure_stores(const Stmt& stmt, const Var& array) {
  if (const auto* it = stmt.as<Store>(); it && it->array == array) return it->subscripts;
  const auto* branch = stmt.as<IfThenElse>();
  if (!branch || exits_early({stmt})) return {};
  const auto in = [&](const Block& body) {
    std::vector<Expr> all;
    for (const Stmt& it : body) append(all, sure_stores(it, array));
    return all;
  };
  const std::vector<Expr> others = in(branch->else_body);
  std::vector<Expr> common = in(branch->then_body);
  std::erase_if(common, [&](const Expr& it) {
    return std::ranges::count(others, it) == 0 || uses_any(it, changed_vars({stmt}));
  });
  return common;
}

size_t shared_loops(const Site& one, const Site& other) {
  return std::ranges::mismatch(one.loops, other.loops, {}, &ForLoop::counter, &ForLoop::counter)
             .in1 -
         one.loops.begin();
}

// Of a load that follows the store in the text: whether no later iteration is the first to store
// its cell.
bool reads_nothing_old(const Use& load, const Use& store) {
  const size_t shared = shared_loops(load.site, store.site);
  const std::span<const ForLoop> loops = store.site.loops;
  const auto moves = [&](const ForLoop& it) { return store.subscript.uses(it.counter); };
  if (std::ranges::none_of(loops.first(shared), moves)) return true;
  // The cell must be one that this very iteration has stored.
  Polynomial stored = store.subscript;
  for (const ForLoop& own : loops.subspan(shared)) {
    const auto slope = store.subscript.slope(own.counter);
    const auto twin = std::find_if(load.site.loops.begin() + static_cast<ptrdiff_t>(shared),
                                   load.site.loops.end(), [&](const ForLoop& it) {
                                     return it.begin == own.begin && it.end == own.end &&
                                            load.subscript.slope(it.counter) == slope;
                                   });
    if (slope && twin != load.site.loops.end())
      stored = stored + *slope * (Polynomial(twin->counter) - Polynomial(own.counter));
  }
  return stored == load.subscript;
}

class Overwrites {
 public:
  Overwrites(Var array, const Foresight& foresight)
      : array_(std::move(array)), foresight_(foresight) {}

  void note(const Stmt& stmt, const Site& site) {
    for (const Expr& operand : operands_of(stmt)) {
      for (const Load& cell : exprs_in<Load>(operand)) {
        if (reads(cell)) loads_.push_back(use(cell.subscripts[0], site));
      }
    }
    // A branch's stores would come before its loads here.
    const auto is_own = [&](const Expr& it) { return it.as<Load>() && reads(*it.as<Load>()); };
    if (!site.is_sure || (stmt.as<IfThenElse>() && any_expr(Block{stmt}, is_own))) return;
    for (const Expr& it : sure_stores(stmt, array_)) stores_.push_back(use(it, site));
  }

  std::vector<DenseRange> ranges() const {
    std::vector<const Use*> fresh;
    for (const Use& store : stores_) {
      if (std::ranges::all_of(loads_, [&](const Use& load) {
            return load.stores_before > store.stores_before && reads_nothing_old(load, store);
          }))
        fresh.push_back(&store);
    }
    std::vector<DenseRange> ranges;
    for (const Use* store : fresh) {
      std::vector<Polynomial> beside;
      for (const Use* other : fresh) {
        if (other->site.is_beside(store->site)) beside.push_back(other->subscript);
      }
      const auto range = dense_range(store->subscript, beside, store->site);
      // A few cells are not worth the words.
      if (range && range->first != range->last && !store->site.loops.empty())
        append_once(ranges, *range);
    }
    return ranges;
  }

 private:
  bool reads(const Load& cell) const {
    return cell.array == array_ || (cell.array.type.is_pointer() &&
                                    foresight_.parameters_behind(cell.array).contains(array_.name));
  }

  Use use(const Expr& subscript, const Site& site) const {
    return {Polynomial(site.written_out(subscript)), site.without_values(), stores_.size()};
  }

  Var array_;
  const Foresight& foresight_;
  std::vector<Use> loads_, stores_;
};

}  // namespace

Block overwrites_of(const Function& normal, const Foresight& foresight, const Var& region) {
  const VarSet stored = stored_arrays(normal.body);
  const VarSet assigned = assigned_vars(normal.body);
  Block code;
  for (const Parameter& it : normal.parameters) {
    // Views of one array share their address, so the runtime cannot tell whose load is whose.
    if (!stored.contains(it.var.name) || assigned.contains(it.var.name) || !it.view_of.empty())
      continue;
    Overwrites found(it.var, foresight);
    visit_sites(normal.body, [&](const Stmt& stmt, const Site& site) { found.note(stmt, site); });
    for (const auto& [condition, first, last] : found.ranges()) {
      const Expr told = call(void_type, Intrinsic::Overwrite, {region, it.var, first, last});
      code.push_back(make(IfThenElse{condition, {make(Evaluate{told})}}));
    }
  }
  return code;
}

}  // namespace heddle::footprint

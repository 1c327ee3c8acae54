#include "generator/tools/explain/kernel_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/analysis/lanes/address_model.h"
#include "generator/tools/explain/sectors.h"
#include "generator/tools/explain/warp_accesses.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle::explain {
namespace {

using namespace ir;
using Extents = std::vector<int64_t>;
using SharedArrays = std::map<std::string, Extents>;

SharedArrays shared_arrays_in(const Block& body, int64_t& bytes) {
  SharedArrays arrays;
  visit_stmts(body, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Allocate>();
    if (!it || it->memory != Memory::Shared) return;
    int64_t size = it->array.type.element_bytes();
    Extents extents;
    for (const Expr& extent : it->extents) size *= extents.emplace_back(*evaluate(extent));
    arrays[it->array.name] = extents;
    bytes += size;
  });
  return arrays;
}

// The address model answers for all accesses to an array, so each is given an array of its own.
Block with_accesses_apart(const Block& body, SharedArrays& arrays) {
  const auto apart = [&](const Var& array) {
    const auto known = arrays.find(array.name);
    if (known == arrays.end()) return array;
    const Var own{fmt::format("{}.access.{}", array.name, arrays.size()), array.type};
    arrays.emplace(own.name, known->second);
    return own;
  };
  const Block loaded = rewrite_exprs(body, [&](const Expr& expr) {
    if (const auto* it = expr.as<Load>()) return load(apart(it->array), it->subscripts);
    const auto* it = expr.as<Address>();
    return it ? address(apart(it->array), it->subscripts) : expr;
  });
  return rewrite_stmts(loaded, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Store>();
    return {it ? make(Store{apart(it->array), it->subscripts, it->value}, stmt.location()) : stmt};
  });
}

// The model runs before copies are pipelined, and so knows neither routines nor a stage that moves
// on. It takes a variable that is never set for one that all threads share.
Kernel for_address_model(const Block& body, int threads, const std::set<std::string>& varying) {
  const VarSet assigned = assigned_vars(body);
  const auto is_dropped = [&](const auto* it) {
    return it && assigned.contains(it->var.name) && !varying.contains(it->var.name) &&
           !(it->value && contains_expr<Load>(it->value));
  };
  const auto rewrite = [&](const Stmt& stmt) -> Block {
    if (const auto* it = stmt.as<Routine>()) return it->body;
    return is_dropped(stmt.as<Declare>()) || is_dropped(stmt.as<Assign>()) ? Block{} : Block{stmt};
  };
  return {.body = rewrite_stmts(body, rewrite), .threads = threads};
}

// The offsets of a warp that has the degree in `use`, if a picture can show one.
std::vector<int64_t> worst_warp(const SharedAccess& access, const Extents& extents, int cell_bytes,
                                const BankUse& use, int threads, const Target& target) {
  const int64_t row = int64_t{target.shared_banks} * target.bank_bytes;
  std::vector<int64_t> best;
  for (const ThreadLayout& layout : access.layouts) {
    ThreadValues cells{{0}};
    for (size_t at = 0; at < extents.size(); ++at) {
      cells = combine(BinaryOp::Mul, cells, {{extents[at]}});
      cells = combine(BinaryOp::Add, cells, layout.subscripts[at]);
    }
    if (cells.is_opaque()) continue;
    const int64_t lift =
        (row - 1 - std::min<int64_t>(std::ranges::min(cells.known), 0)) / row * row;
    for (int first = 0; first < threads; first += target.warp_lanes) {
      std::vector<int64_t> offsets;
      for (int at = first; at < std::min(threads, first + target.warp_lanes); ++at)
        offsets.push_back(layout.is_active[at] != 0 ? (cells[at] + lift) * cell_bytes : idle_lane);
      const bool is_fuller = best.empty() || std::ranges::count(offsets, idle_lane) <
                                                 std::ranges::count(best, idle_lane);
      if (is_fuller &&
          conflict_degree(offsets, use.site.width, target, access.is_store) == use.degree)
        best = std::move(offsets);
    }
  }
  return best;
}

BankUse bank_use(const WarpAccess& place, const Kernel& kernel, const Extents& extents,
                 const Target& target) {
  BankUse use{place.site};
  const std::vector<SharedAccess> accesses = shared_accesses(kernel, place.array, target);
  if (accesses.size() != 1) return use;
  const int cell_bytes = place.array.type.element_bytes();
  use.degree = conflict_degree(accesses.front(), extents, cell_bytes, target);
  if (!use.degree) return use;
  use.offsets = worst_warp(accesses.front(), extents, cell_bytes, use, kernel.threads, target);
  use.phases = phases_of(static_cast<int>(use.offsets.size()), use.site.width,
                         accesses.front().is_store, target);
  return use;
}

}  // namespace

void describe_memory(const Function& kernel, const LineOf& line_of, const Target& target,
                     KernelReport& report) {
  const int threads = std::max(kernel.threads, 1);
  SharedArrays arrays = shared_arrays_in(kernel.body, report.shared_bytes);
  const Block body = with_accesses_apart(kernel.body, arrays);
  std::set<std::string> names;
  for (const auto& [name, extents] : arrays) names.insert(name);

  LaneModel model(threads, target.warp_lanes);
  WarpAccesses accesses = warp_accesses(body, names, model, target);
  const Kernel modelled = for_address_model(body, threads, accesses.varying);
  for (WarpAccess& access : accesses.all) {
    access.site.line = line_of(access.location);
    if (access.array.type.is_pointer()) {
      const auto lanes = static_cast<int>(std::ranges::count(access.is_active, true));
      report.global.push_back({access.site, lanes, sectors_of(access, model)});
    } else {
      report.shared.push_back(bank_use(access, modelled, arrays.at(access.array.name), target));
    }
  }
}

}  // namespace heddle::explain

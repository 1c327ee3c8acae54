#include "generator/analysis/address_model.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

std::optional<SharedAccess> evaluate_lanes(const std::vector<Expr>& subscripts, int cells,
                                           const Substitution& values, const Target& target) {
  SharedAccess access{.cells = cells};
  for (int lane = 0; lane < target.warp_lanes; ++lane) {
    const auto in_lane = [&](const Expr& expr) {
      const auto* query = expr.as<GridQuery>();
      const bool is_lane = query && *query == GridQuery{GridValue::ThreadIndex, 0};
      return is_lane ? constant(expr.type(), lane) : expr;
    };
    auto& numbers = access.lane_subscripts.emplace_back();
    for (const Expr& subscript : subscripts) {
      const auto number = evaluate(rewrite_exprs(substitute(subscript, values), in_lane));
      if (!number) return std::nullopt;
      numbers.push_back(*number);
    }
  }
  return access;
}

}  // namespace

int conflict_degree(std::span<const int64_t> lane_offsets, int bytes, const Target& target) {
  // Wide accesses are served in phases, of as many lanes as fill the banks once.
  const size_t phase = target.shared_banks * target.bank_bytes / std::max(bytes, target.bank_bytes);
  size_t degree = 1;
  for (size_t first = 0; first < lane_offsets.size(); first += phase) {
    std::map<int64_t, std::set<int64_t>> words_in_bank;  // Lanes that share a word share a turn.
    for (size_t lane = first; lane < std::min(first + phase, lane_offsets.size()); ++lane) {
      for (int byte = 0; byte < bytes; byte += target.bank_bytes) {
        const int64_t word = (lane_offsets[lane] + byte) / target.bank_bytes;
        std::set<int64_t>& words = words_in_bank[word % target.shared_banks];
        words.insert(word);
        degree = std::max(degree, words.size());
      }
    }
  }
  return static_cast<int>(degree);
}

std::vector<SharedAccess> shared_accesses(const Block& kernel, const Var& array,
                                          const Target& target) {
  std::vector<SharedAccess> accesses;
  Substitution values;
  const auto record = [&](const Var& in, const std::vector<Expr>& subscripts, int64_t cells) {
    if (in != array) return;
    if (auto access = evaluate_lanes(subscripts, static_cast<int>(cells), values, target)) {
      accesses.push_back(std::move(*access));
    }
  };
  const auto inspect = [&](const Expr& expr) {
    if (const auto* cell = expr.as<Load>()) record(cell->array, cell->subscripts, 1);
    // A helper that takes an address moves as many cells as its template argument says.
    const auto* helper = expr.as<Call>();
    if (!helper || helper->template_arguments.empty()) return;
    for (const Expr& argument : helper->arguments) {
      if (const auto* at = argument.as<Address>()) {
        record(at->array, at->subscripts, evaluate(helper->template_arguments.front()).value_or(1));
      }
    }
  };
  visit_stmts(kernel, [&](const Stmt& stmt) {
    for (const Expr& operand : operands_of(stmt)) visit_exprs(operand, inspect);
    if (const auto* store = stmt.as<Store>()) record(store->array, store->subscripts, 1);
    if (const auto* copy = stmt.as<AsyncCopy>()) {
      record(copy->to.as<Address>()->array, copy->to.as<Address>()->subscripts, 1);
    }
    if (const auto* loop = stmt.as<ForLoop>()) {
      values[loop->counter.name] = substitute(loop->begin, values);
    }
    if (const auto* declare = stmt.as<Declare>(); declare && declare->value) {
      values[declare->var.name] = substitute(declare->value, values);
    }
  });
  return accesses;
}

int conflict_degree(const SharedAccess& access, std::span<const int64_t> extents, int cell_bytes,
                    const Target& target) {
  std::vector<int64_t> offsets;
  for (const std::vector<int64_t>& subscripts : access.lane_subscripts) {
    int64_t cell = 0;
    for (size_t at = 0; at < extents.size(); ++at) cell = cell * extents[at] + subscripts[at];
    offsets.push_back(cell * cell_bytes);
  }
  return conflict_degree(offsets, access.cells * cell_bytes, target);
}

}  // namespace heddle

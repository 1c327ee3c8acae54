#include "generator/analysis/affine_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/isl_notation.h"
#include "generator/analysis/shape.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Writes out each integer that only counters and parameters decide, so that it ties no statements
// together.
Block with_values_inlined(const Block& block, const Domain& domain, const VarSet& assigned) {
  Block result;
  Substitution values;
  for (const Stmt& written : block) {
    const Stmt stmt = substitute(Block{written}, values).front();
    const auto* it = stmt.as<Declare>();
    if (it && it->value && it->var.type.is_integer() && !assigned.contains(it->var.name) &&
        domain.is_static(it->value)) {
      values[it->var.name] = it->value;
    } else if (const auto* loop = stmt.as<ForLoop>()) {
      result.push_back(map_bodies(stmt, [&](const Block& body) {
        return with_values_inlined(body, domain.inside(*loop), assigned);
      }));
    } else {
      result.push_back(stmt);
    }
  }
  return result;
}

bool moves_a_store(const ForLoop& loop) {
  return std::ranges::any_of(accesses_in(loop.body), [&](const Access& access) {
    return access.is_write && access.index.uses(loop.counter);
  });
}

class ModelBuilder {
 public:
  ModelBuilder(const Stmt& loop, Grain grain)
      : grain_(grain),
        region_(with_values_inlined({loop}, Domain({loop}), assigned_vars({loop}))),
        outside_(region_),
        accesses_(accesses_in(region_)) {}

  std::optional<AffineModel> build() && {
    find_coordinates();
    add_statements(region_, {});
    if (model_.statements.size() > thresholds::most_reordered_statements) return {};
    if (grain_ == Grain::Pivots && !has_pivot_) return {};
    for (const auto& [name, counters, times] : orders_) {
      std::vector<std::string> padded = times;
      padded.resize(2 * depth_ + 1, "0");
      model_.order += fmt::format("{}[{}] -> [{}]; ", name, counters, fmt::join(padded, ", "));
    }
    return std::move(model_);
  }

 private:
  // Where a statement stands.
  struct Place {
    Block loops;
    std::vector<Var> counters;
    std::vector<std::string> constraints, times;
  };

  struct Order {
    std::string name, counters;
    std::vector<std::string> times;
  };

  void find_coordinates() {
    coordinates_.resize(accesses_.size());
    for (const auto& [name, array] : stored_arrays(region_)) {
      const std::vector<Access> own = accesses_to(array, accesses_);
      if (own.empty()) continue;
      const std::optional<Shape> shape = shape_of(own);
      if (shape)
        model_.assumptions.insert(model_.assumptions.end(), shape->assumptions.begin(),
                                  shape->assumptions.end());
      arrays_.emplace(name, arrays_.size());
      for (size_t at = 0, number = 0; at < accesses_.size(); ++at) {
        if (accesses_[at].array != array) continue;
        coordinates_[at] = shape ? shape->coordinates[number++] : std::vector{accesses_[at].index};
      }
    }
  }

  std::optional<std::string> text_of(const Polynomial& value, const std::vector<Var>& counters) {
    return affine_text(value, counters, outside_, model_.parameters);
  }

  bool add_bound(const Expr& low, const Expr& high, int gap, Place& place) {
    const auto text = ordering_text(low, high, gap, place.counters, outside_, model_.parameters);
    if (text) place.constraints.push_back(*text);
    return text.has_value();
  }

  // The place inside `part`, if that is a loop which becomes a dimension.
  std::optional<Place> inside(const Block& part, Place place) {
    const auto* loop = part.size() == 1 ? part.front().as<ForLoop>() : nullptr;
    if (!loop || exits_early(loop->body) || contains_expr<Load>(loop->begin + loop->end)) return {};
    if (grain_ != Grain::Fine && !place.loops.empty() && !moves_a_store(*loop)) return {};
    place.loops.push_back(part.front());
    place.counters.push_back(loop->counter);
    if (!add_bound(loop->begin, loop->counter, 0, place)) return {};
    if (!add_bound(loop->counter, loop->end, 1, place)) return {};
    return place;
  }

  void add_statements(const Block& block, const Place& place) {
    Block pending;
    int number = 0;
    const auto at_next_time = [&](Place it) {
      it.times.push_back(std::to_string(number++));
      return it;
    };
    for (const Block& part : independent_parts(block)) {
      const std::optional<Place> inner = inside(part, place);
      if (!inner) {
        append(pending, part);
        continue;
      }
      if (!pending.empty()) add_statement(std::exchange(pending, {}), at_next_time(place));
      Place entered = at_next_time(*inner);
      entered.times.push_back(fmt::format("c{}", place.counters.size()));
      add_statements(part.front().as<ForLoop>()->body, entered);
    }
    if (!pending.empty()) add_statement(pending, at_next_time(place));
  }

  // The instance's cells, over all trips of the statement's own loops.
  std::string cells_of(size_t access, size_t dimensions) {
    const Domain& domain = accesses_[access].domain;
    std::vector<std::string> cell;
    std::string constraints = "0 = 0";
    for (const Polynomial& coordinate : coordinates_[access]) {
      cell.push_back(fmt::format("o{}", cell.size()));
      if (const auto text = text_of(coordinate, domain.counters()))
        constraints += fmt::format(" and {} = {}", cell.back(), *text);
    }
    for (const Polynomial& fact : domain.facts()) {
      if (const auto text = text_of(fact, domain.counters()))
        constraints += " and " + *text + " >= 0";
    }
    const std::string own = name_list('c', dimensions, domain.counters().size());
    return fmt::format(
        "A{}[{}] : {}", arrays_.at(accesses_[access].array.name), fmt::join(cell, ", "),
        own.empty() ? constraints : fmt::format("exists ({} : {})", own, constraints));
  }

  // Where a store's coordinate follows an inner counter and a load's does not, their difference.
  std::set<std::string> pivots_among(size_t first, size_t end, const Place& place) {
    std::set<std::string> pivots;
    const auto is_inner = [&](const Polynomial& it) {
      return std::any_of(place.counters.begin() + 1, place.counters.end(),
                         [&](const Var& counter) { return it.uses(counter); });
    };
    for (size_t store = first; store < end && !place.counters.empty(); ++store) {
      for (size_t load = first; load < end && accesses_[store].is_write; ++load) {
        if (accesses_[load].array != accesses_[store].array) continue;
        for (size_t at = 0; at < coordinates_[store].size(); ++at) {
          if (!is_inner(coordinates_[store][at]) || is_inner(coordinates_[load][at])) continue;
          const auto text =
              text_of(coordinates_[store][at] - coordinates_[load][at], place.counters);
          if (text && pivots.size() < thresholds::most_pivots) pivots.insert(*text);
        }
      }
    }
    return pivots;
  }

  // Statements are met in the order of the text, as the accesses are.
  void add_statement(const Block& body, const Place& place) {
    const size_t first = next_access_;
    next_access_ += accesses_in(body).size();
    std::vector<std::string> pieces = {fmt::to_string(fmt::join(place.constraints, " and "))};
    for (const std::string& pivot : grain_ == Grain::Pivots
                                        ? pivots_among(first, next_access_, place)
                                        : std::set<std::string>{}) {
      has_pivot_ = true;
      for (const std::string& piece : std::exchange(pieces, {})) {
        for (const char* side : {"<", "=", ">"})
          pieces.push_back(fmt::format("{} and {} {} 0", piece, pivot, side));
      }
    }
    const std::string counters = name_list('c', 0, place.counters.size());
    depth_ = std::max(depth_, place.counters.size());
    for (const std::string& piece : pieces) {
      const std::string name = fmt::format("S{}", model_.statements.size());
      const std::string instance = fmt::format("{}[{}]", name, counters);
      model_.statements.push_back(
          {place.loops, body, piece.empty() ? instance : instance + " : " + piece});
      orders_.push_back({name, counters, place.times});
      for (size_t at = first; at < next_access_; ++at) {
        if (coordinates_[at].empty()) continue;
        (accesses_[at].is_write ? model_.writes : model_.reads) +=
            fmt::format("{} -> {}; ", instance, cells_of(at, place.counters.size()));
      }
    }
  }

  const Grain grain_;
  const Block region_;
  const Domain outside_;
  const std::vector<Access> accesses_;
  std::vector<std::vector<Polynomial>>
      coordinates_;  // Of each access. None if no store shares its array.
  std::map<std::string, size_t> arrays_;
  std::vector<Order> orders_;
  size_t next_access_ = 0;
  size_t depth_ = 0;
  bool has_pivot_ = false;
  AffineModel model_;
};

}  // namespace

std::optional<AffineModel> model_of(const Stmt& loop, Grain grain) {
  const auto is_pointer = [](const auto& entry) { return entry.second.type.is_pointer(); };
  if (std::ranges::any_of(declared_vars({loop}), is_pointer)) return {};
  if (contains_stmt<Evaluate, Reduce>({loop})) return {};
  return ModelBuilder(loop, grain).build();
}

}  // namespace heddle

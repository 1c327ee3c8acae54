#include "generator/schedule/launch_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "generator/analysis/bounds.h"
#include "generator/schedule/same_pointers.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool depends_on_data(const Expr& expr, const VarSet& loaded) {
  return contains_expr<Load>(expr) || uses_any(expr, loaded);
}

// Variables whose values come from memory, directly or not.
VarSet loaded_vars(const Block& region) {
  VarSet loaded;
  for (int64_t before = -1; before != std::ssize(loaded);) {
    before = std::ssize(loaded);
    visit_stmts(region, [&](const Stmt& stmt) {
      const auto from_data = [&](const Expr& it) { return depends_on_data(it, loaded); };
      if (std::ranges::none_of(operands_of(stmt), from_data)) return;
      if (const auto* it = stmt.as<Declare>()) loaded.emplace(it->var.name, it->var);
      if (const auto* it = stmt.as<ForLoop>()) loaded.emplace(it->counter.name, it->counter);
      loaded.merge(assigned_vars({stmt}));
    });
  }
  return loaded;
}

// The cells from the first to the last that any access may touch.
Expr span_of(const std::vector<Access>& accesses) {
  std::vector<PlacedValue> indices;
  indices.reserve(accesses.size());
  for (const Access& access : accesses) indices.push_back({access.index, access.domain});
  const auto first = bound(indices, Side::Lower);
  const auto last = bound(indices, Side::Upper);
  if (!first || !last) return {};
  return call(record_named("heddle::Span"), "heddle::span",
              {accesses.front().array, simplify(without_traps(first->to_expr())),
               simplify(without_traps((*last + 1).to_expr()))});
}

class GuardBuilder {
 public:
  GuardBuilder(const Block& region, const ParallelNests& schedule,
               const std::vector<Parameter>& parameters, Names& names)
      : region_(region), schedule_(schedule), parameters_(parameters), names_(names) {}

  LaunchGuard build() && {
    for (const ParallelProof& proof : schedule_.proofs) {
      for (const Expr& assumption : proof.assumptions) require(assumption);
    }
    std::vector<Var> arrays;
    for (const Access& access : accesses_) {
      if (std::ranges::find(arrays, access.array) == arrays.end()) arrays.push_back(access.array);
    }
    for (auto second = arrays.begin(); second != arrays.end(); ++second) {
      for (auto first = arrays.begin(); first != second; ++first) keep_apart(*first, *second);
    }
    return std::move(guard_);
  }

 private:
  void require(const Expr& condition) {
    if (std::ranges::find(guard_.conditions, condition) != guard_.conditions.end()) return;
    guard_.conditions.push_back(condition);
  }

  // A pointer variable may hold any parameter's value, so `restrict` says nothing about it.
  bool are_promised_apart(const Var& a, const Var& b) const {
    const auto first = std::ranges::find(parameters_, a, &Parameter::var);
    const auto second = std::ranges::find(parameters_, b, &Parameter::var);
    return first != parameters_.end() && second != parameters_.end() &&
           (first->is_restrict || second->is_restrict);
  }

  void keep_apart(Var input, Var output) {
    if (!written_.contains(output.name)) std::swap(input, output);
    if (!written_.contains(output.name) || are_promised_apart(input, output)) return;
    const Expr input_span = span_variable(input);
    const Expr output_span = span_variable(output);
    if (!input_span || !output_span) return;
    const Expr apart = call(bool_type, "heddle::apart", {input_span, output_span});
    const auto in_place =
        written_.contains(input.name) ? std::nullopt : in_place_condition(schedule_, input, output);
    require(in_place ? binary(BinaryOp::Or, apart, *in_place) : apart);
  }

  Expr span_variable(const Var& array) {
    const auto [known, is_new] = spans_.try_emplace(array.name);
    if (!is_new) return known->second;
    const std::vector<Access> accesses = accesses_to(array, accesses_);
    if (const Expr span = span_of(accesses)) {
      const Var variable = names_.derived(array, "span", span.type());
      guard_.setup.push_back(make(Declare{variable, span}));
      known->second = variable;
    } else {
      explain_unknown_span(accesses);
    }
    return known->second;
  }

  void explain_unknown_span(const std::vector<Access>& accesses) {
    const VarSet loaded = loaded_vars(region_);
    const Access* by_data = nullptr;
    for (const Access& access : accesses) {
      if (span_of({access})) continue;
      if (depends_on_data(access.subscript, loaded)) {
        if (!by_data) by_data = &access;
        continue;
      }
      const std::string name = stem_of(access.array.name);
      guard_.obstacles = {
          {access.location, fmt::format("the range of this subscript of '{}' is unknown, so the "
                                        "launcher cannot test whether arrays overlap",
                                        name)},
          {{}, fmt::format("if '{}' overlaps no other array, declare it 'restrict'", name)}};
      return;
    }
    if (by_data) guard_.trusted.push_back(*by_data);
  }

  const Block& region_;
  const ParallelNests& schedule_;
  const std::vector<Parameter>& parameters_;
  Names& names_;
  const std::vector<Access> accesses_ = accesses_in(region_);
  const VarSet written_ = stored_arrays(region_);
  std::map<std::string, Expr> spans_;
  LaunchGuard guard_;
};

}  // namespace

LaunchGuard guard_for(const Block& region, const ParallelNests& schedule,
                      const std::vector<Parameter>& parameters, Names& names) {
  return GuardBuilder(region, schedule, parameters, names).build();
}

}  // namespace heddle

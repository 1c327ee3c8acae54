#include "generator/gpu/plan/cost/typical_sizes.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <utility>

#include "generator/analysis/accesses.h"
#include "ir/rewrite.h"

namespace heddle::cost {
namespace {

using namespace ir;

constexpr int64_t probe_size = 300;

enum class Counted : uint8_t { SharedLoops, KernelLoops };

// Of the block's deepest nest, at the middle trip of each loop.
double iterations_in(const Block& block, Sizes& sizes, Counted counted) {
  double most = 1;
  for (const Stmt& stmt : block) {
    if (const auto* it = stmt.as<Declare>(); it && it->value)
      sizes.set(it->var, sizes.sample(it->value));
    double trips = 1;
    if (const auto* loop = stmt.as<ForLoop>()) {
      const auto begin = sizes.value_of(loop->begin);
      const auto end = sizes.value_of(loop->end);
      const double all = begin && end ? std::max(*end - *begin, 0.0) : thresholds::guessed_trips;
      sizes.set(loop->counter, {std::floor(begin.value_or(0) + all / 2)});
      if (loop->binding >= Binding::Parallel ||
          (counted == Counted::KernelLoops && !contains_stmt<Kernel>(loop->body)))
        trips = all;
    }
    if (stmt.as<Kernel>() && stmt.as<Kernel>()->is_last_resort) continue;
    for (const Block* body : bodies_of(stmt))
      most = std::max(most, trips * iterations_in(*body, sizes, counted));
  }
  return most;
}

// The factor by which the iterations grow when the variable does.
double growth(const Var& var, Sizes sizes, const Block& code, Counted counted) {
  Sizes grown = sizes;
  grown.set_to(var, probe_size);
  return iterations_in(code, grown, counted) / iterations_in(code, sizes, counted);
}

VarSet multipliers_in(const Block& code) {
  VarSet found;
  visit_exprs(code, [&](const Expr& expr) {
    const auto* product = expr.as<Binary>();
    if (!product || product->op != BinaryOp::Mul) return;
    for (const Expr& factor : {product->left, product->right}) {
      if (const Var* var = as_variable(factor)) found.emplace(var->name, *var);
    }
  });
  return found;
}

bool pass(std::span<const Expr> tests, const Sizes& sizes) {
  return std::ranges::none_of(tests, [&](const Expr& it) { return sizes.value_of(it) == 0; });
}

// The middle one of the values of `var` under which the tests pass.
std::optional<int64_t> passing_value(const Var& var, std::span<const Expr> tests, Sizes sizes) {
  std::vector<int64_t> values(thresholds::trial_sizes.begin(), thresholds::trial_sizes.end());
  visit_exprs(tests.back(), [&](const Expr& it) {
    if (it.as<IntConst>()) values.push_back(it.as<IntConst>()->value);
  });
  std::erase_if(values, [&](int64_t value) {
    sizes.set_to(var, value);
    return !pass(tests, sizes);
  });
  std::ranges::sort(values);
  return values.empty() ? std::nullopt : std::optional(values[values.size() / 2]);
}

}  // namespace

TypicalSizes::TypicalSizes(Block code, Sizes given, int64_t small)
    : code_(std::move(code)), usual_(std::move(given)) {
  for (const auto& [name, var] : free_vars(code_)) {
    if (!var.type.is_integer() || usual_.value_of(var)) continue;
    open_.emplace(name, var);
    usual_.set_to(var, thresholds::typical_window);
  }
  for (const auto& [name, var] : open_) {
    // A window's side lengthens two or more of a thread's loops.
    const double inside = growth(var, usual_, code_, Counted::KernelLoops);
    if (growth(var, usual_, code_, Counted::SharedLoops) > 1 || (inside > 1 && inside < probe_size))
      large_.emplace(name, var);
  }
  const Sizes lengths = scaled(usual_, large_);
  for (const auto& [name, var] : multipliers_in(code_)) {
    if (open_.contains(name) && growth(var, lengths, code_, Counted::KernelLoops) == 1)
      large_.emplace(name, var);
  }
  for (const auto& [name, var] : open_) usual_.set_to(var, small);
  usual_ = scaled(usual_, large_);
}

Sizes TypicalSizes::scaled(Sizes sizes, const VarSet& large) const {
  const auto is_too_few = [&](int bits) {
    for (const auto& [name, var] : large) sizes.set_to(var, int64_t{1} << bits);
    Sizes trial = sizes;
    return iterations_in(code_, trial, Counted::KernelLoops) < thresholds::typical_iterations;
  };
  const int most_bits = std::ilogb(thresholds::typical_iterations);
  const auto bits = std::views::iota(1, most_bits);
  is_too_few(1 + static_cast<int>(std::ranges::partition_point(bits, is_too_few) - bits.begin()));
  return sizes;
}

std::optional<Sizes> TypicalSizes::passing(const std::vector<Expr>& tests,
                                           const Block& launcher) const {
  std::vector<Expr> all;
  for (const Expr& it : tests) add_conjuncts(it, all);
  Sizes sizes = usual_;
  sizes.define_all(launcher);
  VarSet large = large_;
  for (size_t count = 1; count <= all.size(); ++count) {
    const auto so_far = std::span(all).first(count);
    if (pass(so_far, sizes)) continue;
    for (const auto& [name, var] : sizes.roots_of(so_far.back())) {
      if (!open_.contains(name)) continue;
      const auto value = passing_value(var, so_far, sizes);
      if (!value) continue;
      sizes.set_to(var, *value);
      large.erase(name);
      if (Sizes full = scaled(sizes, large); pass(so_far, full)) sizes = std::move(full);
      break;
    }
    if (!pass(so_far, sizes)) return {};
  }
  return sizes;
}

}  // namespace heddle::cost

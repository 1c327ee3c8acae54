#include "generator/tools/explain/launches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/tools/compile/plain_text.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle::explain {
namespace {

using namespace ir;

// A target that limits its grids takes a large one in slices, which changes nothing else.
bool walks_slices(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  const auto* launch = loop && loop->body.size() == 1 ? loop->body.front().as<Launch>() : nullptr;
  return launch && as_call(launch->grid, Intrinsic::SliceOf);
}

struct Condition : Claim {
  std::string repetition;  // In place of a test, for a loop of the launcher.
};

// The way from the launcher's start to a statement.
struct Path {
  std::vector<Condition> guard, when;
};

// Whether `stronger` implies `weaker`, as m >= 64 does m > 0.
bool implies(const Claim& stronger, const Claim& weaker) {
  const auto* a = stronger.test.as<Binary>();
  const auto* b = weaker.test.as<Binary>();
  if (!a || !b || a->left != b->left || !a->left.type().is_signed()) return false;
  // The values that pass are those with direction * value > bound.
  const auto as_bound = [](const Binary& it, bool holds) -> std::optional<std::pair<int, int64_t>> {
    const auto value = constant_value(it.right);
    if (!value || wrap_to(int_type, *value) != *value) return {};
    switch (holds || !is_comparison(it.op) ? it.op : opposite(it.op)) {
      case BinaryOp::Greater: return {{1, *value}};
      case BinaryOp::GreaterEqual: return {{1, *value - 1}};
      case BinaryOp::Less: return {{-1, -*value}};
      case BinaryOp::LessEqual: return {{-1, -*value - 1}};
      default: return {};
    }
  };
  const auto first = as_bound(*a, stronger.holds);
  const auto second = as_bound(*b, weaker.holds);
  return first && second && first->first == second->first && first->second >= second->second;
}

class LaunchFinder {
 public:
  LaunchFinder(const Function& launcher, const Function& as_written)
      : assigned_(assigned_vars(launcher.body)), users_(declared_vars(as_written.body)) {}

  void walk(const Block& block, Path path) {
    for (const Stmt& stmt : block) {
      if (const auto* declare = stmt.as<Declare>()) {
        if (declare->value && !users_.contains(declare->var.name) &&
            !assigned_.contains(declare->var.name))
          own_[declare->var.name] = declare->value;
      } else if (const auto* launch = stmt.as<Launch>()) {
        add(launch->kernel, describe(*launch, path));
      } else if (const auto* branch = stmt.as<IfThenElse>()) {
        walk_branch(stmt, path);
        const bool leaves = !branch->then_body.empty() && branch->then_body.back().as<Exit>();
        if (leaves) require({branch->condition, false}, path.when);
      } else {
        Path inside = path;
        if ((stmt.as<ForLoop>() || stmt.as<While>()) && !walks_slices(stmt))
          inside.when.push_back({{}, repetition(stmt)});
        for (const Block* body : bodies_of(stmt)) walk(*body, inside);
      }
    }
  }

  std::map<std::string, LaunchReport> found;

 private:
  // A kernel that is launched in several places has the conditions of either.
  void add(const std::string& kernel, const LaunchReport& launch) {
    const auto [entry, is_new] = found.try_emplace(kernel, launch);
    if (is_new) return;
    add_alternative(entry->second.guard, launch.guard);
    add_alternative(entry->second.when, launch.when);
  }

  static void add_alternative(std::vector<std::string>& all,
                              const std::vector<std::string>& other) {
    const auto [own_rest, other_rest] = std::ranges::mismatch(all, other);
    const std::string own = fmt::to_string(fmt::join(own_rest, all.end(), " and "));
    const std::string others = fmt::to_string(fmt::join(other_rest, other.end(), " and "));
    all.erase(own_rest, all.end());
    if (!own.empty() && !others.empty()) all.push_back(fmt::format("({}) or ({})", own, others));
  }

  void walk_branch(const Stmt& stmt, const Path& path) {
    const IfThenElse& branch = *stmt.as<IfThenElse>();
    const bool is_guard = branch.role == BranchRole::Guard;
    for (const bool holds : {true, false}) {
      Path inside = path;
      require({branch.condition, holds}, is_guard ? inside.guard : inside.when);
      walk(holds ? branch.then_body : branch.else_body, inside);
    }
  }

  static std::string repetition(const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop) return fmt::format("in each trip of the loop at line {}", stmt.location().line);
    return fmt::format("for each {} in [{}, {}){}", stem_of(loop->counter.name),
                       plain_text(loop->begin), plain_text(loop->end),
                       loop->step ? ", in steps of " + plain_text(loop->step) : "");
  }

  Expr resolved(const Expr& expr) const {
    const auto value = expr.as<Var>() ? own_.find(expr.as<Var>()->name) : own_.end();
    return value == own_.end() ? expr : value->second;
  }

  void require(const Claim& condition, std::vector<Condition>& list) const {
    for (const Claim& it : parts_of(condition, true)) {
      if (!uses_any(it.test, assigned_) && !contains_expr<Address>(it.test))
        std::erase_if(list, [&](const Condition& earlier) { return implies(it, earlier); });
      list.push_back({it});
    }
  }

  std::vector<std::string> in_words(const std::vector<Condition>& conditions,
                                    std::vector<Expr>& named) const {
    std::vector<std::string> texts;
    for (const Condition& it : conditions) {
      const std::string text = it.test ? heddle::in_words(it, own_) : it.repetition;
      if (!llvm::is_contained(texts, text)) texts.push_back(text);
      if (it.test) named.push_back(it.test);
    }
    return texts;
  }

  // The extents of the grid, in blocks.
  static std::vector<Expr> extents_of(const Expr& grid) {
    if (const Call* it = as_call(grid, Intrinsic::GridOf)) return it->arguments;
    const Call* it = as_call(grid, Intrinsic::GridFor);
    if (!it) return {grid};
    const Expr& block = it->arguments.front();
    std::vector<Expr> extents(it->arguments.begin() + 1, it->arguments.end());
    for (size_t axis = 0; axis < std::min<size_t>(extents.size(), 2); ++axis) {
      const Expr side = block.as<Var>() ? field(int_type, block, axis == 0 ? "x" : "y") : block;
      extents[axis] = call(index_type, Intrinsic::TilesIn, {extents[axis], side});
    }
    return extents;
  }

  static std::string workgroups(const Call& shares) {
    std::vector<std::string> axes;
    for (const Expr& argument : shares.arguments) {
      const Call* axis = as_call(argument, Intrinsic::Axis);
      if (!axis) continue;
      axes.push_back(
          fmt::format("[{}, {})", plain_text(axis->arguments[0]), plain_text(axis->arguments[1])));
      if (evaluate(axis->arguments[2]) != 1)
        axes.back() += " in multiples of " + plain_text(axis->arguments[2]);
    }
    return fmt::format("workgroups that share {}", fmt::join(axes, ", and "));
  }

  static std::string definition(const Expr& value) {
    if (const Call* it = as_call(value, Intrinsic::BlockFor)) {
      return fmt::format("{} threads, in rows just wide enough for {}",
                         plain_text(it->arguments[0]), plain_text(it->arguments[1]));
    }
    if (const Call* it = as_call(value, Intrinsic::TeamFor)) {
      return fmt::format("a row of up to {} threads, about {}; short rows share a block",
                         plain_text(it->arguments[2]),
                         plain_text(binary(BinaryOp::Div, it->arguments[0], it->arguments[1])));
    }
    return plain_text(value);
  }

  void define_names_in(const Expr& expr, LaunchReport& report, VarSet& defined) const {
    for (const auto& [name, var] : used_vars(expr)) {
      const auto value = own_.find(name);
      if (value == own_.end() || as_call(value->second, Intrinsic::Span) ||
          as_call(value->second, Intrinsic::SpanOfRows))
        continue;
      if (!defined.emplace(name, var).second) continue;
      define_names_in(value->second, report, defined);
      report.definitions.emplace_back(stem_of(name), definition(value->second));
    }
  }

  LaunchReport describe(const Launch& launch, const Path& path) const {
    std::vector<Expr> named;
    LaunchReport report{in_words(path.guard, named), in_words(path.when, named)};
    if (const Call* shares = as_call(resolved(launch.grid), Intrinsic::ShareOut)) {
      report.grid = workgroups(*shares);
    } else if (launch.grid) {
      const Call* slice = as_call(launch.grid, Intrinsic::SliceOf);
      for (const Expr& extent : extents_of(resolved(slice ? slice->arguments[0] : launch.grid))) {
        report.grid += (report.grid.empty() ? "" : " by ") + plain_text(extent);
        named.push_back(extent);
      }
    }
    if (launch.block) {
      report.block = plain_text(launch.block);
      report.is_shaped_at_run_time = !evaluate(launch.block);
      named.push_back(launch.block);
    }
    VarSet defined;
    for (const Expr& it : named) define_names_in(it, report, defined);
    return report;
  }

  VarSet assigned_, users_;
  std::map<std::string, Expr> own_;  // The values that the passes named.
};

}  // namespace

std::map<std::string, LaunchReport> launches_of(const Function& launcher,
                                                const Function& as_written) {
  LaunchFinder finder(launcher, as_written);
  const auto as_number = [](const Expr& it) {
    return it.as<IntConst>() ? constant(it.type(), it.as<IntConst>()->value) : it;
  };
  finder.walk(rewrite_exprs(launcher.body, as_number), {});
  return std::move(finder.found);
}

}  // namespace heddle::explain

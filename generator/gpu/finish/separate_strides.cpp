#include "generator/gpu/finish/separate_strides.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/integers/polynomial.h"
#include "generator/target/thresholds/placement.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The terms of a value that change in a loop. Nothing if it takes no even steps, as a gather.
using Motion = std::optional<Polynomial>;

// One loop, with the short loops inside it.
class Walk {
 public:
  explicit Walk(const Stmt& loop) : stepping_(assigned_vars({loop})) {
    if (const auto* routine = loop.as<Routine>()) {
      for (const Var& parameter : routine->parameters) add_counter(parameter);
    }
  }

  void add_counter(const Var& counter) { stepping_.emplace(counter.name, counter); }

  void add_short_counter(const Var& counter) { short_[counter.name] = constant(counter.type, 0); }

  bool stays_put(const Expr& subscript) const {
    const Motion motion = motion_of(subscript);
    return motion && !uses_any(substitute(motion->to_expr(), short_), stepping_);
  }

  void learn_from(const Declare& it) {
    if (!it.value || stepping_.contains(it.var.name)) return;
    const Motion motion = motion_of(it.value);
    if (!motion) {
      uneven_.emplace(it.var.name, it.var);
    } else if (*motion != Polynomial()) {
      formulas_[it.var.name] = cast(it.var.type, motion->to_expr());
    }
  }

  // How many other ways through the array came before this one.
  size_t rank_of(const Var& array, const Expr& subscript) {
    std::vector<Motion>& seen = motions_[array.name];
    const Motion motion = motion_of(subscript);
    const auto rank = static_cast<size_t>(std::ranges::find(seen, motion) - seen.begin());
    if (rank == seen.size() && rank + 1 < thresholds::most_stride_names) seen.push_back(motion);
    return rank;
  }

 private:
  Motion motion_of(const Expr& value) const {
    const Expr whole = substitute(value, formulas_);
    if (uses_any(whole, uneven_)) return {};
    const auto moves = [&](const Expr& it) { return uses_any(it, stepping_); };
    if (!whole.type().is_integer()) return moves(whole) ? Motion() : Polynomial();
    Polynomial motion;
    for (const Polynomial sum(whole); const Polynomial::Term& term : sum.terms()) {
      const auto moving = std::ranges::find_if(term.factors, moves);
      if (moving == term.factors.end()) continue;
      if (!as_variable(*moving) || std::any_of(moving + 1, term.factors.end(), moves)) return {};
      motion = motion + Polynomial(term);
    }
    return motion;
  }

  VarSet stepping_, uneven_;
  Substitution formulas_, short_;
  std::map<std::string, std::vector<Motion>> motions_;
};

bool repeats(const Stmt& stmt) {
  return stmt.as<ForLoop>() || stmt.as<While>() || stmt.as<Routine>();
}

const Address* origin_of_pointer(const Stmt& stmt) {
  const auto* it = stmt.as<Declare>();
  return it && it->value ? it->value.as<Address>() : nullptr;
}

// A helper that gives a record, such as a row's parts, looks at addresses and not at cells.
bool only_measures(const Stmt& stmt) {
  const auto* it = stmt.as<Declare>();
  return it && it->var.type.form == Form::Record && !contains_expr<Load>(Block{stmt});
}

// The kernel's own pointers that share a loop with another way into their array.
VarSet crowded_pointers(const Block& body) {
  std::map<std::string, VarSet> ways;
  visit_stmts(body, [&](const Stmt& stmt) {
    const Address* origin = origin_of_pointer(stmt);
    if (!origin) return;
    for (const Var& way : {origin->array, stmt.as<Declare>()->var})
      ways[origin->array.name].emplace(way.name, way);
  });
  VarSet crowded;
  visit_stmts(body, [&](const Stmt& loop) {
    if (ways.empty() || !repeats(loop)) return;
    const VarSet used = free_vars({loop});
    for (auto [array, here] : ways) {
      std::erase_if(here, [&](const auto& way) { return !used.contains(way.first); });
      if (here.size() > 1) crowded.merge(here);
    }
  });
  return crowded;
}

class Separator {
 public:
  Separator(Function& kernel, Function& host)
      : kernel_(kernel), host_(host), names_(kernel), crowded_(crowded_pointers(kernel.body)) {}

  // For each parameter that the kernel gains, the place of the one that it repeats.
  std::vector<size_t> run() && {
    kernel_.body = separate(kernel_.body, nullptr);
    return std::move(repeated_);
  }

 private:
  Block separate(const Block& block, Walk* walk) {
    Block result;
    for (const Stmt& stmt : block) result.push_back(separate(stmt, walk));
    return result;
  }

  Stmt separate(const Stmt& original, Walk* walk) {
    const auto* loop = original.as<ForLoop>();
    const auto trips = loop ? evaluate(loop->end - loop->begin) : std::nullopt;
    const bool is_written_out = trips && loop->binding == Binding::Unrolled;
    const bool joins =
        is_written_out || (walk && trips && *trips <= thresholds::most_trips_nvcc_unrolls);
    std::optional<Walk> own;
    Walk* inner = repeats(original) && !joins ? &own.emplace(original) : walk;
    if (loop && !is_written_out) inner->add_counter(loop->counter);
    if (joins && inner) inner->add_short_counter(loop->counter);

    const Stmt stmt = with_own_names(original, original.as<While>() ? inner : walk);
    if (walk && original.as<Declare>()) walk->learn_from(*original.as<Declare>());
    return map_bodies(stmt, [&](const Block& body) { return separate(body, inner); });
  }

  Stmt with_own_names(const Stmt& stmt, Walk* walk) {
    if (only_measures(stmt)) return stmt;
    StmtNode node = map_operands(stmt, [&](const Expr& it) { return in_expr(it, walk); }).node();
    if (auto* it = std::get_if<Store>(&node.kind))
      it->array = name_for(it->array, stmt.as<Store>()->subscripts, walk);
    const Address* origin = origin_of_pointer(stmt);
    if (origin && crowded_.contains(stmt.as<Declare>()->var.name)) {
      Expr& value = std::get<Declare>(node.kind).value;
      value = address(another_name(origin->array), value.as<Address>()->subscripts);
    }
    return Stmt(std::move(node));
  }

  Expr in_expr(const Expr& original, Walk* walk) {
    Expr expr = map_operands(original, [&](const Expr& it) { return in_expr(it, walk); });
    if (const auto* it = original.as<Load>()) {
      return load(name_for(it->array, it->subscripts, walk), expr.as<Load>()->subscripts,
                  it->location);
    }
    if (const auto* it = original.as<Address>())
      return address(name_for(it->array, it->subscripts, walk), expr.as<Address>()->subscripts);
    return expr;
  }

  Var name_for(const Var& array, const std::vector<Expr>& subscripts, Walk* walk) {
    if (!walk || !array.type.is_pointer()) return array;
    // Once short loops are written out, such a cell is a number.
    if (table_of(host_, array) && walk->stays_put(subscripts.front())) return array;
    const size_t rank = walk->rank_of(array, subscripts.front());
    if (rank == 0) return array;
    std::vector<Var>& others = other_names_[array.name];
    if (others.size() < rank) others.push_back(another_name(array));
    return others[rank - 1];
  }

  // A table is copied. Any other pointer that is no parameter keeps its name.
  Var another_name(const Var& array) {
    if (const ConstantTable* table = table_of(host_, array)) {
      const Var twin{array.name + ".copy." + std::to_string(other_names_[array.name].size()),
                     array.type};
      if (!table_of(host_, twin)) host_.tables.push_back({twin, table->values});
      return twin;
    }
    std::vector<Parameter>& parameters = kernel_.parameters;
    const auto first = std::ranges::find(parameters, array, &Parameter::var);
    if (first == parameters.end()) return array;
    first->is_restrict &= array.type.read_only;
    Parameter twin = *first;
    twin.var = names_.fresh(array.name, array.type);
    repeated_.push_back(static_cast<size_t>(first - parameters.begin()));
    return parameters.emplace_back(std::move(twin)).var;
  }

  Function& kernel_;
  Function& host_;
  Names names_;
  const VarSet crowded_;
  std::map<std::string, std::vector<Var>> other_names_;
  std::vector<size_t> repeated_;
};

}  // namespace

Program separate_strides(Program program, const PassContext& /*context*/) {
  std::map<std::string, std::vector<size_t>> repeated;
  for (Function& kernel : program.kernels) {
    if (repeated.emplace(kernel.name, Separator(kernel, program.host).run()).first->second.empty())
      continue;
    kernel.summary += kernel.summary.empty() ? "" : " ";
    kernel.summary += "An array has a name for each stride, since nvcc can mix them up.";
  }
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Launch>()) return {stmt};
    Launch launch = *stmt.as<Launch>();
    for (const size_t at : repeated[launch.kernel])
      launch.arguments.push_back(launch.arguments[at]);
    return {make(std::move(launch), stmt.location())};
  });
  return program;
}

}  // namespace heddle

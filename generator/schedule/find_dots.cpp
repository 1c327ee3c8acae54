#include "generator/schedule/find_dots.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <variant>

#include "generator/analysis/axis_facts.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Past this, the tiles would crowd shared memory, and the operands the registers.
constexpr size_t most_operands = 4;

// The assignment that the loop amounts to, with its temporaries written out.
std::optional<Assign> single_update(const Block& body) {
  if (body.empty() || !body.back().as<Assign>()) return {};
  Substitution temporaries;
  for (const Stmt& stmt : body | std::views::take(body.size() - 1)) {
    const auto* declare = stmt.as<Declare>();
    if (!declare || !declare->value) return {};
    temporaries[declare->var.name] = substitute(declare->value, temporaries);
  }
  const Assign& update = *body.back().as<Assign>();
  if (temporaries.contains(update.var.name)) return {};
  return Assign{update.var, substitute(update.value, temporaries)};
}

// Only the accumulator crosses the loop in a register. Whatever else the code after it needs from
// the code before must be safe to work out again, and `update` may need none of it.
bool is_separable(const Block& before, const Assign& update, const Block& after) {
  VarSet others = declared_vars(before);
  others.erase(update.var.name);
  if (contains_stmt<Store, Allocate, Evaluate>(before) || uses_any(update.value, others))
    return false;
  return !intersect(others, free_vars(after)) || std::ranges::all_of(before, [&](const Stmt& stmt) {
    return stmt.as<Declare>() && !used_vars({stmt}).contains(update.var.name);
  });
}

using Refusal = const char*;

std::variant<std::vector<Expr>, Refusal> operand_cells(const Nest& nest, const ForLoop& loop,
                                                       const Assign& update) {
  Nest probe{nest.loops, {make(ForLoop{loop.counter, loop.begin, loop.end, {make(update)}})}};
  const VarSet written = stored_arrays(nest.body);
  std::vector<Expr> cells;
  for (const Access& access : accesses_in(probe.to_block())) {
    if (access.is_conditional) return "an operand is loaded only under a condition";
    if (written.contains(access.array.name)) return "an operand's array is also written";
    if (motion_along(access, loop.counter) == Motion::Irregular) {
      return "an operand does not step evenly along the summed loop";
    }
    const Expr cell = load(access.array, {access.subscript}, access.location);
    if (std::ranges::find(cells, cell) == cells.end()) cells.push_back(cell);
  }
  if (cells.size() > most_operands) return "it has too many operands";
  return cells;
}

std::optional<Dot> make_dot(const ForLoop& loop, const Assign& update,
                            const std::vector<Expr>& cells, const Var& row, const Var& column,
                            Names& names) {
  const auto count = [&](const Var& counter) {
    return std::ranges::count_if(cells, [&](const Expr& cell) { return uses(cell, counter); });
  };
  const auto uses_both = [&](const Expr& cell) { return uses(cell, row) && uses(cell, column); };
  if (count(row) == 0 || count(column) == 0 || std::ranges::any_of(cells, uses_both)) return {};

  Dot dot{update.var, loop.counter, loop.begin, loop.end, {}, update.value};
  for (const Expr& cell : cells) {
    const Var value = names.fresh(cell.as<Load>()->array.name, cell.type());
    dot.operands.push_back({value, cell, uses(cell, column) ? DotSide::Columns : DotSide::Rows});
    dot.update =
        rewrite_exprs(dot.update, [&](const Expr& it) { return it == cell ? Expr(value) : it; });
  }
  for (const Var& counter : {row, column, loop.counter}) {
    if (uses(dot.update, counter)) return {};
  }
  return dot;
}

Block find_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  const auto at = std::ranges::find_if(nest.body, [](const Stmt& it) { return it.as<ForLoop>(); });
  if (nest.loops.size() < 2 || at == nest.body.end() || contains_stmt<Reduce>(nest.body))
    return site.unchanged();
  const auto decline = [&](Refusal why) {
    site.remark(std::string("not a dot: ") + why);
    return site.unchanged();
  };

  const ForLoop loop = *at->as<ForLoop>();
  const Block before(nest.body.begin(), at);
  const Block after(at + 1, nest.body.end());
  const auto update = single_update(loop.body);
  if (!update || contains_stmt<ForLoop, While>(before) || contains_stmt<ForLoop, While>(after)) {
    return decline("the body is not one loop that updates one variable");
  }
  if (!nest.is_rectangular() || !Domain(site.kernel.body).is_parameter(loop.begin + loop.end)) {
    return decline("a loop's bounds vary");
  }
  if (!is_separable(before, *update, after)) return decline("other values live across the sum");
  const auto cells = operand_cells(nest, loop, *update);
  if (const auto* why = std::get_if<Refusal>(&cells)) return decline(*why);

  // Inner loops are tried first: the innermost is the one that the stores follow.
  for (size_t column = nest.loops.size(); column-- > 0;) {
    for (size_t row = column; row-- > 0;) {
      const auto dot = make_dot(loop, *update, std::get<0>(cells), nest.loops[row].counter,
                                nest.loops[column].counter, site.names);
      if (!dot) continue;
      *at = make(*dot, at->location());
      nest.move_innermost(row);
      nest.move_innermost(column - 1);
      return {site.with_body(nest.to_block())};
    }
  }
  return decline("no two parallel loops each share an operand");
}

}  // namespace

Program find_dots(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, find_in_kernel);
}

}  // namespace heddle

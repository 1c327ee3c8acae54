#include "generator/gpu/plan/teams/join_serial_kernels.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/reduce_ops.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Kernel* as_short_serial(const Stmt& stmt) {
  const auto* kernel = stmt.as<Kernel>();
  const bool is_short = kernel && !contains_stmt<ForLoop, While, Allocate>(kernel->body);
  return is_short && !exits_early(kernel->body) ? kernel : nullptr;
}

// A reduction of whole arrays, or a test around code that ends with one.
const Kernel* as_reduction(const Stmt& stmt) {
  if (const auto* branch = stmt.as<IfThenElse>()) {
    const bool is_plain = branch->else_body.empty() && !branch->then_body.empty() &&
                          !contains_expr<Address>(branch->condition);
    return is_plain && branch->then_body.back().as<Kernel>()
               ? as_reduction(branch->then_body.back())
               : nullptr;
  }
  const auto* kernel = stmt.as<Kernel>();
  if (!kernel || kernel->root != RootOperation::Sweeps) return nullptr;
  const bool is_whole = kernel->body.front().as<ForLoop>() &&
                        kernel->body.front().as<ForLoop>()->binding == Binding::Team;
  return is_whole && !reductions_out_of(kernel->body).empty() ? kernel : nullptr;
}

// Scratch arrays of one cell that only `joined` uses, and whose selections have no cell elsewhere.
VarSet private_cells(const Block& rest, const Block& joined) {
  VarSet cells;
  const VarSet used = used_vars(joined);
  const VarSet used_elsewhere = used_vars(rest);
  for (const Stmt& stmt : rest) {
    const auto* it = stmt.as<Allocate>();
    if (it && evaluate(it->extents.front()) == 1 && used.contains(it->array.name) &&
        !used_elsewhere.contains(it->array.name)) {
      cells.emplace(it->array.name, it->array);
    }
  }
  for (const Reduce& reduce : reductions_out_of(joined)) {
    if (std::ranges::all_of(reduce.cells, [&](const Expr& it) { return uses_any(it, cells); }))
      continue;
    for (const Expr& cell : reduce.cells) cells.erase(cell.as<Address>()->array.name);
  }
  return cells;
}

class Joiner {
 public:
  explicit Joiner(const Block& launcher) {
    visit_stmts(launcher, [&](const Stmt& stmt) {
      const auto* it = stmt.as<Allocate>();
      if (it && it->memory == Memory::Scratch) scratch_.emplace(it->array.name, it->array);
    });
  }

  Block join_in(Block block) const {
    for (Stmt& stmt : block) {
      if (!stmt.as<Kernel>()) stmt = map_bodies(stmt, [&](const Block& it) { return join_in(it); });
    }
    for (size_t at = 0; at < block.size(); ++at) {
      if (as_reduction(block[at])) at = join_around(block, at);
    }
    return block;
  }

 private:
  bool touches_only_scratch(const Block& body) const {
    return std::ranges::all_of(accesses_in(body), [&](const Access& access) {
      return scratch_.contains(access.array.name);
    });
  }

  // Returns where the joined statement now stands.
  size_t join_around(Block& block, size_t at) const {
    const Stmt stmt = block[at];
    const auto* test = stmt.as<IfThenElse>();
    Block under = test ? Block(test->then_body.begin(), test->then_body.end() - 1) : Block{};
    const Kernel* earlier = at > 0 ? as_short_serial(block[at - 1]) : nullptr;
    if (earlier && (!touches_only_scratch(earlier->body) ||
                    intersect(used_vars(earlier->body), used_vars(under))))
      earlier = nullptr;
    const Kernel* later = at + 1 < block.size() ? as_short_serial(block[at + 1]) : nullptr;
    if (!earlier && !later) return at;

    Kernel joined = *as_reduction(stmt);
    Kernel idle = earlier ? *earlier : *later;
    if (earlier) joined.body.insert(joined.body.begin(), idle.body.begin(), idle.body.end());
    if (later) append(joined.body, later->body);
    if (earlier && later) append(idle.body, later->body);
    const size_t first = earlier ? at - 1 : at;
    block.erase(block.begin() + static_cast<ptrdiff_t>(first),
                block.begin() + static_cast<ptrdiff_t>(later ? at + 2 : at + 1));

    Block rest = block;
    if (test) rest.push_back(make(IfThenElse{test->condition, under}));
    const VarSet cells = private_cells(rest, joined.body);
    for (const auto& [name, array] : cells) {
      const Var var{name, array.type.element()};
      for (Kernel* it : {&joined, &idle})
        it->body = through_variable(it->body, array, var, constant(var.type, 0));
    }
    under.push_back(make(joined, (test ? test->then_body.back() : stmt).location()));
    block.insert(block.begin() + static_cast<ptrdiff_t>(first),
                 test ? make(IfThenElse{test->condition, under, {make(idle)}}) : under.back());
    return first - std::erase_if(block, [&](const Stmt& it) {
             return it.as<Allocate>() && cells.contains(it.as<Allocate>()->array.name);
           });
  }

  VarSet scratch_;
};

}  // namespace

Program join_serial_kernels(Program program, const PassContext& /*context*/) {
  program.host.body = Joiner(program.host.body).join_in(program.host.body);
  return program;
}

}  // namespace heddle

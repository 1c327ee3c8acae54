#include "generator/parallelize/reductions/partial.h"

#include <utility>

#include "generator/analysis/reduce_ops.h"

namespace heddle {

using namespace ir;

Partial::Partial(Reduce reduce, Names& names, const char* suffix) : reduce_(std::move(reduce)) {
  for (size_t at = 0; at < reduce_.cells.size(); ++at)
    vars_.push_back(names.derived(holder_of(reduce_.cells[at]), suffix, reduce_.values[at].type()));
  if (is_contest(reduce_.op) && last_wins_ties(reduce_.op))
    vars_.push_back(names.derived(holder_of(reduce_.cells.front()), "found", bool_type));
}

Block Partial::start() const {
  Block declarations;
  for (const Var& var : vars_) {
    const bool is_key = var == vars_.front();
    declarations.push_back(
        make(Declare{var, is_key ? identity_of(reduce_.op, var.type) : constant(var.type, 0)}));
  }
  return declarations;
}

Block Partial::redirect(const Block& block) const {
  return rewrite_reduces(block, reduce_, [&](const Reduce& update) -> Block {
    Reduce own{update.op, {vars_.begin(), vars_.end()}, update.values};
    if (has_flag()) own.values.push_back(constant(bool_type, 1));
    return {make(own)};
  });
}

Block Partial::take_in(const std::vector<Expr>& values) const {
  Reduce update{reduce_.op, reduce_.cells, values};
  update.values.resize(reduce_.cells.size());
  if (has_flag()) return {make(IfThenElse{values.back(), {make(update)}})};
  if (reduce_.cells.front().as<Var>()) return {make(update)};
  return {make(IfThenElse{differs_from_identity(reduce_.op, values.front()), {make(update)}})};
}

Block Partial::take_in() const { return take_in({vars_.begin(), vars_.end()}); }

}  // namespace heddle

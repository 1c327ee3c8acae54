#include "generator/normalize/write_out.h"

#include "generator/analysis/integers/polynomial.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

Block copy_for(const ForLoop& loop, int64_t value, Names& names) {
  Block copy = substitute(loop.body, {{loop.counter.name, constant(loop.counter.type, value)}});
  if (value != evaluate(loop.begin)) {
    for (const auto& [name, var] : declared_vars(copy)) {
      copy = rename(copy, var, names.fresh(stem_of(name), var.type));
    }
  }
  return rewrite_exprs(copy, collect_terms);
}

}  // namespace

std::optional<Block> written_out(const ForLoop& loop, Names& names) {
  const auto begin = evaluate(loop.begin);
  const auto end = evaluate(loop.end);
  if (!begin || !end || loop.body.empty() || exits_early(loop.body)) return {};
  Block copies;
  for (int64_t value = *begin; value < *end; ++value) {
    if (copies.size() + loop.body.size() > thresholds::most_expanded_statements) return {};
    append(copies, copy_for(loop, value, names));
  }
  return copies;
}

}  // namespace heddle

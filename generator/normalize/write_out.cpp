#include "generator/normalize/write_out.h"

#include "generator/analysis/integers/polynomial.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

std::optional<Block> written_out(const ForLoop& loop, Names& names) {
  const auto begin = evaluate(loop.begin);
  const auto end = evaluate(loop.end);
  if (!begin || !end || loop.body.empty() || exits_early(loop.body)) return {};
  Block copies;
  for (int64_t value = *begin; value < *end; ++value) {
    if (copies.size() + loop.body.size() > thresholds::most_expanded_statements) return {};
    const Block copy =
        substitute(loop.body, {{loop.counter.name, constant(loop.counter.type, value)}});
    append(copies, rewrite_exprs(value == begin ? copy : names.renewed(copy), collect_terms));
  }
  return copies;
}

}  // namespace heddle

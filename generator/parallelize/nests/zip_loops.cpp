#include "generator/parallelize/nests/zip_loops.h"

#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

std::optional<Zipped> zip_loops(const Block& loops) {
  const ForLoop* first = loops.empty() ? nullptr : loops.front().as<ForLoop>();
  if (!first || contains_expr<Load>(first->begin + first->end)) return {};
  ForLoop zipped{first->counter, first->begin, first->end};
  bool is_perfect = true;
  for (const Stmt& stmt : loops) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->begin != first->begin || loop->end != first->end) return {};
    if (exits_early(loop->body) || uses_any(loop->begin + loop->end, assigned_vars(loops)))
      return {};
    if (intersect(declared_vars(loop->body), declared_vars({make(zipped)}))) return {};
    is_perfect &= loop->body.size() == 1;
    append(zipped.body, substitute(loop->body, {{loop->counter.name, first->counter}}));
  }
  VarSet counters{{first->counter.name, first->counter}};
  if (auto inner = is_perfect ? zip_loops(zipped.body) : std::nullopt) {
    zipped.body = {inner->loop};
    counters.merge(inner->counters);
  }
  return Zipped{make(zipped, loops.front().location()), counters};
}

}  // namespace heddle

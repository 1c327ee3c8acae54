#include "generator/parallelize/restate/store_sites.h"

#include "generator/parallelize/guards/replay.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct SiteRewriter {
  const Domain launcher;
  const std::function<bool(const Stmt&)>& is_chosen;
  const std::function<Block(const StoreSite&)>& rewriter;
  std::vector<ForLoop> loops;
  int whiles = 0;

  Block rewrite(const Block& block, bool is_conditional) {
    Block code;
    for (const Stmt& stmt : block) {
      if (is_chosen(stmt)) {
        const auto slots = whiles == 0 ? slots_for(loops, launcher) : std::nullopt;
        append(code, rewriter({stmt, loops, slots, is_conditional}));
        continue;
      }
      const auto* loop = stmt.as<ForLoop>();
      const int repeats = stmt.as<While>() ? 1 : 0;
      if (loop) loops.push_back(*loop);
      whiles += repeats;
      code.push_back(map_bodies(stmt, [&](const Block& body) {
        return rewrite(body, is_conditional || !loop || exits_early(body));
      }));
      whiles -= repeats;
      if (loop) loops.pop_back();
    }
    return code;
  }
};

}  // namespace

Block rewrite_sites(const Block& nest, const std::function<bool(const Stmt&)>& is_chosen,
                    const std::function<Block(const StoreSite&)>& rewriter) {
  return SiteRewriter{Domain(nest), is_chosen, rewriter}.rewrite(nest, false);
}

Block with_own_stores_forwarded(const Block& nest, Names& names) {
  return simplify(rewrite_stmts(nest, [&](const Stmt& stmt) -> Block {
    return {map_bodies(stmt, [&](const Block& body) {
      return stmt.as<While>() ? body : with_stores_forwarded(body, names);
    })};
  }));
}

Stmt clearing(const Var& array, const Polynomial& cells) {
  return make(Evaluate{call(void_type, Intrinsic::Clear, {array, value_of(cells)})});
}

}  // namespace heddle

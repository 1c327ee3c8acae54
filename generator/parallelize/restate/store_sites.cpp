#include "generator/parallelize/restate/store_sites.h"

#include <utility>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct SiteRewriter {
  const Domain launcher;
  const std::function<bool(const Stmt&)>& is_chosen;
  const std::function<Block(const StoreSite&)>& rewriter;
  std::vector<ForLoop> loops;
  int whiles = 0;
  bool has_failed = false;

  Block rewrite(const Block& block, bool is_conditional) {
    Block code;
    for (const Stmt& stmt : block) {
      if (is_chosen(stmt)) {
        const auto slots = whiles == 0 ? slots_for(loops, launcher) : std::nullopt;
        has_failed |= !slots;
        if (slots) append(code, rewriter({stmt, loops, *slots, is_conditional}));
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

std::optional<Block> rewrite_sites(const Block& nest,
                                   const std::function<bool(const Stmt&)>& is_chosen,
                                   const std::function<Block(const StoreSite&)>& rewriter) {
  SiteRewriter sites{Domain(nest), is_chosen, rewriter};
  Block code = sites.rewrite(nest, false);
  return sites.has_failed ? std::nullopt : std::optional(std::move(code));
}

Stmt clearing(const Var& array, const Polynomial& cells) {
  return make(Evaluate{call(void_type, Intrinsic::Clear, {array, value_of(cells)})});
}

}  // namespace heddle

#include "generator/gpu/tile/separate_hazards.h"

#include <algorithm>
#include <utility>

#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

void merge(Block& all, const Block& more) {
  for (const Stmt& stmt : more) {
    if (std::ranges::none_of(all, [&](const Stmt& it) { return &it.node() == &stmt.node(); }))
      all.push_back(stmt);
  }
}

class Separator {
 public:
  explicit Separator(const Hazards& hazards) : hazards_(hazards) {}

  Block walk(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      if (hazards_.settles(stmt)) {
        meet(stmt, code);
        unsettled_.clear();
        code.push_back(stmt);
      } else if (bodies_of(stmt).empty() || !hazards_.is_open(stmt)) {
        meet(stmt, code);
        if (exits_early({stmt})) merge(left_, unsettled_);
        code.push_back(stmt);
      } else {
        meet(without_bodies(stmt), code);
        code.push_back(stmt.as<IfThenElse>() ? branch(stmt) : loop(stmt));
      }
    }
    return code;
  }

 private:
  // A comment stays with the statement that it heads.
  void meet(const Stmt& stmt, Block& code) {
    if (!unsettled_.empty() && hazards_.conflict(unsettled_, stmt)) {
      const bool is_headed = !code.empty() && code.back().as<Comment>();
      code.insert(code.end() - (is_headed ? 1 : 0), hazards_.wait.begin(), hazards_.wait.end());
      unsettled_.clear();
    }
    merge(unsettled_, {stmt});
  }

  Stmt branch(const Stmt& stmt) {
    const Block before = unsettled_;
    Block after;
    Stmt result = map_bodies(stmt, [&](const Block& body) {
      unsettled_ = before;
      Block code = walk(body);
      merge(after, unsettled_);
      return code;
    });
    unsettled_ = after;
    return result;
  }

  // The second walk starts with what the first left unsettled. A While's `next` only assigns.
  Stmt loop(const Stmt& stmt) {
    const Stmt head = without_bodies(stmt);
    const Block outer_left = std::exchange(left_, {});
    Block at_head = unsettled_;
    Block body = *bodies_of(stmt).front();
    for (int trip = 0; trip < 2; ++trip) {
      body = walk(body);
      merge(unsettled_, left_);
      meet(head, body);
      merge(at_head, unsettled_);
      merge(at_head, left_);
      unsettled_ = at_head;
    }
    left_ = outer_left;
    bool is_first = true;
    return map_bodies(stmt,
                      [&](const Block& it) { return std::exchange(is_first, false) ? body : it; });
  }

  const Hazards& hazards_;
  Block unsettled_;
  Block left_;  // What may be unsettled where a trip of the innermost loop ends early.
};

}  // namespace

Block separate_hazards(const Block& block, const Hazards& hazards) {
  return Separator(hazards).walk(block);
}

}  // namespace heddle

#include "generator/parallelize/nests/remarks.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

std::vector<Remark> remarks_at(const SourceLocation& location, size_t heard,
                               const PassContext& context) {
  std::vector<Remark> remarks;
  for (const Diagnostic& it : std::span(context.diagnostics.all()).subspan(heard)) {
    if (it.severity == Severity::Remark && it.location.file == location.file &&
        it.location.line == location.line && it.location.column == location.column)
      remarks.push_back({std::string(context.pass), it.message, !it.is_declined});
  }
  return remarks;
}

Block with_remarks(const Block& heirs, const Kernel& parent, const std::vector<Remark>& fresh) {
  if (parent.remarks.empty() && fresh.empty()) return heirs;
  // What a pass did to some variants is not said of the one that it left for later passes.
  const auto is_left = [&](const Kernel& it) {
    return it.label == parent.label && it.root == RootOperation::None;
  };
  const auto holds = [](const auto& all, const Remark& it) {
    return std::ranges::count(all, it) > 0;
  };
  bool has_variants = false;
  std::vector<Remark> held;
  visit_stmts(heirs, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Kernel>();
    has_variants |= it && !is_left(*it);
    if (it) held.insert(held.end(), it->remarks.begin(), it->remarks.end());
  });
  return rewrite_stmts(heirs, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Kernel>()) return {stmt};
    Kernel heir = *stmt.as<Kernel>();
    const std::vector<Remark> own = std::exchange(heir.remarks, parent.remarks);
    for (const Remark& it : fresh) {
      const bool is_anothers =
          holds(held, it) ? !holds(own, it) : it.is_applied && has_variants && is_left(heir);
      if (!is_anothers && !holds(heir.remarks, it)) heir.remarks.push_back(it);
    }
    return {make(std::move(heir), stmt.location())};
  });
}

}  // namespace heddle

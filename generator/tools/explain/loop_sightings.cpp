#include "generator/tools/explain/loop_sightings.h"

#include <algorithm>
#include <utility>

#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

using namespace ir;

bool is_shared_out(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return loop && loop->binding > Binding::Unrolled;
}

template <typename Test>
bool any_stmt(const Block& block, Test test) {
  bool found = false;
  visit_stmts(block, [&](const Stmt& stmt) { found = found || test(stmt); });
  return found;
}

// Reductions and atomics name their cells by address.
VarSet outputs_of(const Block& body) {
  VarSet outputs = stored_arrays(body);
  visit_exprs(body, [&](const Expr& expr) {
    if (const auto* it = expr.as<Address>()) outputs.emplace(it->array.name, it->array);
  });
  return outputs;
}

class Spotter {
 public:
  // `in_order` is who runs a serial loop here.
  void walk(const Block& block, Runner in_order, const std::vector<std::string>& around) {
    for (const Stmt& stmt : block) {
      const auto* branch = stmt.as<IfThenElse>();
      if (const auto* kernel = stmt.as<Kernel>()) {
        // Steps in one kernel, and a search for subscripts, repeat loops that stand beside them.
        if (kernel->is_last_resort || kernel->root >= RootOperation::Steps) continue;
        const bool is_parallel = any_stmt(kernel->body, is_shared_out);
        outputs_ = outputs_of(kernel->body);
        walk(kernel->body, is_parallel ? Runner::EachThread : Runner::OneThread, around);
        outputs_.clear();
      } else if (branch && branch->has_fallback()) {
        walk(branch->then_body, in_order, around);
      } else if (!stmt.as<While>() || !stmt.as<While>()->is_remainder) {
        std::vector<std::string> inside = around;
        if (stmt.as<ForLoop>() || stmt.as<While>() || stmt.as<Dot>())
          found.push_back({stmt, runner_of(stmt, in_order), around, outputs_});
        if (stmt.as<ForLoop>()) inside.push_back(stmt.as<ForLoop>()->counter.name);
        for (const Block* body : bodies_of(stmt)) walk(*body, in_order, inside);
      }
    }
  }

  std::vector<Sighting> found;

 private:
  static Runner runner_of(const Stmt& stmt, Runner in_order) {
    if (stmt.as<Dot>()) return Runner::Tiles;
    if (!is_shared_out(stmt)) return in_order;
    return stmt.as<ForLoop>()->binding == Binding::Team ? Runner::Team : Runner::Threads;
  }

  VarSet outputs_;
};

}  // namespace

std::string Sighting::counter() const {
  if (const auto* it = loop.as<ForLoop>()) return it->counter.name;
  return loop.as<Dot>() ? loop.as<Dot>()->counter.name : "";
}

std::vector<Sighting> sightings_in(const Block& block) {
  Spotter spotter;
  spotter.walk(block, Runner::Launcher, {});
  return std::move(spotter.found);
}

}  // namespace heddle::explain

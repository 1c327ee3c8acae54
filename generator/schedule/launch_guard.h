#pragma once

#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/driver/pass.h"
#include "generator/schedule/parallel_nests.h"
#include "ir/names.h"

namespace heddle {

// What scheduling knows of the whole function.
struct ScheduleContext {
  const PassContext& pass;
  std::vector<ir::Parameter> parameters;
  ir::Names names;
  ir::VarSet scratch;  // Arrays that the launcher allocates, which overlap nothing.
  // The loops are reordered already, behind a guard under which their promises are proved.
  bool is_reordered = false;
};

// The test that a launcher makes before it trusts a region's parallel schedule.
struct LaunchGuard {
  ir::Block setup;                   // Declares the span of each array.
  std::vector<ir::Expr> conditions;  // On sizes and on overlap. All must hold.
  std::vector<ir::Expr> in_place;    // As in Kernel.
  // Arrays whose reach depends on data, so that their overlap is taken on trust.
  std::vector<Access> trusted;
  // Why there can be no guard, if there cannot.
  std::vector<Note> obstacles;
};

LaunchGuard guard_for(const ir::Block& region, const ParallelNests& schedule,
                      ScheduleContext& context);

}  // namespace heddle

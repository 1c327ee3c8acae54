// A loop of the launcher around kernels, taken apart for keep-resident: what one kernel would run
// in its place, and what the launcher must find out first.
#pragma once

#include <optional>
#include <string>

#include "generator/parallelize/guards/launch_guard.h"

namespace heddle {

// Whether a statement of the launcher is a test whose other branch is for rare arguments.
bool is_guard(const ir::Stmt& stmt);

// The steps as they are where every guard holds. Each Kernel in them is a nest that
// resident_group.h can share out, and the code around those is that of one thread.
struct DeviceSteps {
  ir::Block allocations;  // Scratch arrays, which the launcher now makes once.
  ir::Block code;
};

// A walk through the steps that launches nothing.
struct Rehearsal {
  ir::Block code;
  ir::Var launches;       // A heddle::Launches.
  ir::Expr is_sound;      // Whether every guard held. Empty if there is none.
  ir::Block catching_up;  // Gives the launcher's variables the values that the loop leaves.
};

class StepLoop {
 public:
  // `cells` are the launcher's scratch arrays of one cell.
  StepLoop(const ir::Stmt& loop, const ir::VarSet& cells, const PassContext& context,
           ir::Names& names);

  // Why one kernel cannot run it. The rest may be asked only if this is empty.
  const std::string& refusal() const { return refusal_; }

  const ir::SourceLocation& location() const { return fast_.front().location(); }
  const DeviceSteps& on_device() const { return on_device_; }

  // `apart` stands in for each step's own tests of overlap.
  Rehearsal rehearsal(const std::optional<LaunchGuard>& apart, ir::Names& names) const;

 private:
  ir::Block fast_path(const ir::Block& block, ir::Names& names);
  ir::Stmt prepared(const ir::Stmt& kernel, ir::Names& names);
  ir::Block flattened(ir::Names& names) const;
  void take_scratch(const ir::VarSet& cells, ir::Names& names);
  void check_launcher_code();
  void check_reductions();
  bool notes_failure(const ir::Stmt& stmt) const;
  void refuse(const std::string& why);

  const PassContext& context_;
  ir::Var is_sound_;
  std::string refusal_;
  ir::Block fast_;  // The loop, where a guard that fails only clears `is_sound_`.
  DeviceSteps on_device_;
};

}  // namespace heddle

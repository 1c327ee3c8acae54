#pragma once

#include <optional>
#include <vector>

#include "generator/tools/compile/choose_regions.h"
#include "generator/tools/explain/report.h"
#include "generator/tools/options/options.h"

namespace heddle::explain {

struct PieceReport {
  std::vector<LoopReport> loops;
  std::optional<LauncherReport> launcher;  // Nothing if a pass refuses, or none is wanted.
  std::vector<Diagnostic> messages;
  bool is_refused = false;
  Fitness fitness;
  std::optional<Diagnostic> unknown_hull;  // Why a drop-in call would run on the host.
};

// Compiles a piece as `heddle gen --partial` does, and watches.
PieceReport report_on(const Piece& piece, const Options& options, bool wants_launcher);

}  // namespace heddle::explain

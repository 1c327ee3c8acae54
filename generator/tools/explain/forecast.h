// Which kernels some arguments get, and how long the cost model expects each to take.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "generator/gpu/plan/cost/sizes.h"
#include "generator/tools/compile/pipeline.h"
#include "generator/tools/explain/report.h"
#include "ir/program.h"

namespace heddle::explain {

// How a launcher comes to a Kernel or a Launch.
struct Way {
  std::vector<ir::Expr> tests;
  std::vector<ir::Expr> failed_guards;
  ir::Block declared;  // Its variables. The counter of a loop is at the middle trip.
  ir::Expr times = ir::constant(ir::index_type, 1);
};

// A nest that may fall to one thread when the launcher runs.
struct Fallback {
  std::set<Place> loops;
  std::vector<std::string> causes;  // Any one will do.
  bool is_certain = false;          // For these arguments.
};

std::vector<Fallback> fallbacks_of(const Compiled& compiled,
                                   const std::map<std::string, long double>& arguments,
                                   const Target& target);

class Forecaster {
 public:
  // Call it after each pass. It keeps each kernel as it was when it got its plan.
  void watch(const ir::Program& program);

  // `formed` is the launcher while its nests were plain, and the report's kernels are `lowered`'s.
  void fill_in(LauncherReport& report, const ir::Block& formed, const ir::Program& lowered,
               const std::map<std::string, long double>& arguments, const Target& target) const;

 private:
  std::optional<Forecast> forecast_for(const ir::Function& kernel, const ir::Function& launcher,
                                       cost::Sizes sizes) const;

  std::map<const ir::Plan*, std::pair<ir::Kernel, Way>> planned_;
};

}  // namespace heddle::explain

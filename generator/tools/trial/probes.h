// The host functions by which the harness learns about a case without running it.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "generator/target/target.h"
#include "generator/tools/trial/subject.h"

namespace heddle {

// Named after the fields of heddle_trial::Subject, of which footprint and replay may be missing.
// Each takes a heddle_trial::Probe, then the function's parameters.
std::vector<ir::Function> probes_for(const Subject& subject);

// The constants that a launcher compares sizes with.
std::set<int64_t> thresholds_in(const ir::Function& launcher, const Target& target);

}  // namespace heddle

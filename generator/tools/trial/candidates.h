// The settings that `heddle tune` tries, with their code.
#pragma once

#include <vector>

#include "generator/tools/trial/subject.h"

namespace heddle {

struct Candidates {
  // The default comes first. It and the other plans and shapes have no parent, and the details of a
  // shape are tried only if it does well.
  std::vector<TuningCandidate> kept;
  int impossible = 0;   // For the target.
  int conflicting = 0;  // In shared memory, more than the default.
};

// Settings that are given by hand stay as they are. `earlier` is tried too, if it has any.
Candidates find_candidates(const Subject& subject, const Tuning& earlier, const Options& options);

}  // namespace heddle

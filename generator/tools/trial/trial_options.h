#pragma once

#include <string>
#include <vector>

namespace heddle {

struct TrialOptions {
  std::vector<std::string> passed_on;  // Options and values for the program that runs the trial.
  std::string emitted;                 // A file to verify in place of fresh code; empty for none.
  std::string tuning_output;
};

}  // namespace heddle

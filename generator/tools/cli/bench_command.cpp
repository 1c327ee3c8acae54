#include <array>

#include "generator/tools/cli/trial_command.h"

namespace heddle {
namespace {

using namespace trial_option;

constexpr std::array own_options = {arg, range, size, shift, seed, export_option};

int run(const Options& options, Diagnostics& diagnostics) {
  return run_trial(
      heddle_trial::Task::Bench, options, diagnostics,
      [&](const std::vector<Subject>& subjects) { return fresh_code(subjects, options); });
}

}  // namespace

const Command bench_command = {
    "bench",
    "times each selected function, against the machine's limits and the C",
    "heddle bench blur.c --arg n=12289",
    own_options,
    settle_trial,
    run};

}  // namespace heddle

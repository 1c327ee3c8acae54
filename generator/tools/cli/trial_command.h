// What verify, bench and tune have in common.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "generator/tools/cli/command.h"
#include "generator/tools/trial/subject.h"

namespace heddle {

// Hands an option on to the program that runs the trial.
void pass_on(const char* option, Options& options, const std::string& value);

namespace trial_option {

inline constexpr Option arg = {"--arg", "NAME=VALUE",
                               "give a scalar a number, or a formula of other scalars",
                               [](Options& o, Value value) { pass_on("--arg", o, value); }};
inline constexpr Option range = {"--range", "NAME=LOW:END",
                                 "keep an array's cells, or a scalar, from LOW to below END",
                                 [](Options& o, Value value) { pass_on("--range", o, value); }};
inline constexpr Option size = {"--size", "NAME=CELLS", "say how many cells an array has",
                                [](Options& o, Value value) { pass_on("--size", o, value); }};
inline constexpr Option shift = {"--shift", "NAME=CELLS",
                                 "start an array that far past a 256-byte boundary",
                                 [](Options& o, Value value) { pass_on("--shift", o, value); }};
inline constexpr Option seed = {"--seed", "N", "draw other inputs",
                                [](Options& o, Value value) { pass_on("--seed", o, value); }};

}  // namespace trial_option

void settle_trial(Options& options);

// May add to the subjects, and returns the code on trial.
using PrepareTrial = std::function<ir::SourceFile(std::vector<Subject>&)>;

// The subjects' code, as `heddle gen` would write it.
ir::SourceFile fresh_code(const std::vector<Subject>& subjects, const Options& options);

// Builds and runs the trial, or exports it. Returns the exit status.
int run_trial(heddle_trial::Task task, const Options& options, Diagnostics& diagnostics,
              const PrepareTrial& prepare);

}  // namespace heddle

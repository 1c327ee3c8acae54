// The texts of the program that verifies, times or tunes; see templates/trial/subject.h.
#pragma once

#include <string>
#include <vector>

#include "generator/tools/harness/run_program.h"
#include "generator/tools/trial/subject.h"

namespace heddle {

// `emitted` is the code on trial, with a launcher for each subject.
DropInProgram trial_program(heddle_trial::Task task, const std::vector<Subject>& subjects,
                            const ir::SourceFile& emitted, const std::vector<InputFile>& inputs,
                            const Options& options);

}  // namespace heddle

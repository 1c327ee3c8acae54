// The functions that verify, bench and tune work on.
#pragma once

#include <string>
#include <vector>

#include "generator/frontend/caller.h"
#include "generator/tools/compile/pipeline.h"
#include "generator/tools/options/options.h"
#include "templates/trial/subject.h"

namespace heddle {

heddle_trial::Scalar scalar_of(const CallerField& field);

// One of a launcher's arguments: a parameter, or the views of an array of structs.
struct SubjectArgument {
  std::string name;
  heddle_trial::Role role{};
  CallerArgument layout;
  std::vector<ir::Scalar> steering;  // The types of the cells that become subscripts or bounds.
  bool is_input = false;
  bool is_written = false;
  bool may_overlap = false;
  bool may_be_null = false;
};

struct TuningCandidate {
  Tuning tuning;
  int parent = -1;  // The candidate that it varies.
  std::string source;
};

struct Subject {
  Piece piece;
  Compiled compiled;
  std::vector<SubjectArgument> arguments;
  std::vector<int> argument_numbers;  // For each of the function's parameters.
  heddle_trial::Traits traits{};
  std::vector<TuningCandidate> candidates;

  const std::string& name() const { return piece.function->name; }
};

// Compiles each selected function that can be called. Reports an error if there is none.
std::vector<Subject> find_subjects(const Translation& translation, const Options& options,
                                   Diagnostics& diagnostics);

}  // namespace heddle

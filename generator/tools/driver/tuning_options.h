#pragma once

#include <span>
#include <string>

#include "generator/tools/driver/command.h"
#include "generator/tools/trial/tuning_file.h"

namespace heddle {

struct TuningOptions {
  Tuning by_hand;    // For every function.
  std::string path;  // Of --tuning; empty for none.
  TuningFile file;
};

// Every command takes these.
std::span<const Option> tuning_options();

}  // namespace heddle

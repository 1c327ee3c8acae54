#pragma once

#include <span>

#include "generator/driver/command.h"

namespace heddle {

struct TuningOptions {};

// Every command takes these.
std::span<const Option> tuning_options();

}  // namespace heddle

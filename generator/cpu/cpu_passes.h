#pragma once

#include <span>

#include "generator/support/pass.h"

namespace heddle {

// What takes a function in normal form to code for the CPU, in order.
std::span<const Pass> cpu_passes();

}  // namespace heddle

// Turns a function into one that counts its steps, operations and accesses.
//
//   for i in [0, n): y[i] += a * x[i]    =>    count(Steps, n); count(FloatOperations, 2 * n); ..
//
// A loop stays a loop only if its trips differ in what they count.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ir/program.h"

namespace heddle {

// A rough count has no loops and reads no data: it takes each loop's middle trip for all of them.
enum class Precision : uint8_t { Rough, Exact };

// Takes a serial function in normal form, and the number of the argument that each parameter is.
// Returns a body that reports to `probe`; see templates/trial/probe_calls.h.
ir::Block count_work(const ir::Function& normal, const std::map<std::string, int>& arguments,
                     const ir::Var& probe, Precision precision);

}  // namespace heddle

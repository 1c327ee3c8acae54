// Follows what math leaves behind on the host and not on the device: errno, signgam and the
// floating-point exception flags. A call to the device cannot replace code whose status is read.
//
//   errno = 0;  [ for (..) y[i] = sqrt(x[i]); ]  if (errno == EDOM) ..
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/source_location.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace heddle::frontend {

struct ParsedFile;
struct Reading;

// A set of the parts below.
using Status = uint32_t;

namespace status {
constexpr Status flags = 0xff;  // Each with its value in <fenv.h>.
constexpr Status gamma_sign = 1U << 8U;
constexpr Status error_tested = 1U << 9U;     // errno, to learn whether there was an error,
constexpr Status error_reported = 1U << 10U;  // or which one a failed call has met.
constexpr Status error = error_tested | error_reported;
}  // namespace status

// No function has this name. All that are virtual, or have their address taken, answer to it.
constexpr const char* any_function = "*";

// An expression that bears on the status.
struct StatusStep {
  Status reads = 0;
  Status clears = 0;
  Status raises = 0;
  bool takes_address = false;    // What it `reads` may then be read anywhere.
  std::optional<size_t> callee;  // Among the file's routines,
  std::string outer_callee;      // or by name, in any input.
  size_t offset = 0;
  ir::SourceLocation location;  // None in a system header.
};

// A function's control flow.
struct Routine {
  struct Block {
    std::vector<StatusStep> steps;
    std::vector<size_t> successors;
  };

  std::vector<std::string> outer_names;  // By which a step of any input may call it.
  unsigned body = 0;                     // See Candidate.
  std::vector<Block> blocks;
  size_t entry = 0, exit = 0;
};

// status_steps.cpp. The routines of these functions, and of all that they may call.
std::vector<Routine> routines_of(const std::vector<const clang::FunctionDecl*>& functions,
                                 const Reading& reading);

// status_flow.cpp. Turns each drop-in call whose status any input may read into a refusal.
void keep_read_status_on_host(std::vector<ParsedFile>& files);

}  // namespace heddle::frontend

// The texts of a drop-in program, which `heddle run` builds and `heddle gen --drop-in` writes.
#pragma once

#include <string>
#include <vector>

#include "generator/emit/source_files.h"
#include "generator/tools/compile/pipeline.h"
#include "generator/tools/options/options.h"

namespace heddle {

struct Foreseen {
  Compiled compiled;
  ir::Function footprint;
  Diagnostics said;
};

// For a region in which a float sum picks cells. Nothing unless it is parallel with that in order.
std::optional<Foreseen> with_sums_in_order(const ir::Function& function, const Tuning& tuning,
                                           const ir::Function& normal, Options options);

struct DropIn {
  std::vector<DropInRegion> regions;
  std::vector<std::vector<DropInCall>> calls;  // For each input, as is the next.
  std::vector<HostEdits> announcements;
  std::vector<std::string> listed;  // The functions that the statistics name.
  bool prefers_host = false;        // Some code that could move is faster where it is.
};

// Compiles the pieces that have a call site. Entries with one name have the same code.
DropIn compile_drop_in(const Translation& translation, const Options& options,
                       Diagnostics& diagnostics);

// The regions and the public launchers, in a file that needs only the target's compiler.
std::string drop_in_file(const DropIn& drop_in, const std::vector<ir::Program>& launchers,
                         const Options& options);

// The user's file with its calls.
std::string drop_in_user_file(const InputFile& input, const std::vector<DropInCall>& calls,
                              const HostEdits& announcements);

}  // namespace heddle

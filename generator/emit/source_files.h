// The files that `heddle gen` writes, and the glue that `heddle run` adds to them.
#pragma once

#include <string>
#include <vector>

#include "generator/emit/helpers.h"
#include "generator/target/target.h"
#include "ir/program.h"

namespace heddle {

struct FileStyle {
  std::string suffix;  // Ends the name of each launcher.
  bool strict_fp = false;
  bool line_directives = false;
  std::string helpers;  // How the shared header is included. With none, a file has its own helpers.
};

PrintStyle print_style(const FileStyle& style, const Target& target);

// Code that follows the launchers, and what it needs.
struct Addendum {
  std::string includes, code;
  HelperNames helpers;
};

// The helpers in use, then each program's kernels and its launcher.
std::string emit_source(const std::vector<ir::Program>& programs, const FileStyle& style,
                        const Target& target, const Addendum& addendum = {});

// The launchers' declarations, for C and C++.
std::string emit_header(const std::vector<ir::Program>& programs, const FileStyle& style,
                        const Target& target);

bool needs_scratch(const ir::Function& launcher);

struct DropInRegion {
  std::string entry;  // The private function that the user's file calls. Its name is unique.
  ir::Program program;
  // Reports the cells that the function touches; see templates/runtime/heddle_drop_in.h. It has the
  // launcher's parameters. For a CPU it comes from cpu/written_spans.h.
  ir::Function footprint;
  ir::Function estimate;           // Of its work, with the footprint's parameters. A CPU has none.
  bool computes_floats = false;    // Then the caller's floating-point mode matters.
  bool requires_parallel = false;  // Then a call that the host would have to run is an error.
  bool is_in_loop = false;         // Then it is likely to be called many times.
};

// A translation unit with the launchers and, for each region, `extern "C" int ENTRY(ARGS)`. That
// takes the launcher's arguments, with pointers as `const void*` to host memory. It returns 1 when
// the device has done the work, and 0 when the caller must.
// `appended` are the programs whose source will follow in the same file, and share its header.
std::string emit_drop_in(const std::vector<DropInRegion>& regions, const FileStyle& style,
                         const Target& target, const std::vector<ir::Program>& appended = {});

}  // namespace heddle

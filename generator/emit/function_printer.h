#pragma once

#include <string>
#include <string_view>

#include "generator/emit/code_writer.h"
#include "ir/program.h"

namespace heddle {

// A launcher that calls this returns the status of a failed guard under --require-parallel.
inline constexpr std::string_view refusal_hook = "heddle_refuse";

// How CUDA and HIP differ in print.
struct Dialect {
  std::string_view prefix;  // Of the runtime's names: "cuda" in cudaStream_t.
  std::string_view runtime_header;
  std::string_view api_header;  // The part of the runtime that C can include.
  bool bounds_resident_blocks;  // Whether a second launch bound counts blocks.
};

inline constexpr Dialect cuda_dialect = {"cuda", "cuda_runtime.h", "cuda_runtime_api.h", true};
inline constexpr Dialect hip_dialect = {"hip", "hip/hip_runtime.h", "hip/hip_runtime_api.h", false};

struct PrintStyle {
  Dialect dialect = cuda_dialect;
  bool line_directives = false;
  bool is_for_cpu = false;  // Plain C++, with no dialect.
};

// `head` is what stands before the parameters. A GPU's launcher takes a stream after the
// function's own.
std::string launcher_of(const ir::Function& host, const std::string& head, const PrintStyle& style);
void print_launcher_declaration(const ir::Function& host, const std::string& head,
                                const PrintStyle& style, CodeWriter& out);

// A plain host function that returns nothing.
void print_host_function(const ir::Function& function, const std::string& head,
                         const PrintStyle& style, CodeWriter& out);

std::string kernels_of(const ir::Program& program, const PrintStyle& style);

// A private call has one plain argument for each of the IR's parameters.
ir::Function with_plain_parameters(ir::Function function);

// A launch bound of no more resident threads holds on every architecture.
inline constexpr int threads_on_any_card = 1024;

// Whether scratch memory is an array on the stack of a CPU's launcher.
bool fits_stack(const ir::Allocate& scratch);

// The type of a parameter as a launcher's signature has it.
std::string declared_type(const ir::Parameter& parameter);

// What a launcher returns when a check of the source fails.
std::string failure_status(const PrintStyle& style);

}  // namespace heddle

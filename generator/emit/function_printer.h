#pragma once

#include <string>

#include "generator/emit/code_writer.h"
#include "generator/emit/dialect.h"
#include "ir/program.h"

namespace heddle {

struct PrintStyle {
  Dialect dialect = cuda_dialect;
  bool line_directives = false;
  bool is_for_cpu = false;  // Plain C++, with no dialect; see cpu/cpu_file.h.
};

// `head` is what stands before the parameters. A GPU's launcher takes a stream after the
// function's own.
void print_launcher(const ir::Function& host, const std::string& head, const PrintStyle& style,
                    CodeWriter& out);
void print_launcher_declaration(const ir::Function& host, const std::string& head,
                                const PrintStyle& style, CodeWriter& out);

// A plain host function that returns nothing.
void print_host_function(const ir::Function& function, const std::string& head,
                         const PrintStyle& style, CodeWriter& out);

// All of a program's kernels, and its launcher, as text.
std::string kernels_of(const ir::Program& program, const PrintStyle& style);
std::string launcher_of(const ir::Function& host, const std::string& head, const PrintStyle& style);

// A private call has one plain argument for each of the IR's parameters.
ir::Function with_plain_parameters(ir::Function function);

// A launch bound of no more resident threads holds on every architecture.
inline constexpr int threads_on_any_card = 1024;

// Whether scratch memory is an array on the stack of a CPU's launcher.
bool fits_stack(const ir::Allocate& scratch);

// The type of a parameter as a launcher's signature has it.
std::string declared_type(const ir::Parameter& parameter);

}  // namespace heddle

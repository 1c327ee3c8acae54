// Writes generated files whole or not at all, and never over the user's own.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "generator/emit/source_files.h"
#include "generator/frontend/frontend.h"

namespace heddle {

struct OutputFile {
  std::string path;
  std::string text;
  std::string_view first_line =
      generated_first_line;  // A file that starts otherwise is the user's.
  bool is_depfile = false;   // Written even if unchanged, so that it can serve as a stamp.
};

class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whether two paths lead to one file, which need not exist.
bool same_file(const std::string& first, const std::string& second);

// Throws OutputError if `path` is one of the inputs, a header that they include, or one of
// `others`.
void check_is_no_input(const std::string& path, const std::vector<InputFile>& inputs,
                       const std::vector<std::string>& others = {});

// Replaces no file until all are checked and written in full beside their places, and leaves
// alone one that has its text already. Throws OutputError.
void write_files(const std::vector<OutputFile>& files, const std::vector<InputFile>& inputs);

// Writes no file. Prints a diff and reports an error for each that write_files would change.
void check_files(const std::vector<OutputFile>& files, Diagnostics& diagnostics);

void write_standard_output(const std::string& text);

}  // namespace heddle

#include "tests/driver/command_line.h"

#include <llvm/Support/Program.h>

#include <array>
#include <filesystem>
#include <optional>

namespace heddle {

Finished execute(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<llvm::StringRef> words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::array<std::optional<llvm::StringRef>, 3> streams{"", "stdout.txt", "stderr.txt"};
  const int status = llvm::sys::ExecuteAndWait(program, words, std::nullopt, streams);
  Finished finished{status, read_file("stdout.txt"), read_file("stderr.txt")};
  std::filesystem::remove("stdout.txt");
  std::filesystem::remove("stderr.txt");
  return finished;
}

Finished heddle(const std::vector<std::string>& arguments) {
  return execute(HEDDLE_PROGRAM, arguments);
}

CommandLine::CommandLine() {
  write_file("scale.c", "void scale(int n, float* a) { for (int i = 0; i < n; i++) a[i] *= 2; }\n");
  write_file("bad.c", "void bad(int n) {\n  while (n--) __asm__(\"nop\");\n}\n");
}

}  // namespace heddle

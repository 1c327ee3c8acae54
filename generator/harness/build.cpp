#include "generator/harness/build.h"

#include <fmt/core.h>

#include <cstdlib>

#include "generator/harness/emulated_text.h"
#include "generator/harness/object_cache.h"
#include "generator/harness/process.h"
#include "generator/harness/source_tree.h"
#include "generator/harness/support_files.h"
#include "generator/harness/user_flags.h"

namespace heddle {
namespace {

constexpr const char* sanitizers = "-fsanitize=address,undefined";

Words cxx_compiler() { return tool_named_by("CXX", "c++"); }

Words compiler_for(SourceLanguage language) {
  return language == SourceLanguage::C ? tool_named_by("CC", "cc") : cxx_compiler();
}

// Headers are links, so that `#pragma once` knows one again when -I leads to its original.
void mirror_sources(const DropInProgram& program, const SourceTree& tree, const Path& top) {
  for (const Path& folder : tree.folders()) create_directories((top / folder).lexically_normal());
  for (const UserSource& source : program.sources) {
    write_file(top / tree.place_of(source.path), source.text);
  }
  for (const Path header : program.headers) {
    const Path link = top / tree.place_of(header);
    if (!exists(symlink_status(link))) create_symlink(absolute(header), link);
  }
}

// The user's code is not instrumented: it must behave as it does without heddle.
Words compile_user_sources(const DropInProgram& program, const Path& folder) {
  const SourceTree tree(program);
  mirror_sources(program, tree, folder / "src");
  const Flags flags = parse_flags(program.compiler_flags);
  Words objects;
  for (const UserSource& source : program.sources) {
    objects.push_back(folder / fmt::format("{}.o", objects.size()));
    // For a header that this compiler includes and Clang did not.
    const Words last_resort = {"-idirafter", absolute(Path(source.path)).parent_path()};
    run_tool(compiler_for(source.language) + compile_flags(flags, source.language) + last_resort +
                 Words{"-c", folder / "src" / tree.place_of(source.path), "-o", objects.back()},
             "compile " + source.path, folder);
  }
  return objects;
}

void write_support(const std::vector<SupportFile>& files, const Path& folder) {
  for (const SupportFile& file : files) write_file(folder / file.name, file.text);
}

Path emulator_object(const std::string& compiler_version, const Path& folder) {
  const Words command = cxx_compiler() + Words{"-std=c++17", "-O2", "-fPIE"};
  std::string inputs = compiler_version;
  for (const std::string& word : command) inputs += word + '\0';
  for (const SupportFile& file : emulator_files()) inputs.append(file.text) += '\0';
  const Path object = folder / "emulator.o";
  return cached_object(inputs, object, [&] {
    // The runtime joins the same unit, which saves parsing the library headers again.
    const Words runtime = {"-include", folder / "drop_in.cpp", "-include",
                           folder / "statistics.cpp"};
    run_tool(command + runtime + Words{"-I", folder, "-c", folder / "emulator.cpp", "-o", object},
             "build the emulator, which needs the headers of Boost.Context", folder);
  });
}

Path emulated_kernels_object(std::string_view cuda_text, const std::string& compiler_version,
                             const Path& folder) {
  write_file(folder / "kernels.cpp", emulated_text(cuda_text));
  // A GPU defines the left shift of a negative number, and vectors alias their cells.
  Words flags = {"-std=c++17",
                 "-O1",
                 "-g1",
                 "-w",
                 "-fPIE",
                 "-ffp-contract=off",
                 "-fno-strict-aliasing",
                 sanitizers,
                 "-fno-sanitize=shift-base,vptr",
                 "-fno-sanitize-recover=all"};
  // Clang gives shared arrays their red zones unasked, and does not know this flag.
  if (compiler_version.find("clang") == std::string::npos) {
    flags.emplace_back("-fsanitize-sections=.heddle.shared");
  }
  Path object = folder / "kernels.o";
  run_tool(cxx_compiler() + flags + Words{"-I", folder, "-c", folder / "kernels.cpp", "-o", object},
           "compile the generated code for the emulator", folder);
  return object;
}

}  // namespace

Path build_for_emulator(const DropInProgram& program, const Path& folder) {
  const Words objects = compile_user_sources(program, folder);
  write_support(emulator_files(), folder);
  const std::string version =
      run_tool(cxx_compiler() + Words{"--version"}, "run the C++ compiler", folder);
  Path executable = folder / "program";
  run_tool(
      cxx_compiler() + objects +
          Words{emulated_kernels_object(program.cuda_text, version, folder),
                emulator_object(version, folder), "-o", executable, sanitizers, "-pthread", "-T",
                folder / "shared_memory.ld", "-Xlinker", wrap_launches, "-lboost_context"} +
          link_flags(parse_flags(program.compiler_flags)),
      "link the program", folder);
  return executable;
}

Path build_for_gpu(const DropInProgram& program, const Path& nvcc, const std::string& arch,
                   const Path& folder) {
  const Words objects = compile_user_sources(program, folder);
  write_support(runtime_files(), folder);
  write_file(folder / "kernels.cu", program.cuda_text);
  Path executable = folder / "program";
  run_tool(Words{nvcc, "-std=c++17", "-O2", "-arch=" + arch} + objects +
               Words{folder / "kernels.cu", folder / "drop_in.cpp", folder / "statistics.cpp", "-o",
                     executable, "-Xlinker", wrap_launches} +
               nvcc_link_flags(parse_flags(program.compiler_flags)),
           "build the program with nvcc", folder);
  return executable;
}

std::optional<Path> find_nvcc() {
  if (const char* chosen = std::getenv("NVCC"); chosen != nullptr && *chosen != '\0') {
    return find_tool(chosen);
  }
  const std::optional<Path> on_path = find_tool("nvcc");
  return on_path ? on_path : find_tool("/usr/local/cuda/bin/nvcc");
}

}  // namespace heddle

#include "generator/harness/build.h"

#include <fmt/format.h>

#include "generator/harness/emulated_text.h"
#include "generator/harness/object_cache.h"
#include "generator/harness/process.h"
#include "generator/harness/source_tree.h"
#include "generator/harness/support_files.h"
#include "generator/harness/toolchain.h"
#include "generator/target/respell.h"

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

Path support_object(const std::string& text, const Path& folder) {
  const Words command = cxx_compiler() + Words{"-std=c++17", "-O2", "-fPIE"};
  const std::string version =
      run_tool(cxx_compiler() + Words{"--version"}, "run the C++ compiler", folder);
  const Path object = folder / "support.o";
  return cached_object(fmt::format("{}{}\n{}", version, fmt::join(command, " "), text), object,
                       [&] {
                         write_file(folder / "support.cpp", text);
                         run_tool(command + Words{"-c", folder / "support.cpp", "-o", object},
                                  "build the harness", folder);
                       });
}

// The user's code is not instrumented: it must behave as it does without heddle.
Words compile_host_code(const DropInProgram& program, const Path& folder) {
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
  if (!program.support_text.empty())
    objects.push_back(support_object(program.support_text, folder));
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

// Every machine defines the left shift of a negative number.
Words checking_flags() {
  return {"-O1", "-g1", sanitizers, "-fno-sanitize=shift-base,vptr", "-fno-sanitize-recover=all"};
}

// The fields of heddle_emulator::Machine.
std::string machine_of(const Target& target) {
  return fmt::format("{}, {}, {}, {}", target.warp_lanes, target.async_copies.widths,
                     target.async_copies.land_in_a_row, target.grid_threads);
}

Path emulated_kernels_object(const DropInProgram& program, const std::string& compiler_version,
                             const Path& folder) {
  write_file(folder / "kernels.cpp", emulated_text(program.kernel_text));
  // Vectors alias their cells.
  Words flags = checking_flags() + Words{"-std=c++17",
                                         "-w",
                                         "-fPIE",
                                         "-ffp-contract=off",
                                         "-fno-strict-aliasing",
                                         "-DHEDDLE_MACHINE=" + machine_of(*program.target),
                                         "-include",
                                         folder / "cuda_runtime.h"};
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
  const Words objects = compile_host_code(program, folder);
  write_support(emulator_files(), folder);
  const std::string version =
      run_tool(cxx_compiler() + Words{"--version"}, "run the C++ compiler", folder);
  Path executable = folder / "program";
  run_tool(
      cxx_compiler() + objects +
          Words{emulated_kernels_object(program, version, folder), emulator_object(version, folder),
                "-o", executable, sanitizers, "-pthread", "-T", folder / "shared_memory.ld",
                "-Xlinker", "--wrap=__cudaPushCallConfiguration", "-lboost_context"} +
          link_flags(parse_flags(program.compiler_flags)),
      "link the program", folder);
  return executable;
}

Path build_for_gpu(const DropInProgram& program, const Path& compiler, const Path& folder) {
  const Platform platform = program.target->platform;
  const Toolchain toolchain = toolchain_for(platform);
  Words objects = compile_host_code(program, folder);
  for (const SupportFile& file : runtime_files())
    write_file(folder / file.name, respelled(file.text, platform));
  write_file(folder / toolchain.kernels_file, program.kernel_text);
  // CUDA code suits any card. HIP code suits only waves of the width that it was made for.
  const std::string arch(platform == Platform::Cuda ? "native" : program.target->arch);
  const Words command = Words{compiler, "-O2", toolchain.arch_flag + arch} + toolchain.flags;
  const std::string purpose = std::string("build the program with ") + toolchain.compiler;
  for (const std::string source : {toolchain.kernels_file, "drop_in.cpp", "statistics.cpp"}) {
    objects.push_back(folder / (source + ".o"));
    run_tool(command + Words{"-c", folder / source, "-o", objects.back()}, purpose, folder);
  }
  Path executable = folder / "program";
  run_tool(command + objects + Words{"-o", executable} +
               program_link_flags(parse_flags(program.compiler_flags), platform),
           purpose, folder);
  return executable;
}

Path build_for_cpu(const DropInProgram& program, bool is_checked, const Path& folder) {
  const Toolchain toolchain = toolchain_for(Platform::Cpu);
  const Words objects = compile_host_code(program, folder);
  const std::string_view options = is_checked ? templates::sanitizer_options_cpp : "";
  write_file(folder / toolchain.kernels_file, program.kernel_text + std::string(options));
  const Words flags = is_checked ? checking_flags() : Words{"-O2"};
  Path executable = folder / "program";
  run_tool(cxx_compiler() + toolchain.flags + flags + objects +
               Words{folder / toolchain.kernels_file, "-o", executable} +
               link_flags(parse_flags(program.compiler_flags)),
           "build the generated code", folder);
  return executable;
}

}  // namespace heddle

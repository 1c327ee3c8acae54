#include "generator/tools/harness/build.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "generator/support/process.h"
#include "generator/support/template_files.h"
#include "generator/tools/harness/emulated_text.h"
#include "generator/tools/harness/object_cache.h"
#include "generator/tools/harness/source_tree.h"
#include "generator/tools/harness/toolchain.h"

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

void write_support(const std::vector<TemplateFile>& files, const Path& folder) {
  for (const TemplateFile& file : files) write_file(folder / file.name, file.text);
}

// The host's C++ compiler, at work in one folder.
class HostCompiler {
 public:
  explicit HostCompiler(Path folder) : folder_(std::move(folder)) {}

  const Path& folder() const { return folder_; }

  bool is_clang() { return version().find("clang") != std::string::npos; }

  // Compiles `main` after `preludes`, unless an earlier run did. It may include any of `files`.
  Path fixed_object(const std::vector<TemplateFile>& files, const std::string& main,
                    const Words& preludes, const std::string& purpose) {
    Words command = cxx_compiler() + Words{"-std=c++17", "-O2", "-fPIE"};
    std::string inputs = version();
    for (const std::string& word : command + preludes) inputs += word + '\0';
    for (const TemplateFile& file : files) inputs.append(file.text) += '\0';
    const Path object = folder_ / (main + ".o");
    return cached_object(inputs, object, [&] {
      write_support(files, folder_);
      for (const std::string& prelude : preludes)
        command = command + Words{"-include", folder_ / prelude};
      run_tool(command + Words{"-I", folder_, "-c", folder_ / main, "-o", object}, purpose,
               folder_);
    });
  }

 private:
  const std::string& version() {
    if (!version_)
      version_ = run_tool(cxx_compiler() + Words{"--version"}, "run the C++ compiler", folder_);
    return *version_;
  }

  Path folder_;
  std::optional<std::string> version_;
};

// The user's code is not instrumented: it must behave as it does without heddle.
Words compile_host_code(const DropInProgram& program, HostCompiler& host) {
  const Path& folder = host.folder();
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
  if (!program.support_text.empty()) {
    objects.push_back(host.fixed_object({{"support.cpp", program.support_text}}, "support.cpp", {},
                                        "build the harness"));
  }
  return objects;
}

// Every machine defines the left shift of a negative number.
Words checking_flags() {
  return {"-O1", "-g1", sanitizers, "-fno-sanitize=shift-base,vptr", "-fno-sanitize-recover=all"};
}

// Sends the user's calls to templates/emulator/host_heap.cpp.
Words heap_flags() { return {"-Wl,--wrap=aligned_alloc,--wrap=memalign"}; }

// The fields of heddle_emulator::Machine.
std::string machine_of(const Target& target) {
  return fmt::format("{}, {}, {}, {}", target.warp_lanes, target.async_copies.widths,
                     target.async_copies.land_in_a_row, target.grid_threads);
}

Path emulated_kernels_object(const DropInProgram& program, HostCompiler& host) {
  const Path& folder = host.folder();
  write_file(folder / "kernels.cpp", emulated_text(program.kernel_text));
  // Vectors alias their cells.
  Words flags = checking_flags() + Words{"-std=c++17",
                                         "-w",
                                         "-fPIE",
                                         "-fdata-sections",
                                         "-ffp-contract=off",
                                         "-fno-strict-aliasing",
                                         "-DHEDDLE_MACHINE=" + machine_of(*program.target),
                                         "-include",
                                         folder / "cuda_runtime.h"};
  // Clang gives shared arrays their red zones unasked, and does not know this flag.
  if (!host.is_clang()) {
    flags.emplace_back("-fsanitize-sections=.heddle.shared");
  }
  Path object = folder / "kernels.o";
  run_tool(cxx_compiler() + flags + Words{"-I", folder, "-c", folder / "kernels.cpp", "-o", object},
           "compile the generated code for the emulator", folder);
  return object;
}

}  // namespace

Path build_for_emulator(const DropInProgram& program, const Path& folder) {
  HostCompiler host(folder);
  const Words objects = compile_host_code(program, host);
  std::vector<TemplateFile> files = templates_in("emulator/");
  for (const TemplateFile& file : templates_in("runtime/")) files.push_back(file);
  write_support(files, folder);
  const Path kernels = emulated_kernels_object(program, host);
  // The runtime joins the emulator's unit, which saves parsing the library headers again.
  const Path emulator =
      host.fixed_object(files, "emulator.cpp", {"drop_in.cpp", "statistics.cpp"},
                        "build the emulator, which needs the headers of Boost.Context");
  Path executable = folder / "program";
  // HIP code, too, launches through the emulator's CUDA calls.
  run_tool(cxx_compiler() + Words{kernels} + objects + heap_flags() +
               Words{emulator, "-o", executable, sanitizers, "-pthread", "-T",
                     folder / "shared_memory.ld", "-lboost_context"} +
               counting_flags(Platform::Cuda) + link_flags(parse_flags(program.compiler_flags)),
           "link the program", folder);
  return executable;
}

Path build_for_gpu(const DropInProgram& program, const Path& compiler, const Path& folder) {
  const Platform platform = program.target->platform;
  const Toolchain toolchain = toolchain_for(platform);
  HostCompiler host(folder);
  const Words host_objects = compile_host_code(program, host);
  const DeviceSources device = device_sources(program.kernel_text, platform);
  for (const auto& [name, text] : device.files) write_file(folder / name, text);
  // CUDA code suits any card. HIP code suits only waves of the width that it was made for.
  const std::string arch(platform == Platform::Cuda ? "native" : program.target->arch);
  const Words command =
      Words{compiler, optimizing_flag, toolchain.arch_flag + arch} + toolchain.flags;
  const std::string purpose = std::string("build the program with ") + toolchain.compiler;
  // These are linked first, so that the user's global constructors find the kernels.
  Words objects;
  for (const std::string& source : device.units) {
    objects.push_back(folder / (source + ".o"));
    run_tool(command + Words{"-c", folder / source, "-o", objects.back()}, purpose, folder);
  }
  Path executable = folder / "program";
  run_tool(command + objects + host_objects + Words{"-o", executable} +
               program_link_flags(parse_flags(program.compiler_flags), platform),
           purpose, folder);
  return executable;
}

Path build_for_cpu(const DropInProgram& program, bool is_checked, const Path& folder) {
  const Toolchain toolchain = toolchain_for(Platform::Cpu);
  HostCompiler host(folder);
  const Words objects = compile_host_code(program, host);
  const std::string support = fmt::format("{}{}", template_text("emulator/sanitizer_options.cpp"),
                                          template_text("emulator/host_heap.cpp"));
  write_file(folder / toolchain.kernels_file, program.kernel_text + (is_checked ? support : ""));
  const Words flags = is_checked ? checking_flags() + heap_flags() : Words{optimizing_flag};
  Path executable = folder / "program";
  run_tool(cxx_compiler() + toolchain.flags + flags + objects +
               Words{folder / toolchain.kernels_file, "-o", executable} +
               link_flags(parse_flags(program.compiler_flags)),
           "build the generated code", folder);
  return executable;
}

}  // namespace heddle

#include "generator/frontend/host/compiler_flags.h"

#include <clang/Driver/Options.h>
#include <clang/Driver/ToolChain.h>
#include <fmt/core.h>
#include <link.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>

#include <cstring>
#include <filesystem>
#include <set>
#include <string_view>

#include "generator/frontend/host/sorted_flags.h"

namespace heddle::frontend {
namespace {

using namespace clang::driver::options;

// Clang's own headers, such as <stddef.h>, lie beside its library. That need not be where it was
// when heddle was built.
std::string resource_folder() {
  std::filesystem::path library;
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, size_t /*size*/, void* found) {
        if (std::strstr(loaded->dlpi_name, "/libclang-cpp.") == nullptr) return 0;
        *static_cast<std::filesystem::path*>(found) = loaded->dlpi_name;
        return 1;
      },
      &library);
  const std::filesystem::path as_built = HEDDLE_CLANG_RESOURCE_DIR;
  const std::filesystem::path beside = library.parent_path() / "clang" / as_built.filename();
  std::error_code absent;
  return !library.empty() && exists(beside / "include", absent) ? beside : as_built;
}

std::set<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code absent;
  return {std::filesystem::directory_iterator(folder, absent), {}};
}

// One set of flags serves the C and the C++ files of a program.
bool is_standard_of_other_language(std::string_view flag, Language language) {
  const bool names_cxx = flag.find("++") != std::string_view::npos;
  return flag.starts_with("-std=") && names_cxx != (language == Language::Cxx);
}

Words language_flags(Language language) { return {"-x", language == Language::C ? "c" : "c++"}; }

// Those among the compiler's own words first.
Words all_flags(const Compilation& compilation) {
  const SortedFlags own =
      sort_flags({compilation.compiler.begin() + 1, compilation.compiler.end()}, "");
  return own.portable + own.clang_only + compilation.flags;
}

// A cross compiler, such as aarch64-linux-gnu-gcc, is named for its target.
Words target_flags(const std::string& compiler) {
  const std::string target =
      clang::driver::ToolChain::getTargetAndModeFromProgramName(compiler).TargetPrefix;
  const llvm::Triple::ArchType machine = llvm::Triple(target).getArch();
  if (machine == llvm::Triple::UnknownArch ||
      machine == llvm::Triple(llvm::sys::getDefaultTargetTriple()).getArch()) {
    return {};
  }
  return {"--target=" + target};
}

// Clang ignores gcc's flag, and has the same for OpenCL. gcc's limits stay doubles by their suffix.
Words single_precision_flags(HostCompiler& host) {
  if (host.definition_of("__clang__")) return {};
  Words flags = {"-Xclang", "-cl-single-precision-constant"};
  for (const char* limit : {"MAX", "MIN", "EPSILON", "DENORM_MIN", "NORM_MAX"}) {
    const std::string name = fmt::format("__DBL_{}__", limit);
    if (const auto text = host.definition_of(name))
      flags.push_back(fmt::format("-D{}={}", name, *text));
  }
  return flags;
}

}  // namespace

std::vector<Language> languages_of(const std::string& path, const Words& flags) {
  // Without the suffix -header that it may end in.
  const std::string named = read_flags(flags).getLastArgValue(OPT_x).split('-').first.str();
  if (named == "c") return {Language::C};
  if (named == "c++") return {Language::Cxx};
  const std::string extension = std::filesystem::path(path).extension().string();
  const std::string lower = llvm::StringRef(extension).lower();
  // To gcc, `.C` is C++. Systems that write names in capitals give it to C.
  if (extension == ".C") return {Language::Cxx, Language::C};
  if (lower == ".c") return {Language::C};
  if (lower == ".h") return {Language::C, Language::Cxx};
  for (const std::string_view known : {".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx"}) {
    if (lower == known) return {Language::Cxx};
  }
  return {};
}

Compilation compilation_of(const std::string& path, Language language,
                           const FrontendRequest& request) {
  const auto own = request.own_commands.find(path);
  Words compiler = own != request.own_commands.end() ? own->second.compiler : Words{};
  if (compiler.empty())
    compiler = language == Language::C ? tool_named_by("CC", "cc") : tool_named_by("CXX", "c++");
  Words flags = request.flags_of(path);
  std::erase_if(flags, [&](const auto& it) { return is_standard_of_other_language(it, language); });
  return {path, language, std::move(compiler), std::move(flags)};
}

Words host_command(const Compilation& compilation) {
  const SortedFlags flags = sort_flags(compilation.flags, "");
  return compilation.compiler + flags.portable + flags.clang_only + flags.host_only +
         language_flags(compilation.language);
}

Words clang_command(const Compilation& compilation, HostCompiler& host) {
  const Words words = all_flags(compilation);
  const llvm::opt::InputArgList flags = read_flags(words);
  Words command = Words{"clang", "-resource-dir=" + resource_folder()} +
                  target_flags(compilation.compiler.front());
  // The directives are ignored, but the preprocessor must choose the code that the host will build.
  if (flags.hasFlag(OPT_fopenmp, OPT_fopenmp_EQ, OPT_fno_openmp, false))
    command.emplace_back("-D_OPENMP=201511");
  if (has_x87_floats(compilation)) command.emplace_back("-D__FLT_EVAL_METHOD__=2");
  if (flags.hasArg(OPT_fopenacc)) command.emplace_back("-D_OPENACC=201711");
  if (flags.hasFlag(OPT_fsingle_precision_constant, OPT_fno_single_precision_constant, false))
    command = command + single_precision_flags(host);

  for (const llvm::opt::Arg* flag : flags) {
    const llvm::opt::Option option = flag->getOption();
    const llvm::StringRef name = flag->getSpelling();
    if (name.starts_with("-fopenmp") || name.starts_with("-fopenacc") || option.matches(OPT_MD) ||
        option.matches(OPT_MMD) || option.matches(OPT_mfpmath_EQ)) {
      continue;
    }
    if (option.matches(OPT_include)) {
      // The driver would take a precompiled header that lies beside it.
      command.insert(command.end(), {"-Xclang", "-include", "-Xclang", flag->getValue()});
      continue;
    }
    llvm::opt::ArgStringList rendered;
    flag->render(flags, rendered);
    llvm::append_range(command, rendered);
  }
  return command + language_flags(compilation.language) +
         Words{"-isystem", std::string(stand_in_folder) + "/first"} +
         Words{"-idirafter",      stand_in_folder,          "-fsyntax-only", "-w",
               "-Wno-everything", "-fno-caret-diagnostics", compilation.path};
}

bool has_x87_floats(const Compilation& compilation) {
  const Words words = all_flags(compilation);
  const llvm::opt::InputArgList flags = read_flags(words);
  const bool is_default = flags.hasFlag(OPT_m32, OPT_m64, false);
  return flags.getLastArgValue(OPT_mfpmath_EQ, is_default ? "387" : "sse") != "sse";
}

std::vector<StandInHeader> stand_in_headers() {
  // glibc has these macros only for gcc.
  std::vector<StandInHeader> headers{
      {std::string(stand_in_folder) + "/first/complex.h",
       "#include_next <complex.h>\n#if defined __USE_ISOC11 && !defined CMPLX\n"
       "#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))\n"
       "#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))\n"
       "#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))\n#endif\n"}};
  for (const auto& machine : entries_of("/usr/lib/gcc")) {
    for (const auto& version : entries_of(machine)) {
      if (!entries_of(version / "include").contains(version / "include/omp.h")) continue;
      for (const char* name : {"omp.h", "openacc.h"}) {
        // Clang does not know the arguments that gcc gives this attribute.
        headers.push_back({std::string(stand_in_folder) + "/" + name,
                           "#define __malloc__(...) __malloc__\n#include \"" +
                               (version / "include" / name).string() + "\"\n#undef __malloc__\n"});
      }
      return headers;
    }
  }
  return headers;
}

}  // namespace heddle::frontend

#include "generator/frontend/compiler_flags.h"

#include <link.h>
#include <llvm/ADT/StringRef.h>

#include <cstring>
#include <filesystem>
#include <set>
#include <string_view>

namespace heddle::frontend {
namespace {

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

}  // namespace

std::vector<Language> languages_of(const std::string& path) {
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

std::vector<std::string> clang_command(const std::string& path, Language language,
                                       const std::vector<std::string>& flags) {
  std::vector<std::string> command{"clang", "-x", language == Language::C ? "c" : "c++",
                                   "-resource-dir=" + resource_folder()};
  for (const std::string& flag : flags) {
    // The directives are ignored, but the preprocessor must choose the code that gcc will build.
    if (flag == "-fopenmp") command.emplace_back("-D_OPENMP=201511");
    if (flag == "-fopenacc") command.emplace_back("-D_OPENACC=201711");
    if (flag.starts_with("-fopenmp") || flag.starts_with("-fopenacc")) continue;
    if (flag == "-MD" || flag == "-MMD") continue;
    if (!is_standard_of_other_language(flag, language)) command.push_back(flag);
  }
  command.insert(command.end(), {"-idirafter", stand_in_folder, "-fsyntax-only", "-w",
                                 "-Wno-everything", "-fno-caret-diagnostics", path});
  return command;
}

std::vector<StandInHeader> stand_in_headers() {
  for (const auto& machine : entries_of("/usr/lib/gcc")) {
    for (const auto& version : entries_of(machine)) {
      if (!entries_of(version / "include").contains(version / "include/omp.h")) continue;
      std::vector<StandInHeader> headers;
      for (const char* name : {"omp.h", "openacc.h"}) {
        // Clang does not know the arguments that gcc gives this attribute.
        headers.push_back({std::string(stand_in_folder) + "/" + name,
                           "#define __malloc__(...) __malloc__\n#include \"" +
                               (version / "include" / name).string() + "\"\n#undef __malloc__\n"});
      }
      return headers;
    }
  }
  return {};
}

}  // namespace heddle::frontend

#include "generator/tools/compile/shared_flags.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>

#include "generator/tools/harness/user_flags.h"
#include "generator/tools/options/options.h"
#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

bool is_macro(const Flag& flag) { return flag.option == "-D" || flag.option == "-U"; }

std::string macro_lines(const Flags& flags) {
  std::string lines;
  for (const Flag& flag : flags) {
    if (!is_macro(flag)) continue;
    const auto [head, value] = llvm::StringRef(flag.value).split('=');
    lines += fmt::format("#undef {}\n", head.split('(').first.str());
    if (flag.option == "-U") continue;
    lines += fmt::format("#define {} {}\n", head.str(), head == flag.value ? "1" : value.str());
  }
  return lines;
}

[[noreturn]] void fail(const InputFile& input, const std::string& flag) {
  throw UsageError(fmt::format(
      "'heddle run' builds all inputs with the same flags, and '{}' does not suit '{}'; use "
      "--drop-in with the project's own build",
      flag, input.source->name));
}

// Another file's folder must not hide a header that this one found in its own.
void check_same_headers(const InputFile& input, const Flags& own, const Flags& shared) {
  for (const std::string& header : input.headers) {
    for (const Flag& home : own) {
      if (!home.names_include_folder() || !header.starts_with(home.value + "/")) continue;
      const std::string name = header.substr(home.value.size());
      const auto has_it = [&](const Flag& it) {
        return it.names_include_folder() && std::filesystem::exists(it.value + name);
      };
      const auto found = llvm::find_if(shared, has_it);
      const auto meant = llvm::find_if(own, has_it);
      if (found != shared.end() && !same_file(found->value + name, meant->value + name)) {
        fail(input, found->option + found->value);
      }
    }
  }
}

bool may_be_added(const Flag& flag, Language language) {
  const bool is_cxx = flag.option.find("++") != std::string::npos;
  return flag.names_include_folder() || flag.option.starts_with("-O") ||
         flag.option == "-pthread" || flag.option == "-x" ||
         (flag.option.starts_with("-std=") && is_cxx != (language == Language::Cxx));
}

}  // namespace

SharedFlags share_flags(const FrontendRequest& request, const std::vector<InputFile>& inputs) {
  SharedFlags shared{.macros = std::vector<std::string>(inputs.size())};
  const auto own_flags = [&](size_t input) -> const Words& {
    return request.own_commands.at(request.files[input]).flags;
  };
  const auto is_like_first = [&](const auto& file) { return file.second.flags == own_flags(0); };
  if (llvm::all_of(request.own_commands, is_like_first)) {
    shared.flags = request.flags_of(request.files.front());
    return shared;
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const std::string& word : own_flags(i)) {
      const Flag flag = parse_flags({word}).front();
      // It would be read before the lines that define the macros.
      if (flag.names_included_file()) fail(inputs[i], word);
      if (!is_macro(flag) && !llvm::is_contained(shared.flags, word)) shared.flags.push_back(word);
    }
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const std::string& word : shared.flags) {
      if (!llvm::is_contained(own_flags(i), word) &&
          !may_be_added(parse_flags({word}).front(), inputs[i].language)) {
        fail(inputs[i], word);
      }
    }
    const Flags all = parse_flags(request.flags_of(request.files[i]));
    check_same_headers(inputs[i], all, parse_flags(shared.flags));
    shared.macros[i] = macro_lines(all);
  }
  shared.flags.insert(shared.flags.end(), request.flags.begin(), request.flags.end());
  return shared;
}

}  // namespace heddle

#include "generator/tools/harness/user_flags.h"

#include <algorithm>
#include <array>

namespace heddle {
namespace {

constexpr std::array<std::string_view, 12> options_with_values = {
    "-I",       "-iquote", "-isystem", "-idirafter", "-include", "-imacros",
    "-Xlinker", "-D",      "-U",       "-L",         "-l",       "-x"};

bool only_links(const Flag& flag) {
  return flag.option == "-l" || flag.option == "-L" || flag.option == "-Xlinker" ||
         flag.option.starts_with("-Wl,");
}

bool also_links(const Flag& flag) {
  return flag.option == "-pthread" || flag.option == "-fopenmp" || flag.option == "-fopenacc" ||
         flag.option.starts_with("-fopenmp=");
}

// One list of flags serves C and C++ sources, and a compiler may reject the other's standard.
bool suits(const Flag& flag, SourceLanguage language) {
  if (!flag.option.starts_with("-std=")) return true;
  return (flag.option.find("++") != std::string::npos) == (language == SourceLanguage::Cxx);
}

void append(Words& words, const Flag& flag) {
  words.push_back(flag.option);
  if (!flag.value.empty()) words.push_back(flag.value);
}

}  // namespace

bool Flag::names_include_folder() const {
  return option == "-I" || option == "-iquote" || option == "-isystem" || option == "-idirafter";
}

bool Flag::names_included_file() const { return option == "-include" || option == "-imacros"; }

bool Flag::names_path() const {
  return names_include_folder() || names_included_file() || option == "-L";
}

Flags parse_flags(const Words& words) {
  Flags flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto* option = std::ranges::find_if(
        options_with_values, [&](std::string_view each) { return word->starts_with(each); });
    if (option == options_with_values.end()) {
      flags.push_back({*word, ""});
    } else if (*word != *option) {
      flags.push_back({std::string(*option), word->substr(option->size())});
    } else if (++word != words.end()) {
      flags.push_back({std::string(*option), *word});
    } else {
      throw HarnessError("the compiler flag " + std::string(*option) + " needs a value");
    }
  }
  return flags;
}

Words compile_flags(const Flags& flags, SourceLanguage language) {
  Words words = {"-ffp-contract=off"};
  for (const Flag& flag : flags) {
    if (!only_links(flag) && suits(flag, language) && flag.option != "-x") append(words, flag);
  }
  // No warnings: the text is no longer quite the user's, so -Werror must not judge it.
  return words + Words{"-w", "-x", language == SourceLanguage::C ? "c" : "c++"};
}

Words link_flags(const Flags& flags) {
  Words words;
  for (const Flag& flag : flags) {
    if (only_links(flag) || also_links(flag)) append(words, flag);
  }
  return words + Words{"-lm"};
}

Words nvcc_link_flags(const Flags& flags) {
  Words words;
  for (const Flag& flag : flags) {
    if (flag.option.starts_with("-Wl,")) {
      append(words, {"-Xlinker", flag.option.substr(flag.option.find(',') + 1)});
    } else if (only_links(flag)) {
      append(words, flag);
    } else if (also_links(flag)) {
      append(words, {"-Xcompiler", flag.option});
    }
  }
  return words + Words{"-lm"};
}

}  // namespace heddle

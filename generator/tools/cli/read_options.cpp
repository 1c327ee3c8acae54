// llvm::cl would also accept the options of libLLVM, which has a --stats of its own.
#include "generator/tools/cli/read_options.h"

#include <fmt/core.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#include <algorithm>
#include <vector>

namespace heddle {
namespace {

namespace opt = llvm::opt;

struct Spelling {
  std::string text;
  opt::Option::OptionClass kind;
  const Option* option = nullptr;
};

// In the order that OptTable searches: by name, with a name after those that it begins.
std::vector<Spelling> spellings_of(std::span<const Option> options) {
  std::vector<Spelling> all{{"", opt::Option::InputClass}, {"", opt::Option::UnknownClass}};
  for (const Option& it : options) {
    const auto kind = it.value.empty() ? opt::Option::FlagClass : opt::Option::SeparateClass;
    all.push_back({std::string(it.name), kind, &it});
    all.push_back({std::string(it.name) + '=', opt::Option::JoinedClass, &it});
  }
  std::ranges::sort(all.begin() + 2, all.end(), {}, [](const Spelling& it) {
    return llvm::StringRef(it.text).ltrim('-').str() + '~';
  });
  return all;
}

std::vector<opt::OptTable::Info> rows_of(const std::vector<Spelling>& spellings) {
  static constexpr llvm::StringLiteral dashes[] = {"-", "--"};
  std::vector<opt::OptTable::Info> rows;
  for (const Spelling& it : spellings) {
    auto& row = rows.emplace_back(opt::OptTable::Info{.PrefixedName = "", .Visibility = 1});
    if (it.option != nullptr) row.Prefixes = dashes[it.text.starts_with("--") ? 1 : 0];
    static_cast<llvm::StringRef&>(row.PrefixedName) = it.text;
    row.ID = rows.size();
    row.Kind = it.kind;
  }
  return rows;
}

struct Table : opt::GenericOptTable {
  explicit Table(llvm::ArrayRef<Info> rows) : GenericOptTable(rows) {}
};

}  // namespace

void read_options(std::span<const std::string> words, std::span<const Option> known,
                  Options& options,
                  const std::function<std::string(std::string_view)>& why_unknown) {
  const std::vector<Spelling> spellings = spellings_of(known);
  const auto rows = rows_of(spellings);
  const Table table(rows);
  const auto texts = llvm::to_vector(llvm::map_range(words, [](auto& it) { return it.c_str(); }));
  unsigned lacking = 0;
  unsigned missing = 0;
  for (const opt::Arg* arg : table.ParseArgs(texts, lacking, missing)) {
    const auto& [text, kind, option] = spellings[arg->getOption().getID() - 1];
    const std::string value = arg->getNumValues() > 0 ? arg->getValue() : "";
    if (kind == opt::Option::InputClass) {
      options.input.files.push_back(value);
      continue;
    }
    if (option == nullptr) throw UsageError(why_unknown(value.substr(0, value.find('='))));
    if (option->value.empty()) {
      if (kind != opt::Option::FlagClass) {
        throw UsageError(fmt::format("'{}' takes no value", option->name));
      }
    } else if (value.empty() ? !option->may_be_empty
                             : kind == opt::Option::SeparateClass && value.starts_with("--")) {
      throw UsageError(fmt::format("'{}' needs a value", option->name));
    }
    option->apply(options, value);
  }
  if (missing != 0) throw UsageError(fmt::format("'{}' needs a value", words[lacking]));
}

}  // namespace heddle

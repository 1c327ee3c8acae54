#include <algorithm>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "measure.h"
#include "table.h"

namespace bench {
namespace {

using Words = std::vector<std::string>;

struct Options {
  bool small = false;
  std::string csv_path;
  Words groups, texts;  // Either selects everything if it is empty.
};

bool names_a_group(const std::string& word) {
  const std::vector<Group> groups = timed_groups();
  return std::any_of(groups.begin(), groups.end(), [&](auto& it) { return it.name == word; });
}

std::optional<Options> parse(const Words& words) {
  Options options;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "--small") {
      options.small = true;
    } else if (words[at] == "--csv" && at + 1 < words.size()) {
      options.csv_path = words[++at];
    } else if (words[at][0] == '-') {
      return std::nullopt;
    } else {
      (names_a_group(words[at]) ? options.groups : options.texts).push_back(words[at]);
    }
  }
  if (options.small && !options.csv_path.empty()) return std::nullopt;
  return options;
}

bool holds_any(const std::string& name, const Words& texts) {
  return texts.empty() || std::any_of(texts.begin(), texts.end(), [&](const std::string& text) {
           return name.find(text) != std::string::npos;
         });
}

std::vector<Row> selected_rows(const Group& group, const Options& options) {
  std::vector<Row> rows;
  for (const Row& row : group.rows) {
    if (holds_any(group.name, options.groups) && holds_any(label_of(row), options.texts)) {
      rows.push_back(row);
    }
  }
  return rows;
}

// Returns how many of the rows were wrong.
template <typename Run>
int run_each(const std::vector<Row>& rows, const Run& run) {
  int wrong = 0;
  for (const Row& row : rows) {
    try {
      run(row);
    } catch (const std::exception& error) {
      std::printf("%-40s WRONG: %s\n", label_of(row).c_str(), error.what());
      ++wrong;
    }
    std::fflush(stdout);
  }
  return wrong;
}

int run(const Options& options) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  Table table(device.name, options.csv_path);
  size_t checked = 0;
  int wrong = 0;
  for (const Group& group : options.small ? small_groups() : timed_groups()) {
    const std::vector<Row> rows = selected_rows(group, options);
    checked += rows.size();
    if (options.small) {
      wrong += run_each(rows, check_without_bands);
    } else if (!rows.empty()) {
      table.begin_group(group);
      wrong += run_each(
          rows, [&](const Row& row) { table.add(row, check_and_time(row, group.yardstick)); });
      table.end_group();
    }
  }
  std::printf("\n%zu checked, %d wrong\n", checked, wrong);
  if (checked == 0) return 2;
  return wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int count, char** words) {
  try {
    if (const auto options = bench::parse({words + 1, words + count})) return bench::run(*options);
    std::fprintf(stderr, "usage: %s [--small | --csv FILE] [GROUP]... [text in a row's name]...\n",
                 words[0]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cannot run: %s\n", error.what());
  }
  return 2;
}

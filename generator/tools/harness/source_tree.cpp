#include "generator/tools/harness/source_tree.h"

#include <algorithm>

#include "generator/tools/harness/user_flags.h"
#include "ir/lists.h"

namespace heddle {
namespace {

bool is_within(const Path& path, const Path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

// The file's own folder, and those on either side of each ".." that follows a starting point.
void add_folders_on_the_way(const Path& file, const std::vector<Path>& starts,
                            std::set<Path>& folders) {
  folders.insert(plain_path(file).parent_path());
  Path walked;
  bool started = false;
  for (const Path& step : absolute(file).parent_path()) {
    if (started && step == "..") folders.insert({plain_path(walked), plain_path(walked / step)});
    walked /= step;
    if (std::ranges::find(starts, walked) != starts.end()) {
      started = true;
      folders.insert(plain_path(walked));
    }
  }
}

// Where a search for a header may start, spelled as it is at the head of that header's path.
std::vector<Path> search_starts(const DropInProgram& program) {
  auto starts =
      ir::mapped(program.sources, [](auto& it) { return absolute(Path(it.path)).parent_path(); });
  for (const Flag& flag : parse_flags(program.compiler_flags)) {
    if (flag.names_include_folder())
      starts.push_back((absolute(Path(flag.value)) / "").parent_path());
  }
  return starts;
}

}  // namespace

Path plain_path(const Path& path) { return (absolute(path).lexically_normal() / "").parent_path(); }

SourceTree::SourceTree(const DropInProgram& program) {
  if (program.sources.empty()) throw HarnessError("there is no source file to build");
  std::set<Path> originals;
  for (const UserSource& source : program.sources) {
    originals.insert(plain_path(source.path).parent_path());
  }
  const std::vector<Path> starts = search_starts(program);
  for (const std::string& header : program.headers) {
    add_folders_on_the_way(header, starts, originals);
  }

  root_ = *originals.begin();
  for (const Path& folder : originals) {
    while (!is_within(folder, root_)) root_ = root_.parent_path();
  }
  for (const Path& folder : originals) folders_.insert(place_of(folder));
}

Path SourceTree::place_of(const Path& original) const {
  return plain_path(original).lexically_relative(root_);
}

bool SourceTree::holds(const Path& original) const {
  return is_within(plain_path(original), root_);
}

}  // namespace heddle

#include "generator/tools/harness/export_program.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "generator/target/string_literal.h"
#include "generator/tools/harness/makefile.h"
#include "generator/tools/harness/source_tree.h"
#include "generator/tools/harness/toolchain.h"

namespace heddle {
namespace {

// Lists, a line each, what an export wrote or its Makefile builds: all that the next may remove.
constexpr const char* manifest_name = "heddle/manifest.txt";
constexpr std::string_view manifest_heading = "# The files of this export.";
constexpr const char* objects_name = "heddle/objects";

Path exported_place(const SourceTree& tree, const Path& original) {
  return ("src" / tree.place_of(original)).lexically_normal();
}

// Makes #line name the copy.
std::string with_line_markers_moved(std::string text, const std::string& from, const Path& to) {
  const std::string old_name = string_literal(from);
  const std::string new_name = string_literal(to.string());
  for (size_t at = text.find(old_name); at != std::string::npos; at = text.find(old_name, at + 1)) {
    const size_t line = text.rfind('\n', at) + 1;
    if (text.compare(line, 6, "#line ") == 0) text.replace(at, old_name.size(), new_name);
  }
  return text;
}

// System headers and libraries are not copied, so flags for those keep naming the original.
Flags exported_flags(const DropInProgram& program, const SourceTree& tree) {
  Flags flags;
  for (Flag flag : parse_flags(program.compiler_flags)) {
    const bool finds_user_headers = flag.option == "-I" || flag.option == "-iquote";
    if (finds_user_headers && !tree.holds(flag.value)) continue;
    if (flag.names_included_file()) {
      const auto is_it = [&](const Path& header) {
        return plain_path(header) == plain_path(flag.value);
      };
      if (std::ranges::any_of(program.headers, is_it))
        flag.value = exported_place(tree, flag.value);
    } else if (flag.names_path()) {
      flag.value = finds_user_headers ? exported_place(tree, flag.value) : plain_path(flag.value);
    }
    flags.push_back(std::move(flag));
  }
  return flags;
}

std::map<Path, std::string> exported_files(const DropInProgram& program, const SourceTree& tree) {
  std::map<Path, std::string> files;
  MakefileInputs inputs = {.flags = exported_flags(program, tree), .target = program.target};
  for (const UserSource& source : program.sources) {
    const Path place = exported_place(tree, source.path);
    files[place] = with_line_markers_moved(source.text, source.path, place);
    inputs.sources.push_back({.path = place, .language = source.language});
  }
  for (const std::string& header : program.headers) {
    const Path place = exported_place(tree, header);
    if (files.emplace(place, read_file(header)).second) inputs.headers.push_back(place);
  }
  const DeviceSources device = device_sources(program.kernel_text, program.target->platform);
  for (const auto& [name, text] : device.files) files[Path("heddle") / name] = text;
  inputs.units = device.units;
  inputs.has_support = !program.support_text.empty();
  if (inputs.has_support) files["heddle/support.cpp"] = program.support_text;
  files["Makefile"] = makefile_text(inputs);
  return files;
}

std::set<Path> earlier_export(const Path& folder) {
  if (!exists(folder / manifest_name)) return {};
  std::istringstream lines(read_file(folder / manifest_name));
  std::string line;
  if (!std::getline(lines, line) || line != manifest_heading) return {};
  std::set<Path> names;
  while (std::getline(lines, line)) {
    const Path name = Path(line).lexically_normal();
    if (!name.empty() && name.is_relative() && *name.begin() != "..") names.insert(name);
  }
  return names;
}

void clear_the_way(const std::set<Path>& names, const Path& folder) {
  const std::set<Path> earlier = earlier_export(folder);
  for (const Path& name : names) {
    if (earlier.contains(name) || !exists(symlink_status(folder / name))) continue;
    throw HarnessError("cannot export: '" + (folder / name).string() +
                       "' is in the way, and no earlier export wrote it");
  }
  remove_all(folder / objects_name);
  for (const Path& name : earlier) std::filesystem::remove(folder / name);
}

}  // namespace

void export_program(const DropInProgram& program, const Path& folder) {
  const SourceTree tree(program);
  const std::map<Path, std::string> files = exported_files(program, tree);
  std::set<Path> names = {manifest_name, objects_name, "program"};
  for (const auto& [name, text] : files) {
    if (name.string().find('\n') != std::string::npos) {
      throw HarnessError("cannot export '" + name.string() + "', whose name holds a line break");
    }
    names.insert(name);
  }
  clear_the_way(names, folder);

  std::string manifest = std::string(manifest_heading) + '\n';
  for (const Path& name : names) manifest += name.string() + '\n';
  write_file(folder / manifest_name, manifest);
  for (const Path& each : tree.folders())
    create_directories(folder / ("src" / each).lexically_normal());
  for (const auto& [name, text] : files) write_file(folder / name, text);
}

}  // namespace heddle

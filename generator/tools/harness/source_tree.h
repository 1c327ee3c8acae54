// Where the user's files go in a copy of their folders, so that relative includes still resolve.
#pragma once

#include <set>

#include "generator/support/files.h"
#include "generator/tools/harness/run_program.h"

namespace heddle {

class SourceTree {
 public:
  explicit SourceTree(const DropInProgram& program);

  // Relative to the top of the copy.
  Path place_of(const Path& original) const;
  bool holds(const Path& original) const;

  // Includes each folder that an include only passes through, as "a/../b.h" does.
  const std::set<Path>& folders() const { return folders_; }

 private:
  Path root_;  // The deepest folder that no file's path leaves.
  std::set<Path> folders_;
};

// Absolute, with no "." or "..". Links stay, since the copy has plain folders in their place.
Path plain_path(const Path& path);

}  // namespace heddle

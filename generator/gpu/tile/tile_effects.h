// What a kernel's statements do to shared tiles, and to the arrays that are copied to and from
// them.
#pragma once

#include <map>
#include <string>

#include "ir/uses.h"

namespace heddle {

struct TileEffects {
  ir::VarSet read, written, added;  // Tiles. Adds are atomic.
  ir::VarSet awaited;               // Those that are written asynchronously.
  ir::VarSet stage_variables;       // What the tiles' first subscripts read.
  ir::VarSet loaded, stored;        // Arrays in global memory,
  ir::VarSet sources, targets;      // and those of them that a copy reads or writes.
};

class TileUses {
 public:
  explicit TileUses(const ir::Block& kernel);

  const std::map<std::string, ir::Allocate>& tiles() const { return tiles_; }
  // A Routine has its effects where it is called.
  TileEffects effects_of(const ir::Block& block) const;

 private:
  void add(const ir::Stmt& stmt, TileEffects& effects) const;
  const ir::Var& behind(const ir::Var& array) const;

  ir::VarSet pointees_;  // The tiles, by the names of pointers into them.
  std::map<std::string, ir::Allocate> tiles_;
  std::map<std::string, ir::Routine> routines_;
};

}  // namespace heddle

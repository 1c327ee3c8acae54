#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "ir/program.h"

namespace heddle::ir {

// A name without the ".N" that tells namesakes apart.
std::string stem_of(std::string_view name);

// Hands out variables whose names are new to one function.
class Names {
 public:
  Names() = default;
  explicit Names(const Function& function);

  Var fresh(std::string_view hint, const Type& type);

  // Named after another variable: "x" and "vec" give "x_vec".
  Var derived(const Var& origin, std::string_view suffix, const Type& type);

  // The block with a fresh name for all that it declares.
  Block renewed(Block block);

 private:
  using Set = std::set<std::string>;

  bool is_taken(const std::string& name) const;
  void take(const std::string& name);

  // Passes copy this to try something out, so copies share all but the newest names.
  std::shared_ptr<Set> older_ = std::make_shared<Set>();
  Set newer_;
};

}  // namespace heddle::ir

// Keeps, for each kernel, the remarks that were made on it and on the kernels that it came from.
//
// A remark has a place in the source, which all of a nest's variants share. So each pass that
// speaks or splits is run again on a copy, in which a kernel's place is its number.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "generator/support/pass.h"
#include "generator/tools/explain/report.h"

namespace heddle::explain {

class RewriteLog {
 public:
  void observe(const Pass& pass, const ir::Program& after, const PassContext& context);

  // In the order of the kernels.
  const std::vector<std::vector<Rewrite>>& rewrites() const { return rewrites_; }

 private:
  void follow(const Pass& pass, const PassContext& context);

  ir::Program before_;
  std::string_view mapping_pass_;
  size_t heard_ = 0;  // Diagnostics.
  std::vector<std::vector<Rewrite>> rewrites_;
};

}  // namespace heddle::explain

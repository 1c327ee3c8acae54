// The emitted code of one launcher, with the way from each line back to the source.
//
// Each statement is given its number for a place, and the printer's #line directives tell where
// that number lands.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/accesses.h"
#include "generator/tools/explain/report.h"
#include "generator/tools/options/options.h"
#include "ir/program.h"

namespace heddle::explain {

class Listing {
 public:
  // `normal` is the function as the user wrote it, in normal form.
  Listing(ir::Program lowered, const ir::Function& normal, Options options);

  // The program with numbers for places, which the members below take.
  const ir::Program& numbered() const { return numbered_; }
  size_t first_line(const ir::SourceLocation& number) const;
  size_t last_line(const ir::SourceLocation& number) const;

  const std::vector<ListingLine>& lines() const { return lines_; }

 private:
  using Origins = std::vector<ir::SourceLocation>;

  ir::SourceLocation number(Origins origins);
  ir::Block number(const ir::Block& block, const Origins& around, const std::vector<Access>& nest);
  void read(const std::string& text);

  std::shared_ptr<const ir::SourceFile> numbers_ =
      std::make_shared<const ir::SourceFile>(ir::SourceFile{"statement"});
  ir::Program numbered_;
  std::vector<Origins> origins_{1};               // By number, from 1.
  std::vector<std::pair<size_t, size_t>> spans_;  // Likewise: first and last lines.
  std::vector<ListingLine> lines_;
};

}  // namespace heddle::explain

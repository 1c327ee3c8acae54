#include "generator/tools/explain/listing.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "generator/gpu/finish/merge_variants.h"
#include "generator/tools/compile/target_files.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

using namespace ir;

void add_once(const SourceLocation& location, std::vector<SourceLocation>& origins) {
  const auto is_same = [&](const SourceLocation& it) {
    return it.file == location.file && it.line == location.line;
  };
  if (location.file && std::ranges::none_of(origins, is_same)) origins.push_back(location);
}

// Lowering makes its statements anew. They are traced to the nest's accesses of the arrays that
// they use, or that a tile or a vector such as a_tile is named after.
std::vector<SourceLocation> origins_of(const Stmt& stmt, const std::vector<Access>& nest) {
  std::vector<SourceLocation> exact;
  std::vector<SourceLocation> traced;
  const auto trace = [&](const Var& array) {
    for (const Access& it : nest) {
      const bool is_named_after = array.name.starts_with(stem_of(it.array.name) + "_") &&
                                  std::ranges::count(nest, array, &Access::array) == 0;
      if (it.array == array || is_named_after) add_once(it.location, traced);
    }
  };
  add_once(stmt.location(), exact);
  if (stmt.as<Store>()) trace(stmt.as<Store>()->array);
  if (stmt.as<Allocate>()) trace(stmt.as<Allocate>()->array);
  for (const Expr& operand : operands_of(stmt)) {
    visit_exprs(operand, [&](const Expr& it) {
      if (it.as<Address>()) trace(it.as<Address>()->array);
      if (!it.as<Load>()) return;
      add_once(it.as<Load>()->location, exact);
      trace(it.as<Load>()->array);
    });
  }
  return exact.empty() ? traced : exact;
}

Block loop_at(const SourceLocation& location, const Function& function) {
  Block found;
  visit_stmts(function.body, [&](const Stmt& it) {
    if (found.empty() && it.as<ForLoop>() && place_of(it.location()) == place_of(location))
      found = {it};
  });
  return found;
}

}  // namespace

Listing::Listing(Program lowered, const Function& normal, Options options)
    : numbered_(std::move(lowered)) {
  const auto renumber = [&](Function& function) {
    const std::vector<Access> nest = accesses_in(loop_at(function.location, normal));
    Origins whole;
    add_once(function.location, whole);
    function.location = number(whole);
    function.body = number(function.body, whole, nest);
  };
  for (Function& kernel : numbered_.kernels) {
    // The instances of a template share its lines.
    const Function& first =
        *std::ranges::find(numbered_.kernels, kernel.template_name, &Function::template_name);
    if (kernel.template_name.empty() || &first == &kernel) {
      renumber(kernel);
    } else {
      kernel = modelled_on(first, kernel);
    }
  }
  renumber(numbered_.host);
  options.line_directives = true;
  read(emit_source({numbered_}, options));
}

SourceLocation Listing::number(Origins origins) {
  origins_.push_back(std::move(origins));
  return {numbers_, static_cast<int>(origins_.size()) - 1};
}

Block Listing::number(const Block& block, const Origins& around, const std::vector<Access>& nest) {
  Block result;
  for (const Stmt& stmt : block) {
    Origins origins = origins_of(stmt, nest);
    if (origins.empty()) origins = around;
    const SourceLocation place = number(origins);
    const Stmt inside =
        map_bodies(stmt, [&](const Block& it) { return number(it, origins, nest); });
    result.emplace_back(StmtNode{inside.node().kind, place});
  }
  return result;
}

void Listing::read(const std::string& text) {
  spans_.resize(origins_.size());
  size_t number = 0;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim('\n'), '\n')) {
    if (line.consume_front("#line ")) {
      if (line.consumeInteger(10, number) || !line.contains(numbers_->name)) number = 0;
      continue;
    }
    lines_.push_back({line.str(), origins_[number]});
    auto& [first, last] = spans_[std::exchange(number, 0)];
    last = lines_.size();
    if (first == 0) first = last;
  }
}

size_t Listing::first_line(const SourceLocation& number) const {
  // A test and its one statement may share a line, which then has the statement's number.
  for (size_t at = number.line; at < spans_.size(); ++at) {
    if (spans_[at].first != 0) return spans_[at].first;
  }
  return 0;
}

size_t Listing::last_line(const SourceLocation& number) const { return spans_[number.line].second; }

}  // namespace heddle::explain

// Subscripts inside unrolled loops, as a base and a small offset.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// Whether the loop is unrolled, and has constant bounds.
bool is_written_out(const ir::ForLoop& loop);
// Whether the statement is any other ForLoop.
bool is_rolled(const ir::Stmt& stmt);

struct BaseAndOffset {
  Polynomial base;    // Has no constant, and none of the loops' counters.
  Polynomial offset;  // Has nothing else.
  int64_t least = 0;  // Of the offset, which takes both values.
  int64_t greatest = 0;
};

// The loops have constant bounds. Nothing if they have no trip, or a term belongs to both parts.
std::optional<BaseAndOffset> split_offset(const ir::Expr& value,
                                          const std::vector<ir::ForLoop>& unrolled);

// Replaces each load through a pointer. The rewriter is also given the unrolled loops around it.
using LoadRewriter = std::function<ir::Expr(const ir::Load&, const std::vector<ir::ForLoop>&)>;
ir::Block rewrite_loads(const ir::Block& block, const LoadRewriter& rewriter,
                        const std::vector<ir::ForLoop>& unrolled = {});

// A term as the factors that the launcher knows, the coefficient among them, and the rest.
struct TermParts {
  ir::Expr known, rest;
  bool is_constant = true;  // `known` is only the coefficient.
};
TermParts parts_of(const Polynomial::Term& term, const Domain& launcher);

// What the launcher tests before it picks a kernel.
class Tests {
 public:
  void add(const ir::Expr& test);
  void add_multiple(const ir::Expr& value, int64_t of);
  ir::Expr all() const;

 private:
  std::vector<ir::Expr> tests_;
};

}  // namespace heddle

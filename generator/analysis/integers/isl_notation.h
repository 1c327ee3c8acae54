// Polynomials as isl's text, and isl's expressions as IR.
#pragma once

#include <isl/cpp.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "generator/analysis/integers/domain.h"

namespace heddle {

// Counters are named c and their place in `counters`. Values that the launcher knows are named p
// and their place in `parameters`, which gains the new ones. Nothing if the value is not affine.
std::optional<std::string> affine_text(const Polynomial& value,
                                       const std::vector<ir::Var>& counters, const Domain& launcher,
                                       std::vector<ir::Expr>& parameters);

// Says low + gap <= high, exactly or not at all.
std::optional<std::string> ordering_text(const ir::Expr& low, const ir::Expr& high, int gap,
                                         const std::vector<ir::Var>& counters,
                                         const Domain& launcher, std::vector<ir::Expr>& parameters);

// Such as "c2, c3".
std::string name_list(char letter, size_t first, size_t end);
size_t number_in(const std::string& name);

// `relations` between braces, after the list of parameters.
std::string with_parameters(size_t parameters, const std::string& relations);

// What isl gives is of a form that is not worth having.
struct Unfit {};

ir::Expr value_of(const isl::ast_expr& expr,
                  const std::function<ir::Expr(const std::string&)>& value_named);

// Its failures, such as the end of the budget, become exceptions.
using IslContext = std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)>;
IslContext isl_with_budget(unsigned long operations);

}  // namespace heddle

#include "generator/gpu/finish/settle_constants.h"

#include <algorithm>
#include <optional>

#include "generator/parallelize/nests/simplify_program.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

class Settler {
 public:
  explicit Settler(const Function& kernel) : kernel_(kernel), names_(kernel) {}

  Block settled(const Block& block) {
    Block code;
    for (const Stmt& original : block) {
      const Stmt stmt = map_operands(original, [&](const Expr& it) { return decided(it); });
      const auto* branch = stmt.as<IfThenElse>();
      const auto* loop = stmt.as<ForLoop>();
      if (const auto holds = branch ? value_of(branch->condition) : std::nullopt) {
        append(code, spliced(*holds != 0 ? branch->then_body : branch->else_body));
      } else if (loop && has_one_trip(*loop)) {
        append(code, spliced(substitute(loop->body, {{loop->counter.name, loop->begin}})));
      } else {
        code.push_back(map_bodies(stmt, [&](const Block& body) { return settled(body); }));
      }
    }
    return code;
  }

  bool has_changed() const { return has_changed_; }

 private:
  // The same in every instance.
  std::optional<int64_t> value_of(const Expr& expr) const {
    bool varies = false;
    visit_exprs(expr, [&](const Expr& it) {
      varies |= it.as<IntConst>() && std::ranges::count(kernel_.template_parameters, it) > 0;
    });
    return varies ? std::nullopt : evaluate(expr);
  }

  Expr decided(const Expr& expr) {
    return rewrite_exprs(expr, [&](const Expr& it) {
      const auto holds = it.type().is_bool() ? value_of(it) : std::nullopt;
      if (!holds || it == constant(bool_type, *holds)) return it;
      has_changed_ = true;
      return constant(bool_type, *holds);
    });
  }

  bool has_one_trip(const ForLoop& loop) const {
    const auto begin = value_of(loop.begin);
    const auto end = value_of(loop.end);
    const auto step = loop.step ? value_of(loop.step) : 1;
    return begin && end && step && *begin < *end && *end - *step <= *begin &&
           !exits_early(loop.body);
  }

  // For a block that loses its scope.
  Block spliced(const Block& block) {
    has_changed_ = true;
    Block renamed = block;
    for (const Stmt& stmt : block) {
      if (!stmt.as<Declare>() && !stmt.as<Allocate>()) continue;
      const Var& var = stmt.as<Declare>() ? stmt.as<Declare>()->var : stmt.as<Allocate>()->array;
      renamed = rename(renamed, var, names_.fresh(var.name, var.type));
    }
    return settled(renamed);
  }

  const Function& kernel_;
  Names names_;
  bool has_changed_ = false;
};

}  // namespace

Program settle_constants(Program program, const PassContext& context) {
  for (Function& kernel : program.kernels) {
    Settler settler(kernel);
    kernel.body = settler.settled(kernel.body);
    // A decided branch may have been a variable's only reader.
    if (settler.has_changed()) kernel = simplify_program({kernel}, context).host;
  }
  return program;
}

}  // namespace heddle

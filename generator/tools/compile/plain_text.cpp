#include "generator/tools/compile/plain_text.h"

#include <fmt/format.h>

#include <set>

#include "generator/emit/code_writer.h"
#include "generator/emit/expr_printer.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/records.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Namesakes share one spelling, which is the user's.
Var under_stem(const Var& var) { return {stem_of(var.name), var.type}; }

Expr plain(const Expr& expr) {
  const Type& type = expr.type();
  if (const auto* it = expr.as<Cast>()) {
    const bool is_count = type.is_integer() && it->operand.as<Call>() &&
                          it->operand.as<Call>()->intrinsic == Intrinsic::Ceil &&
                          it->operand.type().is_integer();
    return is_count || holds_all_values(type, it->operand.type()) ? it->operand : expr;
  }
  if (const auto* it = expr.as<IntConst>(); it && type.is_integer()) {
    if (!it->name.empty()) return Var{it->name, type};
    return wrap_to(int_type, it->value) == it->value ? constant(int_type, it->value) : expr;
  }
  if (const auto* it = expr.as<Call>()) {
    if (it->intrinsic == Intrinsic::TilesIn)
      return call(type, Intrinsic::Ceil,
                  {binary(BinaryOp::Div, it->arguments[0], it->arguments[1])});
    if (it->intrinsic == Intrinsic::Fetch && it->arguments[0].as<Address>()) {
      const Address& cell = *it->arguments[0].as<Address>();
      return load(cell.array, cell.subscripts);
    }
  }
  if (const auto* it = expr.as<Load>()) return load(under_stem(it->array), it->subscripts);
  if (const auto* it = expr.as<Address>()) return address(under_stem(it->array), it->subscripts);
  return expr.as<Var>() ? Expr(under_stem(*expr.as<Var>())) : expr;
}

// Takes out the marks for CodeWriter, and the helpers' namespace.
std::string unmarked(const std::string& marked) {
  std::string text;
  for (const char it : marked) {
    if (it == layout::gap[0] || it == layout::hang[0]) text += ' ';
    if (static_cast<unsigned char>(it) >= ' ') text += it;
    if (const std::string_view scope = "heddle::"; text.ends_with(scope))
      text.resize(text.size() - scope.size());
  }
  return text;
}

std::string array_of(const Expr& span, const Substitution& definitions) {
  const Expr value = substitute(span, definitions);
  for (const Call& it : exprs_in<Call>(value)) {
    if (it.intrinsic == Intrinsic::Span || it.intrinsic == Intrinsic::SpanOfRows ||
        it.intrinsic == Intrinsic::AllocationOf)
      return plain_text(it.arguments.front());
  }
  return plain_text(span);
}

}  // namespace

std::string plain_text(const Expr& expr) {
  const Expr shown = rewrite_exprs(expr, plain);
  std::set<std::string> names;
  visit_exprs(shown, [&](const Expr& it) {
    if (it.as<Var>()) names.insert(it.as<Var>()->name);
    if (it.as<Load>()) names.insert(it.as<Load>()->array.name);
    if (it.as<Address>()) names.insert(it.as<Address>()->array.name);
  });
  Identifiers identifiers({});
  for (const std::string& name : names) identifiers.declare(name);
  return unmarked(ExprPrinter(identifiers, {}).exact(shown));
}

std::vector<Claim> parts_of(const Claim& claim, bool all) {
  if (const auto* negated = claim.test.as<Unary>(); negated && negated->op == UnaryOp::Not)
    return parts_of({negated->operand, !claim.holds}, all);
  const auto* both = as_binary(claim.test, all == claim.holds ? BinaryOp::And : BinaryOp::Or);
  if (!both) return {claim};
  std::vector<Claim> found = parts_of({both->left, claim.holds}, all);
  append(found, parts_of({both->right, claim.holds}, all));
  return found;
}

std::string in_words(const Claim& claim, const Substitution& definitions) {
  for (const bool all : {true, false}) {
    const std::vector<Claim> parts = parts_of(claim, all);
    if (parts.size() == 1) continue;
    const auto words = mapped(parts, [&](const Claim& it) {
      const std::string text = in_words(it, definitions);
      return parts_of(it, !all).size() > 1 ? "(" + text + ")" : text;
    });
    return fmt::to_string(fmt::join(words, all ? " and " : " or "));
  }
  const auto [test, holds] = parts_of(claim, true).front();
  if (const Call* apart = as_call(test, Intrinsic::Apart)) {
    return fmt::format("{} {} {}", array_of(apart->arguments[0], definitions),
                       holds ? "does not overlap" : "overlaps",
                       array_of(apart->arguments[1], definitions));
  }
  const auto is_rehearsed = [](const Expr& it) { return it.type() == records::rehearsal; };
  if (any_expr(test, is_rehearsed)) {
    return as_binary(test, BinaryOp::Equal) ? "values may pass between iterations through scratch"
                                            : "its iterations are few and long";
  }
  const auto named = test.as<Var>() ? definitions.find(test.as<Var>()->name) : definitions.end();
  if (named != definitions.end() && as_call(named->second, Intrinsic::RowsAreApart))
    return holds ? "no row overlaps another or an array" : "a row overlaps another or an array";
  if (holds) return plain_text(test);
  const auto* it = test.as<Binary>();
  const bool flips = it && is_comparison(it->op) && !it->left.type().is_float();
  return plain_text(flips ? binary(opposite(it->op), it->left, it->right)
                          : unary(UnaryOp::Not, test));
}

}  // namespace heddle

// The algorithms of the C++ library, on ranges of numbers that lie side by side.
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

// A rule is an argument's number, `r` or `w`, and the two arguments between which its length lies.
// With one, that is the count. A rule for an argument that is no iterator does not apply.
constexpr std::pair<const char*, const char*> algorithms[] = {
    {"fill iota generate sort stable_sort reverse replace", "0w01"},
    {"fill_n generate_n", "0w1"},
    {"copy move partial_sum adjacent_difference", "0r01 2w01"},
    {"copy_n", "0r1 2w1"},
    {"for_each accumulate reduce count count_if find find_if all_of any_of none_of min_element "
     "max_element is_sorted lower_bound upper_bound binary_search",
     "0r01"},
    {"inner_product transform_reduce", "0r01 2r01"},
    {"transform", "0r01 2w01 3w01"},
    {"swap_ranges", "0w01 2w01"},
    {"nth_element partial_sort", "0w02"},
};

bool is_iterator_of_numbers(const clang::Expr* argument) {
  const clang::QualType cell = cell_behind(argument->getType());
  return !cell.isNull() && cell->isArithmeticType() && argument->isPRValue();
}

// Those of a lambda, of which a generic one has one for each use. None for anything else.
std::vector<const clang::FunctionDecl*> call_operators(clang::QualType type) {
  const clang::CXXRecordDecl* closure = type->getAsCXXRecordDecl();
  if (closure == nullptr || !closure->isLambda()) return {};
  if (!closure->isGenericLambda()) return {closure->getLambdaCallOperator()};
  const auto instances = closure->getDependentLambdaCallOperator()->specializations();
  return {instances.begin(), instances.end()};
}

bool may_change_argument(const clang::FunctionDecl* function) {
  return llvm::any_of(function->parameters(), [](const clang::ParmVarDecl* it) {
    return it->getType()->isReferenceType() && !it->getType()->getPointeeType().isConstQualified();
  });
}

}  // namespace

std::optional<Summarizer::Value> Summarizer::call_algorithm(const clang::FunctionDecl& callee,
                                                            Arguments arguments,
                                                            const std::vector<Value>& values,
                                                            const Value& target) {
  if (!callee.isInStdNamespace() || callee.getIdentifier() == nullptr || arguments.size() < 2)
    return std::nullopt;
  const llvm::StringRef name = callee.getName();
  if (name == "clamp" && arguments.size() == 3 && arguments[0]->getType()->isArithmeticType())
    return clamped(values, arguments[0]->getType());
  const auto* known = llvm::find_if(algorithms, [&](const auto& it) {
    return llvm::is_contained(llvm::split(it.first, ' '), name);
  });
  const auto is_plain = [](const clang::Expr* it) {
    const clang::CXXRecordDecl* record = it->getType()->getAsCXXRecordDecl();
    return is_iterator_of_numbers(it) || it->getType()->isArithmeticType() ||
           !call_operators(it->getType()).empty() ||
           (record != nullptr && record->isInStdNamespace() && record->isEmpty());
  };
  if (known == std::end(algorithms) || !is_iterator_of_numbers(arguments[0]) ||
      !llvm::all_of(arguments, is_plain))
    return std::nullopt;

  const auto pointer = [&](char digit) {
    const size_t at = digit - '0';
    return arguments[at]->getType()->isRecordType() ? fetch(values[at], 8) : values[at];
  };
  const auto cell = [&](char digit) {
    return bytes_of(cell_behind(arguments[digit - '0']->getType()));
  };
  const bool may_write = llvm::any_of(arguments, [](const clang::Expr* it) {
    return llvm::any_of(call_operators(it->getType()), may_change_argument);
  });
  repeat([&] {
    for (const llvm::StringRef rule : llvm::split(known->second, ' ')) {
      const size_t at = rule[0] - '0';
      if (at >= arguments.size() || !is_iterator_of_numbers(arguments[at])) continue;
      const Term count =
          rule.size() == 3
              ? as_number(pointer(rule[2]))
              : script_.apply("/", distance(pointer(rule[2]), pointer(rule[3])), cell(rule[2]));
      const bool is_second_input = name == "transform" && at == 2 && arguments.size() == 5;
      touch((rule[1] == 'r' || is_second_input) && !may_write ? "read" : "write", pointer(rule[0]),
            script_.apply("*", count, cell(rule[0])));
    }
    for (const auto& [argument, value] : llvm::zip(arguments, values)) {
      if (argument->isGLValue()) read(value, argument->getType());
      for (const clang::FunctionDecl* it : call_operators(argument->getType()))
        call_on_announced_cells(*it, value);
    }
  });
  if (!name.ends_with("_element") && !name.starts_with("find") && !name.ends_with("_bound"))
    return Value{};
  const Value found =
      moved(pointer('0'), script_.apply("..", Term::of(0), distance(pointer('0'), pointer('1'))));
  keep(target, 8, found);
  return found;
}

// A reference to a copy, since no script chooses between a temporary and a cell in memory.
Summarizer::Value Summarizer::clamped(const std::vector<Value>& addresses, Type type) {
  const Term value = as_number(read(addresses[0], type));
  const Term low = as_number(read(addresses[1], type));
  const Term high = as_number(read(addresses[2], type));
  const Term inside = script_.selected(script_.apply("<", high, value), high, value);
  const Value result = new_object(Home::Local);
  if (type->isSignedIntegerType())
    write(result, type, {script_.selected(script_.apply("<", value, low), low, inside)});
  return result;
}

// The address of a cell that it takes by reference could lead anywhere.
void Summarizer::call_on_announced_cells(const clang::FunctionDecl& lambda, const Value& closure) {
  const size_t calls = calls_;
  std::vector<Value> cells;
  for (const clang::ParmVarDecl* it : lambda.parameters()) {
    const bool is_reference = it->getType()->isReferenceType();
    cells.push_back(is_reference || it->getType()->isRecordType() ? new_object(Home::Local)
                                                                  : Value{});
    const bool is_pointed_at = holds(lambda.getBody(), [&](const clang::Stmt& stmt) {
      const auto* unary = dyn_cast<clang::UnaryOperator>(&stmt);
      return unary != nullptr && unary->getOpcode() == clang::UO_AddrOf &&
             variable_named(unary->getSubExpr()->IgnoreParens()) == it;
    });
    if (is_pointed_at) unseen();
  }
  call_function(lambda, closure, cells, new_object(Home::Local), 0);
  if (calls_ != calls) unseen();
}

}  // namespace heddle::frontend

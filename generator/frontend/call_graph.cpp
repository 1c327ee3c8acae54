#include "generator/frontend/call_graph.h"

#include "generator/frontend/syntax.h"
#include "generator/target/thresholds/regions.h"

namespace heddle::frontend {

std::vector<std::string> aliases_of(const clang::FunctionDecl& function) {
  std::vector<std::string> aliases{function.getNameAsString()};
  for (const clang::DeclContext* scope = function.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (named == nullptr || named->getIdentifier() == nullptr) continue;
    aliases.push_back(named->getNameAsString() + "::" + aliases.back());
  }
  return aliases;
}

CallGraph::CallGraph(const std::vector<const clang::FunctionDecl*>& functions,
                     const Reading& reading)
    : reading_(reading) {
  for (const clang::FunctionDecl* function : functions) {
    if (!function->doesThisDeclarationHaveABody() || function->isDependentContext()) continue;
    visit_all(function->getBody(), [&](const clang::Stmt& it) { add(it, *function); });
  }
}

void CallGraph::add(const clang::Stmt& stmt, const clang::FunctionDecl& owner) {
  const auto is_users = [](const clang::FunctionDecl* it) {
    return it != nullptr && !is_in_system_header(*it);
  };
  if (const clang::FunctionDecl* callee = callee_of(stmt); is_users(callee)) {
    places_.try_emplace(&stmt, uses_.size());
    uses_.push_back({key_of(*callee), key_of(owner)});
    if (const auto* call = dyn_cast<clang::CallExpr>(&stmt)) {
      calls_[callee->getCanonicalDecl()].push_back(call);
      plain_.insert(call->getCallee()->IgnoreParenImpCasts());
    }
  }
  const auto* read = dyn_cast<clang::ImplicitCastExpr>(&stmt);
  if (read != nullptr && read->getCastKind() == clang::CK_LValueToRValue)
    plain_.insert(read->getSubExpr()->IgnoreParens());
  const auto* name = dyn_cast<clang::DeclRefExpr>(&stmt);
  if (name == nullptr || plain_.contains(name)) return;
  exposed_.insert(name->getDecl()->getCanonicalDecl());
  if (const auto* function = dyn_cast<clang::FunctionDecl>(name->getDecl()); is_users(function))
    uses_.push_back({key_of(*function)});
}

std::vector<size_t> CallGraph::calls_in(llvm::ArrayRef<const clang::Stmt*> run) const {
  std::vector<size_t> found;
  for (const clang::Stmt* stmt : run) {
    visit_all(stmt, [&](const clang::Stmt& it) {
      if (places_.contains(&it)) found.push_back(places_.at(&it));
    });
  }
  return found;
}

size_t CallGraph::count_calls(const clang::FunctionDecl& function) const {
  return listed_for(calls_, function.getCanonicalDecl()).size();
}

std::string CallGraph::key_of(const clang::FunctionDecl& function) const {
  const clang::SourceManager& sources = reading_.context.getSourceManager();
  const std::string name = aliases_of(function).back();
  if (function.isExternallyVisible()) return name;
  return name + " in " +
         reading_.locate(sources.getLocForStartOfFile(sources.getMainFileID())).file->name;
}

bool CallGraph::is_private(const clang::FunctionDecl& function) const {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return (method == nullptr || !method->isVirtual()) &&
         (!function.isExternallyVisible() || !reading_.request.wants_launchers);
}

std::optional<int64_t> CallGraph::value_of(const clang::Expr& expr, int depth) const {
  if (!expr.getType()->isIntegerType() || expr.isValueDependent()) return {};
  if (clang::Expr::EvalResult it; expr.EvaluateAsInt(it, reading_.context))
    return it.Val.getInt().tryExtValue();
  const clang::VarDecl* variable = variable_named(expr.IgnoreParenImpCasts());
  const auto value = variable != nullptr ? value_of(*variable, depth) : std::nullopt;
  const bool fits =
      reading_.context.getTypeSize(expr.getType()) >= 32 && value >= 0 && value <= INT32_MAX;
  return fits ? value : std::nullopt;
}

std::optional<int64_t> CallGraph::value_of(const clang::VarDecl& variable, int depth) const {
  if (depth > thresholds::most_constant_hops || !variable.isLocalVarDeclOrParm() ||
      variable.isLocalExternDecl() || exposed_.contains(variable.getCanonicalDecl()))
    return {};
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (parameter == nullptr)
    return variable.hasInit() ? value_of(*variable.getInit(), depth + 1) : std::nullopt;
  const auto* function = dyn_cast<clang::FunctionDecl>(parameter->getDeclContext());
  // Another input's calls are not in this tree.
  if (function == nullptr || !is_private(*function) || function->isOverloadedOperator() ||
      (function->isExternallyVisible() && reading_.request.files.size() > 1) ||
      exposed_.contains(function->getCanonicalDecl()))
    return {};
  std::optional<int64_t> common;
  const unsigned at = parameter->getFunctionScopeIndex();
  for (const clang::CallExpr* call : listed_for(calls_, function->getCanonicalDecl())) {
    const auto value =
        at < call->getNumArgs() ? value_of(*call->getArg(at), depth + 1) : std::nullopt;
    if (!value || (common && common != value)) return {};
    common = value;
  }
  return common;
}

}  // namespace heddle::frontend

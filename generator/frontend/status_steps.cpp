// Reduces functions to the steps that read, clear or raise the status, and to their calls.
#include <clang/AST/ParentMap.h>
#include <clang/Analysis/CFG.h>

#include <cerrno>
#include <utility>

#include "generator/frontend/float_environment.h"
#include "generator/frontend/semantics/math_library.h"
#include "generator/frontend/status_flow.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {
namespace {

using llvm::dyn_cast_or_null;
using llvm::isa_and_nonnull;

llvm::StringRef library_name(const clang::FunctionDecl* function) {
  if (function == nullptr || function->getIdentifier() == nullptr) return {};
  llvm::StringRef name = function->getName();
  return name.consume_front("__builtin_") || function->isExternC() ? name : "";
}

// What one expression of a function does to the status, apart from its operands and callees.
class StatusEffects {
 public:
  StatusEffects(const clang::FunctionDecl& function, const clang::ASTContext& context)
      : context_(context),
        body_(function.getBody()),
        parents_(function.getBody()),
        is_users_(!is_in_system_header(function)) {}

  bool is_users() const { return is_users_; }

  StatusStep of(const clang::Expr& expr) const {
    const auto* call = dyn_cast<clang::CallExpr>(&expr);
    const llvm::StringRef name = library_name(call != nullptr ? call->getDirectCallee() : nullptr);
    // The library's own uses of errno, as in std::stoi, leave it as it was or report a failure.
    StatusStep step = is_users_ ? use_by(expr, name) : StatusStep{};
    if (operates_on_floats(expr)) step.raises = status::flags;
    if (context_.getLangOpts().MathErrno && may_set_errno(name)) step.raises |= status::error;
    if (name == "lgamma" || name == "lgammaf") step.raises |= status::gamma_sign;
    return step;
  }

  // Null unless `expr` names a function for another purpose than to call it.
  const clang::FunctionDecl* function_pointed_at(const clang::Expr& expr) const {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&expr);
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(name ? name->getDecl() : nullptr);
    if (function == nullptr) return nullptr;
    const auto* call = dyn_cast_or_null<clang::CallExpr>(user_of(expr));
    return call != nullptr && call->getDirectCallee() == function ? nullptr : function;
  }

 private:
  StatusStep use_by(const clang::Expr& expr, llvm::StringRef name) const {
    if (is_signgam(expr)) return use_of_variable(expr, status::gamma_sign);
    if (const auto* text = dyn_cast<clang::StringLiteral>(&expr))
      return {.reads = text->getBytes().contains("%m") ? status::error_reported : 0};
    const auto* call = dyn_cast<clang::CallExpr>(&expr);
    if (call == nullptr) return {};
    if (name == "__errno_location") {
      const auto* variable = dyn_cast_or_null<clang::UnaryOperator>(user_of(expr));
      return use_of_variable(variable != nullptr ? *variable : expr, status::error);
    }
    if (llvm::is_contained({"perror", "err", "warn", "verr", "vwarn"}, name))
      return {.reads = status::error_reported};
    if (name == "feclearexcept") return {.clears = flags_in(*call).value_or(0)};
    if (name == "fetestexcept" || name == "fegetexceptflag")
      return {.reads = flags_in(*call).value_or(status::flags)};
    if (llvm::is_contained(
            {"fegetenv", "feholdexcept", "feupdateenv", "_mm_getcsr", "ia32_stmxcsr"}, name))
      return {.reads = status::flags};
    return {.clears = may_report_failure(*call, name) ? status::error_reported : 0};
  }

  StatusStep use_of_variable(const clang::Expr& variable, Status parts) const {
    const clang::Stmt* user = user_of(variable);
    if (isa_and_nonnull<clang::UnaryOperator, clang::DeclStmt>(user) && !is_loaded(variable))
      return {.reads = parts, .takes_address = true};
    const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user);
    const bool is_left = binary != nullptr && binary->getLHS()->IgnoreParenCasts() == &variable;
    if (is_left && binary->getOpcode() == clang::BO_Assign) return {.clears = parts};
    if (parts != status::error) return {.reads = parts};
    if (binary != nullptr && binary->isEqualityOp()) {
      const auto code = number_of(*(is_left ? binary->getRHS() : binary->getLHS()));
      return {.reads = !code || llvm::is_contained({0, EDOM, ERANGE}, *code) ? parts : 0};
    }
    const auto* call = dyn_cast_or_null<clang::CallExpr>(user);
    if (call != nullptr && library_name(call->getDirectCallee()).starts_with("strerror"))
      return {.reads = status::error_reported};
    const bool is_copied = isa_and_nonnull<clang::CallExpr, clang::CXXConstructExpr,
                                           clang::DeclStmt, clang::ReturnStmt>(user) ||
                           (binary != nullptr && binary->getOpcode() == clang::BO_Assign);
    return {.reads = is_copied && !names_math_error() ? status::error_reported : parts};
  }

  // What errno holds after such a call is that call's to say.
  bool may_report_failure(const clang::CallExpr& call, llvm::StringRef name) const {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || !is_in_system_header(*callee->getFirstDecl())) return false;
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(callee)) {
      const llvm::StringRef owner = method->getParent()->getName();
      return owner == "basic_ios" || owner.ends_with("fstream");
    }
    return !name.empty() && call.getNumArgs() > 0 && parents_.isConsumedExpr(&call) &&
           !operates_on_floats(call) && !is_math_function(name) &&
           !callee->hasAttr<clang::PureAttr>() && !callee->hasAttr<clang::ConstAttr>();
  }

  bool names_math_error() const {
    return holds(body_, [&](const clang::Stmt& it) {
      const auto* number = dyn_cast<clang::IntegerLiteral>(&it);
      return number != nullptr && (number->getValue() == EDOM || number->getValue() == ERANGE) &&
             number->getLocation().isMacroID();
    });
  }

  const clang::Stmt* user_of(const clang::Expr& expr) const {
    return parents_.getParentIgnoreParenCasts(&expr);
  }

  bool is_loaded(const clang::Expr& variable) const {
    const auto* cast = dyn_cast_or_null<clang::CastExpr>(parents_.getParentIgnoreParens(&variable));
    return cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue;
  }

  std::optional<int64_t> number_of(const clang::Expr& expr) const {
    clang::Expr::EvalResult result;
    if (!expr.EvaluateAsInt(result, context_)) return std::nullopt;
    return result.Val.getInt().tryExtValue();
  }

  std::optional<Status> flags_in(const clang::CallExpr& call) const {
    if (call.getNumArgs() == 0) return std::nullopt;
    const std::optional<int64_t> mask = number_of(*call.getArg(call.getNumArgs() - 1));
    return mask ? std::optional(static_cast<Status>(*mask) & status::flags) : std::nullopt;
  }

  const clang::ASTContext& context_;
  const clang::Stmt* body_;
  clang::ParentMap parents_;
  bool is_users_;
};

class RoutineCollector {
 public:
  explicit RoutineCollector(const Reading& reading) : reading_(reading) {}

  std::vector<Routine> collect(const std::vector<const clang::FunctionDecl*>& roots) && {
    for (const clang::FunctionDecl* function : roots) number_of(function);
    std::vector<Routine> routines;
    while (routines.size() < functions_.size())
      routines.push_back(routine_of(*functions_[routines.size()]));
    for (const auto& [routine, function] : llvm::zip(routines, functions_)) {
      if (function->isExternallyVisible()) routine.outer_names.push_back(outer_name_of(*function));
      const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
      // As one in a global table is.
      const bool is_used_otherwise = function->isUsed() && !called_.contains(function);
      if (is_used_otherwise || addressed_.contains(function) ||
          (method != nullptr && method->isVirtual()))
        routine.outer_names.emplace_back(any_function);
    }
    return routines;
  }

 private:
  static std::string outer_name_of(const clang::FunctionDecl& function) {
    if (function.isExternC()) return function.getNameAsString();
    return function.getQualifiedNameAsString() +
           function.getType().getCanonicalType().getAsString();
  }

  // Nothing if it has no body here.
  std::optional<size_t> number_of(const clang::FunctionDecl* function) {
    if (function == nullptr || !function->hasBody(function) || function->getBody() == nullptr ||
        function->isDependentContext())
      return std::nullopt;
    const auto [found, is_new] = numbers_.try_emplace(function, functions_.size());
    if (is_new) functions_.push_back(function);
    return found->second;
  }

  Routine routine_of(const clang::FunctionDecl& function) {
    clang::CFG::BuildOptions options;
    options.setAllAlwaysAdd();
    options.AddEHEdges = options.AddInitializers = options.AddImplicitDtors = true;
    options.AddCXXDefaultInitExprInCtors = true;
    const auto graph =
        clang::CFG::buildCFG(&function, function.getBody(), &reading_.context, options);
    const StatusEffects effects(function, reading_.context);
    Routine routine{.body = function.getBody()->getBeginLoc().getRawEncoding()};
    if (!graph) {
      // Its steps may then come in any order.
      Routine::Block& block = routine.blocks.emplace_back(Routine::Block{.successors = {0}});
      visit_all(function.getBody(), [&](auto& it) { add_step(it, effects, block.steps); });
      for (StatusStep& step : block.steps) step.clears = 0;
      return routine;
    }
    routine.entry = graph->getEntry().getBlockID();
    routine.exit = graph->getExit().getBlockID();
    routine.blocks.resize(graph->getNumBlockIDs());
    for (const clang::CFGBlock* from : *graph) {
      Routine::Block& block = routine.blocks[from->getBlockID()];
      for (const clang::CFGBlock* next : from->succs()) {
        if (next != nullptr) block.successors.push_back(next->getBlockID());
      }
      for (const clang::CFGElement& element : *from) {
        if (const auto stmt = element.getAs<clang::CFGStmt>()) {
          add_step(*stmt->getStmt(), effects, block.steps);
        } else if (const auto end = element.getAs<clang::CFGAutomaticObjDtor>()) {
          const auto* type = end->getVarDecl()->getType()->getAsCXXRecordDecl();
          if (type != nullptr && type->getDestructor() != nullptr)
            aim(block.steps.emplace_back(), type->getDestructor());
        }
      }
    }
    return routine;
  }

  void add_step(const clang::Stmt& stmt, const StatusEffects& effects,
                std::vector<StatusStep>& steps) {
    const auto* expr = dyn_cast<clang::Expr>(&stmt);
    if (expr == nullptr) return;
    StatusStep step = effects.of(*expr);
    if (const auto* call = dyn_cast<clang::CallExpr>(expr)) {
      aim(step, call->getDirectCallee());
    } else if (const auto* made = dyn_cast<clang::CXXConstructExpr>(expr)) {
      aim(step, made->getConstructor());
    } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expr)) {
      number_of(lambda->getCallOperator());
    } else if (const auto number = number_of(effects.function_pointed_at(*expr))) {
      addressed_.insert(functions_[*number]);
    }
    if ((step.reads | step.clears | step.raises) == 0 && !step.callee && step.outer_callee.empty())
      return;
    const clang::SourceManager& sources = reading_.context.getSourceManager();
    step.offset = sources.getFileOffset(sources.getExpansionLoc(expr->getExprLoc()));
    if (effects.is_users()) step.location = reading_.locate(expr->getExprLoc());
    steps.push_back(std::move(step));
  }

  void aim(StatusStep& step, const clang::FunctionDecl* callee) {
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    if (callee == nullptr || (method != nullptr && method->isVirtual())) {
      step.outer_callee = any_function;
      return;
    }
    step.callee = number_of(callee);
    if (step.callee) {
      called_.insert(functions_[*step.callee]);
    } else {
      step.outer_callee = outer_name_of(*callee);
    }
  }

  const Reading& reading_;
  std::vector<const clang::FunctionDecl*> functions_;
  llvm::DenseMap<const clang::FunctionDecl*, size_t> numbers_;
  llvm::DenseSet<const clang::FunctionDecl*> called_, addressed_;
};

}  // namespace

std::vector<Routine> routines_of(const std::vector<const clang::FunctionDecl*>& functions,
                                 const Reading& reading) {
  return RoutineCollector(reading).collect(functions);
}

}  // namespace heddle::frontend

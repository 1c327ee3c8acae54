#include "generator/frontend/region_policy.h"

#include <algorithm>

#include "generator/frontend/syntax.h"
#include "generator/target/thresholds/regions.h"

namespace heddle::frontend {
namespace {

const clang::Stmt* body_called_by(const clang::Stmt& stmt) {
  const clang::FunctionDecl* callee = callee_of(stmt);
  return callee != nullptr ? callee->getBody() : nullptr;
}

bool calls_loops(const clang::Stmt& stmt) {
  const clang::Stmt* body = body_called_by(stmt);
  return body != nullptr && reaches(*body, repeats);
}

std::vector<const clang::Stmt*> calls_with_loops(RegionPolicy::Run run) {
  std::vector<const clang::Stmt*> calls;
  for (const clang::Stmt* stmt : run) {
    visit_all(stmt, [&](const clang::Stmt& it) {
      if (calls_loops(it)) calls.push_back(&it);
    });
  }
  return calls;
}

// The loops that inlining the user's functions adds.
class InlinedLoops {
 public:
  int64_t all = 0, distinct = 0;

  explicit InlinedLoops(RegionPolicy::Run run) {
    for (const clang::Stmt* stmt : run) all += of_calls(*stmt);
  }

 private:
  int64_t of_calls(const clang::Stmt& code) {
    int64_t loops = 0;
    visit_all(&code, [&](const clang::Stmt& it) {
      const clang::Stmt* body = body_called_by(it);
      if (body != nullptr && !is_in_system_header(*callee_of(it))) loops += of_body(*body);
    });
    return std::min<int64_t>(loops, INT32_MAX);
  }

  int64_t of_body(const clang::Stmt& body) {
    if (const auto [known, is_new] = of_bodies_.try_emplace(&body, 0); !is_new)
      return known->second;
    int64_t own = 0;
    visit_all(&body, [&](const clang::Stmt& it) { own += repeats(it) ? 1 : 0; });
    distinct += own;
    const int64_t loops = own + of_calls(body);
    return of_bodies_[&body] = loops;
  }

  llvm::DenseMap<const clang::Stmt*, int64_t> of_bodies_;
};

}  // namespace

bool is_excluded(const clang::FunctionDecl& function, const FrontendRequest& request) {
  return !request.excluded.empty() && llvm::any_of(aliases_of(function), [&](const auto& it) {
    return llvm::is_contained(request.excluded, it);
  });
}

bool RegionPolicy::is_free() const {
  // In a user's own build, a function with loops may be given device pointers, which only a call
  // can take.
  return definition_.choice == Choice::AsCaller ||
         (definition_.choice == Choice::ByDefault && !reading_.request.wants_launchers);
}

bool RegionPolicy::may_be_region(Run run) const {
  const auto calls_excluded = [&](const clang::Stmt& it) {
    return callee_of(it) != nullptr && is_excluded(*callee_of(it), reading_.request);
  };
  if (!reading_.request.excluded.empty() &&
      llvm::any_of(run, [&](const clang::Stmt* it) { return reaches(*it, calls_excluded); }))
    return false;
  if (!is_free()) return true;
  const InlinedLoops loops(run);
  const bool is_small = loops.all <= thresholds::most_inlined_loops &&
                        loops.all - loops.distinct <= thresholds::most_repeated_loops;
  // A helper for one cell belongs to its caller's nest, however often it is copied.
  const auto has_open_length = [&](const clang::Stmt& it) {
    const auto* loop = dyn_cast<clang::ForStmt>(&it);
    const auto* test =
        llvm::dyn_cast_or_null<clang::BinaryOperator>(loop != nullptr ? loop->getCond() : nullptr);
    const auto limit = test != nullptr ? graph_.value_of(*test->getRHS()) : std::nullopt;
    return is_loop(it) && (!limit || *limit > thresholds::longest_helper_loop);
  };
  const auto is_stage = [&](const clang::Stmt* call) {
    return has_own_regions(*callee_of(*call)) && reaches(*body_called_by(*call), has_open_length);
  };
  return is_small || llvm::none_of(calls_with_loops(run), is_stage);
}

bool RegionPolicy::has_own_regions(const clang::FunctionDecl& function) const {
  const clang::FunctionDecl* defined = function.getDefinition();
  if (defined == nullptr || defined->isConstexpr() ||
      defined->getParentFunctionOrMethod() != nullptr)
    return false;
  // What is handed code to call has a meaning only where that code is known.
  const auto takes_code = [](const clang::ParmVarDecl* it) {
    const clang::QualType type = it->getType().getNonReferenceType();
    return type->isFunctionPointerType() || type->isFunctionType();
  };
  if (defined->isTemplateInstantiation() || llvm::any_of(defined->parameters(), takes_code))
    return false;
  const auto file = reading_.locate(defined->getLocation()).file;
  return file && llvm::is_contained(reading_.request.files, file->name);
}

bool RegionPolicy::leaves_to_callee(Run run) const {
  if (!is_free() || llvm::any_of(run, [](const clang::Stmt* it) { return holds(it, repeats); }))
    return false;
  const std::vector<const clang::Stmt*> calls = calls_with_loops(run);
  if (calls.size() != 1 || !has_own_regions(*callee_of(*calls.front()))) return false;
  const auto* call = dyn_cast<clang::CallExpr>(calls.front());
  const clang::FunctionDecl& callee = *callee_of(*calls.front())->getDefinition();
  if (call == nullptr || graph_.count_calls(callee) > thresholds::most_specialized_calls)
    return true;
  return llvm::all_of(llvm::zip(call->arguments(), callee.parameters()), [&](const auto& it) {
    return !graph_.value_of(*std::get<0>(it)) || graph_.value_of(*std::get<1>(it));
  });
}

bool RegionPolicy::has_parts(const clang::Stmt& stmt) const {
  return is_free() && holds(&stmt, [](const clang::Stmt& it) {
           return isa<clang::CompoundStmt, clang::IfStmt>(it) &&
                  llvm::count_if(it.children(), [](const clang::Stmt* inner) {
                    return inner != nullptr && reaches(*inner, repeats);
                  }) > 1;
         });
}

void RegionPolicy::describe(Piece& piece, Run run, const TranslatedFunction& translated) const {
  if (definition_.choice == Choice::Marked) return;
  piece.calls = graph_.calls_in(run);
  piece.is_free = is_free();
  piece.callees_have_regions = llvm::any_of(calls_with_loops(run), [&](const clang::Stmt* it) {
    return has_own_regions(*callee_of(*it));
  });
  for (const auto& [capture, parameter] :
       llvm::zip(translated.captures, translated.function.parameters)) {
    const ir::Var& var = parameter.var;
    if (!capture.is_copy || capture.root == nullptr || !capture.root->getType()->isIntegerType() ||
        !var.type.is_integer() || var.type.element_bytes() < ir::int_type.element_bytes())
      continue;
    if (const auto value = graph_.value_of(*capture.root)) {
      piece.function->expected.push_back(
          ir::binary(ir::BinaryOp::Equal, var, ir::constant(var.type, *value)));
    }
  }
}

}  // namespace heddle::frontend

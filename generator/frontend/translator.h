// Translates one function from Clang's AST to IR, plainly: later passes find loops and arrays.
//
// Expressions come back pure, with their side effects added to the current block. A pointer to a
// local is an Address of that scalar or Array, and must be resolved before it reaches a statement.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generator/driver/diagnostics.h"
#include "generator/frontend/block_builder.h"
#include "ir/program.h"

namespace heddle::frontend {

// Thrown at the first thing in a function that cannot be translated.
struct Refusal {
  Diagnostic diagnostic;
};

using Locate = std::function<ir::SourceLocation(clang::SourceLocation)>;

using IsPromised = std::function<bool(const clang::Stmt& loop)>;

// How the call site comes by the argument for one of the launcher's parameters.
struct Capture {
  std::string text;  // `n`, `drops->speed`, `this->count_`, `v.size()`, `&sum`, `trace`
  // The address of a value that is passed by value, where a pointer could reach it.
  std::string source_address;
  // The variable that both texts start from, which the call site must be able to name.
  const clang::VarDecl* root = nullptr;  // Null for `this`.
};

struct TranslatedFunction {
  ir::Function function;
  std::vector<Capture> captures;  // One for each parameter but the result's.
  ir::Type returned;
};

class Translator {
 public:
  Translator(clang::ASTContext& context, Locate locate, IsPromised is_promised = {})
      : context_(context), locate_(std::move(locate)), is_promised_(std::move(is_promised)) {}

  TranslatedFunction translate(const clang::FunctionDecl& function) &&;

  // `run` is consecutive statements of one block of `owner`. Nothing after it may use a variable
  // that it declares.
  TranslatedFunction translate_region(const clang::FunctionDecl& owner,
                                      llvm::ArrayRef<const clang::Stmt*> run) &&;

 private:
  using Where = clang::SourceLocation;

  // A cell of an array or, with no subscript, a variable.
  struct Place {
    ir::Var var;
    ir::Expr subscript;
    Where where;
  };

  // What the source's names stand for. Code that is translated twice starts from the same scope.
  struct Scope {
    std::map<const clang::VarDecl*, ir::Var> variables;
    std::map<const clang::VarDecl*, ir::Expr> pointers_to_locals;
    std::map<const clang::Expr*, ir::Expr> extents;  // Of variable-length arrays.
  };

  // What each jump becomes; one that is missing is refused.
  struct Jumps {
    std::optional<ir::Stmt> on_break, on_continue, on_return;
    std::optional<Place> result;
  };

  struct Global {
    const clang::VarDecl* declaration;
    ir::Parameter parameter;
  };

  // variables.cpp
  [[noreturn]] void refuse(Where where, std::string message, std::string advice = {}) const;
  ir::Type type_of(clang::QualType type, Where where) const;
  ir::Scalar scalar_of(clang::QualType type, Where where) const;
  ir::Parameter parameter_for(const clang::VarDecl& variable, Where where);
  void check_translatable(const clang::FunctionDecl& function) const;
  void fix_extents(clang::QualType type);
  void fix_parameter_extents(const clang::FunctionDecl& function);
  ir::Block without_needless_extents(ir::Block body) const;
  ir::Expr in_cells(ir::Expr count, clang::QualType element, Where where) const;
  void declare(const clang::Decl& declaration);
  void define(const clang::VarDecl& variable, const ir::Expr& value, Where where);
  void define_array(const clang::VarDecl& variable);
  void initialize(const ir::Var& array, int64_t first, const clang::Expr& initializer);
  ir::Expr read_name(const clang::DeclRefExpr& name);
  ir::Var variable_for(const clang::DeclRefExpr& name);
  Capture capture_of(const clang::VarDecl& variable) const;
  void check_not_global(const Place& place) const;

  // statements.cpp
  void statement(const clang::Stmt* stmt);
  ir::Block block_of(const clang::Stmt* stmt);
  void branch(const clang::IfStmt& stmt);
  void loop(const clang::Stmt* variable, const clang::Expr* test, const clang::Stmt& body,
            const clang::Expr* increment);
  void do_loop(const clang::DoStmt& stmt);
  ir::Block loop_body(const clang::Stmt& body);
  void add_loop(ir::Expr condition, const ir::Block& head, const ir::Block& body,
                const ir::Block& tail);
  void switch_statement(const clang::SwitchStmt& stmt);
  ir::Block switch_arm(llvm::ArrayRef<const clang::Stmt*> from_label);
  ir::Expr matches(const clang::CaseStmt& label, const ir::Expr& selector) const;
  void jump(const std::optional<ir::Stmt>& target, Where where);
  void return_statement(const clang::ReturnStmt& stmt);
  ir::Expr statement_expression(const clang::StmtExpr& expr);
  ir::Expr inline_call(const clang::CallExpr& call, const clang::FunctionDecl& callee);

  // expressions.cpp
  ir::Expr value(const clang::Expr* expr);
  ir::Expr condition(const clang::Expr* expr);
  void discard(const clang::Expr* expr);
  std::vector<ir::Expr> values_in_order(const std::vector<const clang::Expr*>& exprs);
  ir::Expr folded(const clang::APValue& constant, clang::QualType type, Where where) const;
  ir::Expr folded(const clang::Expr& expr) const;
  ir::Expr conversion(const clang::CastExpr& cast);
  ir::Expr unary(const clang::UnaryOperator& op);
  ir::Expr binary(const clang::BinaryOperator& op);
  ir::Expr pointer_operation(const clang::BinaryOperator& op, const ir::Expr& left,
                             const ir::Expr& right);
  ir::Expr short_circuit(const clang::BinaryOperator& op);
  ir::Expr choice(const clang::ConditionalOperator& op);
  ir::Expr assignment(const clang::BinaryOperator& op, bool is_used);
  ir::Expr step(const clang::UnaryOperator& op, bool is_used);
  ir::Expr call(const clang::CallExpr& call);
  ir::Expr library_call(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  Place place(const clang::Expr* expr);
  Place pointee(const ir::Expr& pointer, Where where);
  ir::Expr address_of(const Place& place) const;
  ir::Expr moved(const ir::Expr& pointer, ir::BinaryOp op, const ir::Expr& count,
                 const clang::Expr& source);
  ir::Expr read(const Place& place) const;
  void write(const Place& place, const ir::Expr& value);
  ir::Expr storable(const ir::Type& type, const ir::Expr& value, Where where) const;

  clang::ASTContext& context_;
  Locate locate_;
  IsPromised is_promised_;
  BlockBuilder builder_;
  Scope scope_;
  Jumps jumps_;
  std::vector<Global> globals_;
  std::vector<ir::Var> extent_copies_;
  std::vector<const clang::FunctionDecl*> open_functions_;
  std::vector<Note> open_calls_;
  int inlined_calls_ = 0;
};

}  // namespace heddle::frontend

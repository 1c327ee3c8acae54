// Runs a piece of host code in the abstract, and writes the script of what it does to memory.
// Whatever it cannot follow becomes a step that settles all that the device holds.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/frontend/host_code/script.h"
#include "generator/frontend/host_code/variables.h"

namespace heddle::frontend {

// How a call of a function of this file is followed.
enum class Following : uint8_t {
  Inline,
  Either,  // It announces its own accesses, and never reaches the device.
  Call,    // It announces its own accesses.
  Unseen,
};

// Where the code stands.
struct Surroundings {
  const clang::ASTContext& context;
  const Transcript& transcript;
  const llvm::DenseSet<const clang::VarDecl*>& registered;  // Locals that may stay on the device.
  const llvm::DenseSet<const clang::Stmt*>& region_starts;
  std::function<Following(const clang::FunctionDecl&)> following;
  std::function<bool(const clang::VarDecl&)> escapes, can_name;
};

struct Summary {
  Announcement announcement;
  bool calls_seen = false, calls_unseen = false;
  bool may_reach_device = false;  // Through a function of this file.
  bool may_call_unseen = false;   // The runtime finds out, by an address.
  bool is_urgent = false;         // The runtime must hear of it even if it holds nothing.
  bool has_io = false;
  bool writes = false;            // If only to memory that needs no announcement.
  bool enters_frames = false;     // It has followed a function that speaks for itself.
  std::set<std::string> markers;  // Each exists if a callee in another file is seen.

  bool is_exact() const { return !announcement.is_vague && !calls_unseen; }
};

// What an iterator points to, if it is a pointer or wraps one. Otherwise null.
clang::QualType cell_behind(clang::QualType iterator);

// Whether all the work of the directive is over when its statement ends.
bool is_self_contained(const Pragma& directive);

// The symbol that a drop-in file defines for a function that announces its own accesses.
std::string marker_of(const clang::FunctionDecl& function);
std::string link_name_of(const clang::FunctionDecl& function);

class Summarizer {
 public:
  Summarizer(const Surroundings& surroundings, bool prefers_inlining)
      : around_(surroundings), context_(surroundings.context), inlines_(prefers_inlining) {}

  // Null parts are skipped.
  Summary of_code(llvm::ArrayRef<const clang::Stmt*> parts) &&;
  // The header of a range's loop, for all its trips.
  Summary of_range(const clang::CXXForRangeStmt& loop) &&;
  // With its address as the only argument.
  Summary of_destruction(const clang::VarDecl& variable, bool may_live_on) &&;

 private:
  using Type = clang::QualType;
  using Arguments = llvm::ArrayRef<const clang::Expr*>;

  enum class Home : uint8_t {
    Private,  // A scalar that no pointer reaches.
    Local,    // Made by the code itself, on the stack,
    Heap,     // or on the heap.
    Named,    // A variable from outside, in memory.
    Library,  // Literals, and what the C library owns.
  };

  struct Object {
    Home home{};
    Term start;  // A private one's first value, or a named one's address.
    Term bytes;
    bool is_quiet = false;
    bool is_terminal = false;  // It is one of the standard streams.
  };

  // A number, or an address in an object.
  struct Value {
    Term offset;
    std::optional<size_t> object;

    bool operator==(const Value&) const = default;
  };

  struct Cell {
    Value value;
    Width width = 0;

    bool operator==(const Cell&) const = default;
  };

  // What is known of the objects that have no address yet, by object and offset.
  using Cells = std::map<std::pair<size_t, int64_t>, Cell>;

  struct Doomed {
    Value address;
    Type type;
    bool is_conditional = false;
  };

  struct Activation {
    const clang::FunctionDecl* function = nullptr;  // Null for the code that is summarized.
    Value self, result;
    std::map<const clang::ValueDecl*, Value> addresses;
    std::vector<Doomed> to_destroy;
    bool returns_anywhere = false;
  };

  // How control leaves a statement.
  enum class Flow : uint8_t { Onward, Away, Either };

  struct TooLarge {};

  // `for (..; counter < bound; counter += stride)`, or one that counts down.
  struct Counting {
    const clang::Expr *counter, *bound;
    const clang::Expr* stride;  // Null for 1.
    bool is_down, includes_bound;
  };

  // memory.cpp
  Summary finish(llvm::function_ref<void()> work);
  void step(std::string_view word, std::vector<Term> operands = {}, bool is_quiet = false);
  void unseen();
  void may_be_unseen(std::string_view word, const Value& address);
  Value new_object(Home home, Term start = {}, Term bytes = {}, bool is_quiet = false);
  Value new_variable(const clang::VarDecl& variable);
  Value address_of(const clang::ValueDecl& declaration);
  Value outer_variable(const clang::VarDecl& variable);
  void note_extents(const clang::VarDecl& variable, const std::string& name);
  void evaluate_extents(Type type);
  Term bytes_of(Type type);
  Width width_of(Type type) const;
  bool is_in(const Value& value, Home home) const;
  bool has_cells(const Value& address) const;
  Term as_number(const Value& value);
  Term truth_of(const Value& value);
  Value moved(const Value& address, const Term& bytes);
  Term distance(const Value& from, const Value& to);
  Value selected(const Term& truth, const Value& if_true, const Value& if_false);
  void touch(std::string_view word, const Value& address, const Term& bytes);
  Value fetch(const Value& address, Width width, bool is_announced = false);
  Value read(const Value& address, Type type);
  void write(const Value& address, Type type, const Value& value);
  void keep(const Value& address, Width width, const Value& value);
  void copy(const Value& to, const Value& from, Type type);
  void forget(size_t object);
  std::optional<Cell> cell_at(const Cells& cells, const Cells::key_type& key) const;
  void branch(
      const Term& truth, llvm::function_ref<void()> if_true,
      llvm::function_ref<void()> if_false = [] {});
  std::set<size_t> changed_since(const Cells& before, size_t objects) const;
  void repeat(llvm::function_ref<void()> trip);

  // expressions.cpp. An lvalue or an aggregate gives its address.
  Value evaluate(const clang::Expr* expr);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& unary);
  Value evaluate_binary(const clang::BinaryOperator& binary);
  Value evaluate_choice(const clang::AbstractConditionalOperator& choice, const Value* target);
  Value evaluate_member(const clang::MemberExpr& member);
  Value evaluate_block(const clang::StmtExpr& block);
  std::optional<Value> passed_as_written(const clang::Expr& expr);
  Value operate(clang::BinaryOperatorKind op, const Value& left, const Value& right, Type left_type,
                Type right_type, Type type);
  Value update(const clang::Expr& target, const Value& address, bool reads,
               llvm::function_ref<Value(const Value&)> new_value);
  Value read_lvalue(const clang::Expr& lvalue, const Value& address);
  Value converted(const Value& value, Type from, Type to);
  Value field_of(const Value& record, const clang::FieldDecl& field);
  Term offset_of_base(const clang::CastExpr& cast, Type derived);
  Value temporary(const clang::Expr& expr);
  void initialize(const Value& target, Type type, const clang::Expr* expr);
  void initialize_list(const Value& target, Type type, const clang::InitListExpr& list);
  void with_temporaries(llvm::function_ref<void()> work);

  // statements.cpp
  Flow run(const clang::Stmt* stmt);
  Flow run_unmarked(const clang::Stmt& stmt);
  Flow run_list(llvm::ArrayRef<const clang::Stmt*> list);
  Flow run_if(const clang::IfStmt& choice, llvm::ArrayRef<const clang::Stmt*> rest);
  Flow run_loop(const clang::Stmt& loop, const clang::Expr* test, const clang::Expr* next,
                llvm::function_ref<void()> body);
  static std::optional<Counting> counting_of(const clang::Expr* test, const clang::Expr* next);
  bool run_counted(const Counting& counting, const clang::Expr& test,
                   llvm::function_ref<void()> body);
  Flow run_range(const clang::CXXForRangeStmt& loop, const clang::Stmt* body);
  Flow run_switch(const clang::SwitchStmt& choice);
  Flow flow_out_of(const clang::Stmt& stmt);
  void declare(const clang::Decl& declaration);
  void end_scope(size_t older);

  // calls.cpp
  Value call(const clang::CallExpr& call, const Value& target);
  Value call_function(const clang::FunctionDecl& callee, const Value& self,
                      const std::vector<Value>& arguments, const Value& target, size_t first_step);
  Value call_by_address(const Value& address, size_t first_step);
  Value slot_of(const clang::CXXMethodDecl& method, const Value& self);
  Value call_seen(size_t first_step);
  Value inline_call(const clang::FunctionDecl& callee, const Value& self,
                    const std::vector<Value>& arguments, const Value& target);
  void run_initializers(const clang::CXXConstructorDecl& constructor, const Value& self);
  void construct(const Value& target, const clang::CXXConstructExpr& construction);
  void destroy(const Value& address, Type type);
  void destroy_all(llvm::ArrayRef<Doomed> objects);
  void destroy_parts(const Value& self, const clang::CXXRecordDecl& record);
  Value allocate(const clang::CXXNewExpr& expr);
  void deallocate(const clang::CXXDeleteExpr& expr);
  void release(std::string_view word, const Value& address, const Term& bytes = {});
  std::vector<Value> values_of(Arguments arguments);

  // c_library.cpp, cxx_library.cpp and algorithms.cpp. Nothing if they do not know the function.
  std::optional<Value> call_c_library(const clang::FunctionDecl& callee, Arguments arguments,
                                      const std::vector<Value>& values);
  std::optional<Value> call_with_order(Arguments arguments, const std::vector<Value>& values);
  Value obey(llvm::StringRef rules, Arguments arguments, const std::vector<Value>& values);
  Term size_by_rule(llvm::StringRef rule, const clang::Expr& pointer, Arguments arguments,
                    const std::vector<Value>& values);
  void read_text(const Value& address);
  void use_stream(const clang::Expr& stream, const Value& address);
  std::optional<Value> call_cxx_library(const clang::FunctionDecl& callee, const Value& self,
                                        Arguments arguments, const std::vector<Value>& values,
                                        const Value& target);
  std::optional<Value> call_algorithm(const clang::FunctionDecl& callee, Arguments arguments,
                                      const std::vector<Value>& values, const Value& target);
  Value clamped(const std::vector<Value>& addresses, Type type);
  void call_on_announced_cells(const clang::FunctionDecl& lambda, const Value& closure);
  void use_by_type(const Value& value, Type type);
  void use_container(const Value& address, Type type, std::string_view word);
  void append_to_vector(const Value& address, Type type);
  void give_fresh_cells(const Value& address, Type type);

  const Surroundings& around_;
  const clang::ASTContext& context_;
  bool inlines_;
  Script script_;
  Summary summary_;
  std::vector<Object> objects_{{Home::Library}};
  Value library_{Term{}, 0};
  Cells cells_;
  std::vector<Activation> activations_{1};
  llvm::DenseMap<const clang::VarDecl*, Value> outer_variables_;
  llvm::DenseMap<const clang::Expr*, Value> opaque_values_;  // And the lengths of arrays.
  llvm::SmallVector<Doomed> temporaries_;
  size_t calls_ = 0;
  size_t first_step_of_call_ = 0;
  int loops_ = 0;
  int visits_ = 0;
  bool may_live_on_ = false;  // What is destroyed may have been returned instead.
};

}  // namespace heddle::frontend

// Translates one function from Clang's AST to IR, plainly: later passes find loops and arrays.
//
// Expressions come back pure, with their side effects added to the current block. A pointer to a
// variable or an object is an Address of it, and must be resolved before it reaches a statement.
// Translation starts from the simplest reading of each pointer and outer variable. Where the code
// proves one wrong, that is added to the Facts and translation starts again.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generator/frontend/directives.h"
#include "generator/frontend/flow/variable_flow.h"
#include "generator/frontend/semantics/complex_library.h"
#include "generator/frontend/semantics/teamwork.h"
#include "generator/frontend/semantics/temporaries.h"
#include "generator/frontend/syntax.h"
#include "generator/frontend/translator/block_builder.h"
#include "generator/frontend/translator/limits.h"
#include "generator/frontend/translator/objects.h"
#include "generator/support/errors.h"
#include "ir/program.h"

namespace heddle::frontend {

using ir::BinaryOp;

// Thrown at the first thing in a function that cannot be translated.
struct Refusal {
  Diagnostic diagnostic;
};

// The code of a Refusal for what only OpenMP's or OpenACC's own threads can run.
inline constexpr const char* needs_team = "needs-team";

using Locate = std::function<ir::SourceLocation(clang::SourceLocation)>;

// How the call site comes by the argument for one of the launcher's parameters.
struct Capture {
  std::string text;  // `n`, `drops->speed`, `this->count_`, `v.size()`, `&sum`, `trace`
  // The address of a value that is passed by value, where a pointer could reach it.
  std::string source_address;
  // The variable that both texts start from, which the call site must be able to name.
  const clang::VarDecl* root = nullptr;  // Null for `this`.
  Outer origin;
  bool is_copy = false;  // The parameter has the value of `origin`, not its address.
  std::vector<std::string> doubtful_reads;  // See CallSite.
};

struct TranslatedFunction {
  ir::Function function;
  std::vector<Capture> captures;  // One for each parameter but the result's.
  ir::Type returned;
  std::optional<clang::SourceLocation> skipped_call;  // It bears only on the host.
  bool copies_ranges = false;                         // With std::copy.
  std::set<const clang::FunctionDecl*> last_calls;    // What only a failed check would call.
};

class Translator {
 public:
  Translator(clang::ASTContext& context, AccessCache& accesses, Directives& directives,
             Locate locate, bool is_partial)
      : context_(context),
        accesses_(accesses),
        directives_(directives),
        locate_(std::move(locate)),
        is_partial_(is_partial) {}

  TranslatedFunction translate(const clang::FunctionDecl& function) &&;

  // `run` is consecutive statements of one block of `owner`. Nothing after it may use a variable
  // that it declares. `left_out` is a statement inside them that the host will run.
  TranslatedFunction translate_region(const clang::FunctionDecl& owner,
                                      llvm::ArrayRef<const clang::Stmt*> run,
                                      const clang::Stmt* left_out = nullptr) &&;

 private:
  using Where = clang::SourceLocation;
  using Type = clang::QualType;
  using Statements = llvm::ArrayRef<const clang::Stmt*>;
  using Expressions = llvm::ArrayRef<const clang::Expr*>;

  enum class Library : uint8_t { None, Array, Vector, Span, Iterator };

  struct Facts {
    std::set<const clang::VarDecl*> moved;      // Pointers that are assigned.
    std::set<const clang::VarDecl*> in_arrays;  // Scalars that are reached by a subscript.
    std::map<Outer::Key, ir::Scalar> in_bytes;  // Arrays of structs that a char* walks.
    std::map<size_t, Type> allocated_types;     // See Untyped.
    bool voids_promises = false;                // Threads allocate memory of their own.
    std::set<std::string> writable;             // Pointer variables whose `const` is cast away.
    bool follows_null = false;                  // Until then, a null pointer is a constant.
    std::set<Outer::Key> indexed;               // Pointers to more than one struct.
    std::set<Outer::Key> in_memory;  // Written arrays, and scalars that a pointer may reach.
    bool compares_pointers = false;  // Every pointer variable is then Fixed or a Cursor.
    bool uses_bits = false;          // Until then, a local struct lacks its unions and bit-fields.
  };
  struct Restart {};

  // What the source's names stand for. Code that is translated twice starts from the same scope.
  struct Scope {
    std::map<const clang::ValueDecl*, Place> variables;
    std::map<const clang::Expr*, ir::Expr> extents;  // Of variable-length arrays.
    ir::Expr self;                                   // `this`, unless it is the caller's.
  };

  // What is wanted of a call. With neither of these, it is the value.
  struct Wanted {
    std::optional<Place> object;  // The struct that it returns, built here.
    bool address = false;         // The address of the reference that it returns.
  };

  // What each jump becomes; one that is missing is refused.
  struct Jumps {
    std::optional<ir::Stmt> on_break, on_continue, on_return;
    std::map<const clang::LabelDecl*, ir::Stmt> on_goto;
    std::optional<Place> result;
    bool returns_address = false;
  };

  // What counts towards the limits of the same names.
  struct Tally {
    int loop_depth = 0, statement_depth = 0, expression_depth = 0, call_depth = 0;
    int calls = 0, statements = 0, operations = 0;
    size_t allocations = 0;
  };
  using Level = llvm::SaveAndRestore<int>;

  // What the constructs around the code say of the threads that run it.
  struct Threads {
    Shares* shares = nullptr;  // Of the team, if each of its threads runs the code.
    bool are_many = false;     // An `omp parallel` has started them.
    bool keep_order = false;   // Some iterations may count on that, so no loop is promised.
  };

  // A parameter of the launcher.
  struct Input {
    ir::Parameter parameter;
    Outer origin;
    bool is_copy = false;  // It has the value of `origin`, not its address.
    bool is_required = false;
  };

  // translator.cpp
  TranslatedFunction settle(const std::function<TranslatedFunction(Translator&)>& attempt) const;
  void begin(const clang::FunctionDecl& owner);
  TranslatedFunction whole_function(const clang::FunctionDecl& function);
  TranslatedFunction region(Statements run);
  void prepare_outer(const clang::VarDecl& variable);
  [[noreturn]] void refuse(std::string_view code, Where where, std::string message,
                           std::string advice = {}) const;
  std::string ways_out() const;

  int one_more(int count, const Limit& limit, Where where) const;
  [[nodiscard]] Level deeper(int& depth, const Limit& limit, Where where) const;
  void count_operation(Where where);

  // parameters.cpp
  TranslatedFunction finish(ir::Block body);
  ir::Block write_back(const ir::Block& body);
  bool needs_memory(const Input& written) const;
  void drop_unused_inputs(ir::Block& body);
  void drop_doubtful_restricts();
  static bool comes_before(const Outer& first, const Outer& second);
  bool is_reachable(const Outer& outer) const;
  Capture capture_of(const Input& input) const;

  // outer_variables.cpp
  Place outer_variable(const clang::VarDecl& variable, Where where);
  ir::Expr outer_this(Type pointer, Where where);
  Place outer_place(Outer outer, Where where);
  Place outer_part(const Outer& whole, const Part& part, size_t index, Where where);
  Place array_by_value(const Outer& array, Where where);
  std::string seen_as(Type type, const std::string& address) const;
  Place outer_records(const Outer& origin, Where where);
  ir::Var input_for(const Outer& outer, const ir::Type& type, bool is_copy);
  Place storage_of(const Outer& outer, Where where);
  ir::Var view_of(Records& records, ir::Scalar scalar);
  ir::Expr read_outer(const Outer& outer, Where where);
  std::optional<Outer> origin_of(const ir::Var& array);
  ir::Expr cells_between(const Outer& from, const Outer& to, Type element);
  ir::Expr outer_is_set(const Outer& target);
  ir::Expr retyped(const Outer& target, Type pointer, Where where);

  // types.cpp
  static Library library_kind(Type type);
  static Type plain(Type type);
  static bool is_struct(Type type);
  static bool needs_destruction(Type type);
  static std::string name_of(const clang::NamedDecl& declaration);
  static std::string spelling_of(Type type, bool is_in_memory = false);
  static std::string note_of(Type type);
  static const clang::APValue* known_value(const clang::VarDecl& variable);
  Type element_of(Type type) const;
  int64_t bytes_of(Type type) const;
  int64_t unit_of(Type type) const;
  ir::Scalar scalar_of(Type type, Where where) const;
  ir::Scalar cell_of(Type type, Where where) const;
  ir::Type type_of(Type type, Where where) const;
  std::vector<Part> parts_of(Type type, Where where) const;
  void visit_scalars(Type type, Where where,
                     const std::function<void(Type, int64_t count)>& visitor) const;

  // extents.cpp
  void fix_extents(Type type);
  void fix_parameter_extents(const clang::FunctionDecl& function);
  void capture_extents(const clang::VarDecl& variable);
  bool is_unchanging(const clang::VarDecl& variable) const;
  bool is_unchanging(const clang::Stmt& expr) const;
  ir::Block without_needless_extents(ir::Block body) const;
  ir::Expr in_cells(ir::Expr count, Type element, Where where) const;

  // variables.cpp
  void declare(const clang::Decl& declaration);
  void declare_static(const clang::VarDecl& variable);
  void define(const clang::VarDecl& variable, const ir::Expr& value);
  bool is_only_read(const clang::VarDecl& variable);
  Place new_object(Object object, Type type, Where where);
  Place new_scalar(const std::string& name, Type type, const ir::Expr& value, Where where,
                   const clang::VarDecl* variable = nullptr);
  Place new_local(const std::string& name, Type type, Where where);
  Place new_array(const std::string& name, Type type, Where where);

  // tables.cpp
  using TableCells = std::map<ir::Scalar, std::vector<ir::Expr>>;  // As the views of Records.
  std::optional<Place> table_for(const clang::VarDecl& variable, bool is_unwritten = false);
  bool add_cells(const clang::APValue& value, Type type, int64_t offset, TableCells& cells,
                 bool is_element = false) const;
  bool is_table(const ir::Var& array) const;

  // initializers.cpp
  void initialize(const Place& target, const clang::Expr* initializer, bool is_zeroed = false);
  void initialize_array(const Place& target, const clang::InitListExpr& list, bool is_zeroed);
  void initialize_part(const Place& whole, size_t index, const clang::Expr* initializer);
  void bind_part(const Place& whole, size_t index, const Place& referent);
  void construct(const Place& target, const clang::CXXConstructExpr& construction);
  void run_initializers(const clang::CXXConstructorDecl& constructor, const Place& target);
  void write_constant(const Place& target, const clang::APValue& constant);
  void zero(const Place& target);
  void copy(const Place& to, const Place& from);
  void for_each_element(const Place& array, int64_t first,
                        const std::function<void(const ir::Expr& index)>& build);

  // statements.cpp
  void statement(const clang::Stmt* stmt);
  void plain_statement(const clang::Stmt* stmt);
  void statements(Statements list);
  void statements_up_to(const clang::LabelStmt& label, Statements list);
  ir::Block block_of(const clang::Stmt* stmt);
  ir::Block body_of(const clang::Stmt* stmt);
  void fail(Statements last_words);
  void branch(const clang::IfStmt& stmt);
  void loop(const clang::Stmt& source, const clang::Stmt* variable, const clang::Expr* test,
            Statements body, const clang::Expr* increment);
  void do_loop(const clang::DoStmt& stmt);
  void range_loop(const clang::CXXForRangeStmt& stmt);
  void counted_loop(const ir::Expr& count, const std::function<void(const ir::Expr&)>& build,
                    const clang::Stmt* source = nullptr);
  ir::Block loop_body(Statements body);
  void add_loop(const clang::Stmt& source, ir::Expr condition, const ir::Block& head,
                const ir::Block& body, const ir::Block& tail);
  void switch_statement(const clang::SwitchStmt& stmt);
  ir::Block switch_arm(Statements from_label);
  ir::Expr matches(const clang::CaseStmt& label, const ir::Expr& selector) const;
  void jump(const std::optional<ir::Stmt>& target, Where where);
  void return_statement(const clang::ReturnStmt& stmt);
  ir::Expr statement_expression(const clang::StmtExpr& expr);

  // constructs.cpp
  void governed(const clang::Stmt& stmt, llvm::ArrayRef<const Construct*> constructs);
  [[noreturn]] void refuse_construct(const Construct& construct, const std::string& why) const;
  void make_copies(const Construct& construct);
  ir::Block work_of(const Construct& construct, llvm::ArrayRef<const Construct*> inner);
  ir::Block as_share(const ir::Block& work, const Directive& directive, Shares& shares);
  ir::Block with_reductions(ir::Block work, const Construct& construct);
  ir::Block with_reduction(ir::Block work, const Place& total, const NamedReduction& named,
                           const Construct& construct);
  bool is_promised(const clang::Stmt& loop) const;

  // expressions.cpp
  static const clang::Expr* unwrapped(const clang::Expr* expr);
  [[noreturn]] void refuse_expression(const clang::Expr& expr) const;
  ir::Expr value(const clang::Expr* expr);
  ir::Expr named_if_large(const ir::Expr& value);
  ir::Expr condition(const clang::Expr* expr);
  void discard(const clang::Expr* expr);
  std::vector<ir::Expr> in_order(size_t count, const std::function<ir::Expr(size_t)>& evaluate);
  std::vector<ir::Expr> values_in_order(Expressions exprs);
  ir::Expr folded(const clang::APValue& constant, Type type, Where where) const;
  ir::Expr folded(const clang::Expr& expr) const;
  ir::Expr size_of(const clang::UnaryExprOrTypeTraitExpr& size);
  ir::Expr conversion(const clang::CastExpr& cast);
  ir::Expr storable(const ir::Type& type, const ir::Expr& value, Where where);

  // operators.cpp
  ir::Expr unary(const clang::UnaryOperator& op);
  ir::Expr binary(const clang::BinaryOperator& op);
  ir::Expr operate(clang::BinaryOperatorKind kind, const clang::Expr* left,
                   const clang::Expr* right, const clang::Expr& source);
  ir::Expr short_circuit(const clang::BinaryOperator& op);
  ir::Expr choice(const clang::ConditionalOperator& op, bool of_addresses);
  ir::Expr assignment(const clang::BinaryOperator& op, bool is_used);
  Place assign_struct(const clang::Expr* left, const clang::Expr* right);
  ir::Expr step(const clang::UnaryOperator& op, bool is_used);

  // places.cpp
  Place place(const clang::Expr* expr);
  Place named_place(const clang::ValueDecl& declaration, Where where);
  Place temporary(const clang::Expr& initializer, Type type);
  Place member(const Place& whole, const clang::Decl& declaration);
  size_t index_of_part(const Place& whole, const clang::Decl& declaration) const;
  Place part(const Place& whole, size_t index);
  Place element(const Place& array, const ir::Expr& index) const;
  Place pinned(const Place& place, std::string_view hint);
  void drop_const(const ir::Expr& pointer);
  void check_access(const Place& place) const;
  ir::Expr read(const Place& place);
  void write(const Place& place, const ir::Expr& value);

  // allocations.cpp
  Place new_temporary(const std::string& name, Type element, const ir::Expr& bytes, bool needs_free,
                      Where where);
  Place new_elements(const std::string& name, Type element, const ir::Expr& count, bool needs_free,
                     Where where);
  Temporary* temporary_named(const ir::Var& handle);
  ir::Expr allocation(const clang::CallExpr& call, llvm::StringRef name);
  ir::Expr allocation(const clang::CXXNewExpr& expr);
  void release(const clang::Expr* pointer);
  static bool is_plain_vector(Type type);
  static bool is_plain_owner(Type type);
  void fill_vector(const Place& vector, Expressions arguments);
  void construct_vector(const Place& vector, const clang::CXXConstructExpr& construction);
  bool change_vector(llvm::StringRef name, const Place& vector, Expressions arguments);
  ir::Block with_temporaries(const ir::Block& body);

  // halves.cpp
  static ir::Expr rounded(Type type, const ir::Expr& value);
  ir::Expr new_half(const clang::CXXConstructExpr& construction);
  std::optional<ir::Expr> half_conversion(const clang::CallExpr& call);

  // bases.cpp
  Place base_place(Place derived, const clang::CastExpr& cast);
  Place derived_place(Place base, const clang::CastExpr& cast);
  Place whole_around(const Place& base, Type type);

  // complex_numbers.cpp
  Namer namer();
  Complex converted(const Complex& number, Type type, Where where) const;
  Complex as_it_was(const Complex& number, size_t mark);
  Complex read_complex(const Place& place);
  void write_complex(const Place& place, const Complex& number);
  Complex complex_value(const clang::Expr* expr);
  std::vector<Complex> complex_operands(Expressions exprs);
  Complex complex_operation(clang::BinaryOperatorKind kind, const Complex& left,
                            const Complex& right, const clang::BinaryOperator& source);
  Place assign_complex(const clang::BinaryOperator& op);
  static ir::Expr complex_differ(const Complex& left, const Complex& right);
  ir::Expr complex_function(const clang::CallExpr& call, llvm::StringRef name,
                            const Wanted& wanted);

  // pointers.cpp
  std::optional<ir::Expr> regrouped(const ir::Expr& pointer, Type from, Type to, Where where);
  ir::Expr pointer_cast(const clang::CastExpr& cast);
  Place pointee(const ir::Expr& pointer, Type type, Where where);
  static ir::Expr address_of(const Place& place);
  ir::Expr moved(const ir::Expr& pointer, ir::BinaryOp op, const ir::Expr& count, Type type,
                 Where where);
  ir::Expr relate_pointers(ir::BinaryOp op, const ir::Expr& left, const ir::Expr& right, Type type,
                           Where where);
  std::optional<ir::Expr> low_address_bits(ir::BinaryOp op, const clang::Expr* left,
                                           const clang::Expr* right);
  ir::Expr is_set(const ir::Expr& pointer);
  void point(Cursor& cursor, const Place& place, const ir::Expr& pointer);
  int64_t stride_of(Type pointer) const;

  // rows.cpp
  static bool is_record(Type element);  // An array of these is a Records.
  bool is_in_table(const Place& place);
  ir::Var new_rows_view(Records& rows, ir::Scalar scalar);
  ir::Expr read_row(const Place& slot, Type target, int words = 1);
  Place part_of_row_vector(const Place& vector, const Part& part, bool is_data);
  std::optional<ir::Expr> row_is_set(const ir::Address& pointer);

  // puns.cpp
  static bool has_plain_bits(Type type);
  static bool is_union(Type type);
  static bool holds_union(Type type);
  Place punned(const Place& first, Type type);
  Type union_cell(Type type, Where where) const;
  Type union_cells(Type type, Where where) const;
  Place new_union(const std::string& name, Type type, Where where);
  Place open_union(const Place& whole);
  Place cells_of_union(const Place& whole);
  ir::Expr bytes_into(const Pun& pun, const Place& place) const;
  std::pair<std::vector<Place>, ir::Expr> cells_under(const Place& place);
  ir::Expr read_cell(const Place& cell);
  ir::Expr read_punned(const Place& place);
  void write_punned(const Place& place, const ir::Expr& value);

  // bit_fields.cpp
  Place bytes_of_record(const Place& whole, const Part& part);
  Place new_bit_field(const std::string& name, const Part& part, Where where);
  Place bit_field_of(const Place& whole, const Part& part);
  ir::Expr read_bit_field(const Place& place);
  void write_bit_field(const Place& place, const ir::Expr& value);

  // calls.cpp
  ir::Expr call(const clang::CallExpr& call, const Wanted& wanted);
  ir::Expr deliver(const Place& referent, const Wanted& wanted);
  ir::Expr object_address(const clang::Expr* object);
  const clang::FunctionDecl& inlinable(const clang::FunctionDecl& callee, size_t arguments,
                                       Where where);
  ir::Expr inline_call(const clang::Expr& call, const clang::FunctionDecl& callee,
                       const clang::Expr* object, Expressions arguments, const Wanted& wanted);
  ir::Expr inline_plainly(const clang::Expr& call, const clang::FunctionDecl& declared,
                          const clang::Expr* object, Expressions arguments, const Wanted& wanted);
  void inherit_constructor(const Place& base, const clang::CXXInheritedCtorInitExpr& expr);
  ir::Expr inline_body(const clang::FunctionDecl& callee, const Wanted& wanted, Where where);
  void enter_lambda(const clang::CXXRecordDecl& lambda, Where where);

  // library_calls.cpp
  std::optional<ir::Expr> library_call(const clang::CallExpr& call, llvm::StringRef name,
                                       const Wanted& wanted);
  ir::Expr selection(const clang::CallExpr& call, llvm::StringRef name);
  ir::Expr split_float(const clang::CallExpr& call, llvm::StringRef name);
  ir::Expr copy_range(const clang::CallExpr& call);

  // byte_operations.cpp
  static bool points_to_field(const clang::Expr* pointer);
  ir::Expr count_of(const clang::CallExpr& call, const ir::Expr& bytes, const Place& first);
  void for_count(const ir::Expr& count, const std::function<void(const ir::Expr&)>& build);
  Place nth(const Place& first, const ir::Expr& index);
  ir::Expr set_bytes(const clang::CallExpr& call);
  ir::Expr copy_bytes(const clang::CallExpr& call, bool may_overlap);

  // containers.cpp
  Place first_of(const Place& container);
  ir::Expr length_of(const Place& container);
  void make_span(const Place& span, const ir::Expr& data, const ir::Expr& size);
  void construct_span(const Place& span, const clang::CXXConstructExpr& construction);
  ir::Expr container_call(const clang::CXXMethodDecl& method, const clang::Expr* object,
                          Expressions arguments, const Wanted& wanted, Where where);
  ir::Expr iterator_operation(const clang::CallExpr& call, clang::OverloadedOperatorKind kind,
                              const Wanted& wanted);

  template <typename Kind>
  Kind* object(const ir::Var& handle) {
    if (handle.type.form != ir::Form::Record) return nullptr;
    return std::get_if<Kind>(&objects_[static_cast<size_t>(handle.type.size)]);
  }

  clang::ASTContext& context_;
  AccessCache& accesses_;
  Directives& directives_;
  Locate locate_;
  bool is_partial_;
  Facts facts_;
  const VariableFlow* flow_ = nullptr;  // Only in a region.
  const clang::Stmt* left_out_ = nullptr;
  BlockBuilder builder_;
  Scope scope_;
  Jumps jumps_;
  std::deque<Object> objects_;
  // A struct and its first base may have one text.
  std::map<std::pair<Outer::Key, const clang::RecordDecl*>, Place> outers_;
  std::map<Outer::Key, Place> outer_records_;
  // The objects whose bases have been reached: by the base's handle, and their own class.
  std::map<std::pair<std::string, const clang::CXXRecordDecl*>, Place> wholes_;
  std::map<Outer::Key, size_t> members_in_use_;  // Of the caller's unions.
  std::map<Outer::Key, Place> array_copies_;     // Of the caller's arrays that come by value,
  ir::Block prologue_;                           // which this fills.
  std::map<const clang::Decl*, std::set<const clang::VarDecl*>> changeable_;  // By function.
  std::vector<Input> inputs_;
  std::map<const clang::VarDecl*, std::optional<Place>> table_places_;
  std::vector<ir::ConstantTable> tables_;
  std::vector<ir::Var> extent_copies_;
  std::vector<const clang::FunctionDecl*> open_functions_;
  std::vector<Note> open_calls_;
  Tally tally_;
  Threads threads_;
  llvm::DenseSet<const clang::Stmt*> promised_;  // By the constructs that are open.
  bool is_constant_evaluated_ = false;           // In C++'s sense, though the device works it out.
  // A Cursor cannot tell that it is null, so these two must not both happen.
  std::optional<Where> cursor_cleared_;
  bool cursor_tested_ = false;
  bool copies_ranges_ = false;
  std::optional<Where> skipped_call_, untyped_allocation_;
  std::vector<Temporary> temporaries_;
  std::vector<Release> releases_;
  const clang::Expr* owned_ = nullptr;          // The `new` whose result a std::unique_ptr takes.
  std::map<std::string, int> unsized_vectors_;  // By handle: how many loops lie around each.
  std::string variable_name_ = "temporary";     // Of the declaration that is being translated.
  std::set<const clang::FunctionDecl*> last_calls_;
};

}  // namespace heddle::frontend

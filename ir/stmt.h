// Statements: immutable and shared through handles. Each Block is a scope.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/source_location.h"

namespace heddle::ir {

struct StmtNode;

class Stmt {
 public:
  explicit Stmt(StmtNode node);

  const StmtNode& node() const { return *node_; }
  const SourceLocation& location() const;
  template <typename Kind>
  const Kind* as() const;

 private:
  std::shared_ptr<const StmtNode> node_;
};

using Block = std::vector<Stmt>;

// Introduces a variable for the rest of its block. Without a value it starts undefined.
struct Declare {
  Var var;
  Expr value;
};

struct Assign {
  Var var;
  Expr value;
};

enum class Memory : uint8_t { Thread, Shared, Scratch };

// Introduces an Array of constant extents, with undefined cells, for the rest of its block.
// Scratch is device memory that the launcher holds for its kernels. It is a pointer instead, and
// its one extent is any positive value.
struct Allocate {
  Var array;
  std::vector<Expr> extents;
  Memory memory = Memory::Thread;
};

// Subscripts are as in Load.
struct Store {
  Var array;
  std::vector<Expr> subscripts;
  Expr value;
};

enum class Binding : uint8_t {
  Serial,
  Promised,  // Serial, but the user says that its iterations share no cell that they write.
  // Serial, on a path so seldom taken that no plan counts it. If it holds a Reduce, which is into a
  // variable and its only effect, a team that meets it may share it.
  Seldom,
  Unrolled,  // Serial. With bounds that are not constant, it is unrolled in part.
  Parallel,  // Iterations are independent, and not yet given to threads.
  // A sweep, shared by the threads that run the code around it. Iterations share only what they
  // Reduce into. One that also reads such a variable is a scan, and sees the C's order.
  Team,
  Blocks,    // A block of threads an iteration. Nested ones share the grid's x axis.
  ThreadsX,  // A thread an iteration, rounded up to whole blocks: the body guards itself.
  ThreadsY,  // Threads along the grid's y axis stride over the iterations.
  ThreadsZ,
};

// Runs `body` for counter = begin, begin + 1, .. while counter < end. Both bounds have the
// counter's type and the same value in every iteration, and the body does not assign the counter.
// `step` replaces the 1 where it is set, which only lowering does.
struct ForLoop {
  Var counter;
  Expr begin, end;
  Block body;
  Binding binding = Binding::Serial;
  Expr step;
  // The source's own counter moves by another step than 1, and is worked out from this one.
  bool counts_trips = false;
};

// C's for (; condition; next) body: `next` also runs after a Continue. It holds only Assign.
struct While {
  Expr condition;
  Block body;
  Block next;
  bool is_promised = false;   // As in Binding::Promised.
  bool is_remainder = false;  // Parallel code has run all of its iterations but the last.
};

// Why a branch is there.
enum class BranchRole : uint8_t {
  Plain,    // The source's own, or one inside a kernel.
  Guard,    // Tests what the kernels assume. The other side keeps the order of the source.
  NoWrap,   // Tests that unsigned arithmetic does not wrap. The other side is the loop as written.
  HasWork,  // Skips a launch that would change nothing.
  Variant,  // Either side would do, and the test picks the faster.
};

struct IfThenElse {
  Expr condition;
  Block then_body;
  Block else_body;
  BranchRole role = BranchRole::Plain;

  // Whether the other side is there only to be right, so that its speed does not count.
  bool has_fallback() const { return role == BranchRole::Guard || role == BranchRole::NoWrap; }
};

enum class ExitKind : uint8_t { Break, Continue, Return };

// Break and Continue belong to the innermost loop. Functions return no value.
struct Exit {
  ExitKind kind{};
};

// Calls a helper for its effect.
struct Evaluate {
  Expr call;
};

// Names a block, for the rest of its own block to Evaluate. It uses the variables around it
// directly. Only late passes make one, since no analysis follows a call into it.
struct Routine {
  std::string name;
  std::vector<Var> parameters;
  Block body;
};

// Heads the statements after it in the emitted code.
struct Comment {
  std::string text;
};

// Waits for all threads of the block.
struct Barrier {};

// Starts to copy one cell from global to shared memory. Both ends are an Address.
struct AsyncCopy {
  Expr to, from;
};

// Closes a group of this thread's copies.
struct AsyncCommit {};

// Waits until no more than `pending` of this thread's groups are unfinished.
struct AsyncWait {
  Expr pending;
};

// clang-format off
enum class ReduceOp : uint8_t {
  Add, Multiply,
  MultiplyNormals,  // A subnormal product becomes zero, so that the loss of its digits shows.
  BitAnd, BitOr, BitXor, FloatMin, FloatMax,
  // One iteration's values win: those with the greatest or least first value, or simply the last.
  FirstGreatest, LastGreatest, FirstLeast, LastLeast, Last,
  // cell = cell > value ? cell : value and its likes, on floats: a NaN wins, and then loses to any.
  UnlessLess, UnlessLessEqual, UnlessGreater, UnlessGreaterEqual,
};
// clang-format on

// Combines values into cells that all iterations of the parallel loops share, and touch in no other
// way. Each cell is an Address or, in a sweep, a variable. Only where one iteration wins are there
// several, and an `order` that ranks the parallel loops' iterations. In a sweep that is null, or a
// constant where ties may go either way. Otherwise the arithmetic is in the value's type, which may
// be the wider.
struct Reduce {
  ReduceOp op{};
  std::vector<Expr> cells, values;
  Expr order;
};

// Of the two innermost parallel loops around a Dot, an operand varies with at most one.
enum class DotSide : uint8_t { Rows, Columns };

struct DotOperand {
  Var value;  // Stands for the cell in Dot::update, and is visible only there.
  Expr cell;  // A Load, or any value that the counters and unwritten arrays decide.
  DotSide side{};
};

// A contraction: for counter in [begin, end), in order, accumulator = update. Where a bound varies
// with the rows or the columns, a step outside it must be safe to take and change nothing.
struct Dot {
  Var accumulator;
  Var counter;
  Expr begin, end;
  std::vector<DotOperand> operands;
  Expr update;
};

// The operation with the most work in a kernel, which decides how the kernel is lowered.
// clang-format off
enum class RootOperation : uint8_t {
  None, Elements, Vectors, Stencil, Transpose, Dot, Sweeps, Steps, Reach,
};
// clang-format on

struct Plan;  // In plan.h.

// What a pass did to a kernel, or declined to do.
struct Remark {
  std::string pass;
  std::string text;
  bool is_applied = true;
  bool operator==(const Remark&) const = default;
};

// Work for the device, still in its place in the launcher, whose variables it reads but never
// assigns. A Return in it ends the thread. With no parallel loop it runs on one thread.
struct Kernel {
  std::string label;  // Joins the function's name in the kernel's: "kernel", "in_order".
  std::string summary;
  Block body;
  RootOperation root = RootOperation::None;
  int threads = 1;   // In a block.
  Expr grid, block;  // The launch's shape, once loops are bound to it.
  // If set, registers are rationed so that this many share a multiprocessor.
  int resident_blocks = 0;
  // Conditions such as `x == y && ldx == ldy`, under which two of its arrays may be one. They are
  // facts about the launcher's guard, and no operands.
  std::vector<Expr> in_place;
  bool is_last_resort = false;  // It runs where a guard fails.
  bool is_cooperative = false;  // Its blocks all run at once, and may wait for one another.
  std::shared_ptr<const Plan> plan;
  std::vector<Remark> remarks;  // On this kernel, and on those that it came from.
};

// Enqueues one of the program's kernels. `grid` and `block` are integers or dim3 records.
struct Launch {
  std::string kernel;
  Expr grid, block;
  std::vector<Expr> arguments;
  bool is_last_resort = false, is_cooperative = false;  // As in Kernel.
};

struct StmtNode {
  std::variant<Declare, Assign, Allocate, Store, ForLoop, While, IfThenElse, Exit, Evaluate,
               Routine, Comment, Barrier, AsyncCopy, AsyncCommit, AsyncWait, Reduce, Dot, Kernel,
               Launch>
      kind;
  SourceLocation location;
};

inline const SourceLocation& Stmt::location() const { return node_->location; }

template <typename Kind>
const Kind* Stmt::as() const {
  return std::get_if<Kind>(&node_->kind);
}

// The one factory: make(Assign{sum, zero}, location).
template <typename Kind>
Stmt make(Kind kind, SourceLocation location = {}) {
  return Stmt(StmtNode{std::move(kind), std::move(location)});
}

Block concat(std::initializer_list<Block> parts);

// An Assign, or a Declare that has a value.
std::optional<Assign> as_definition(const Stmt& stmt);

// What a Declare, an Allocate or a ForLoop introduces. Null for any other statement.
const Var* declared_by(const Stmt& stmt);

}  // namespace heddle::ir

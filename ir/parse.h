// Reads the text form of the IR.
//
//   func saxpy(n: i32, a: f32, x: *const f32, y: *f32) {
//     for i in 0L .. i64(n) { y[i] = y[i] + a * x[i] }
//   }
//
//   program    {"caveat" KIND STRING} "func" function {"kernel" function}
//   function   NAME "(" parameter,.. ")" ["threads" INT] ["resident" INT]
//                  {("template" | "bounds" | "expect") "(" expr,.. ")"}
//                  {"table" NAME ":" scalar "[" expr,.. "]"} [STRING] block
//   parameter  NAME ":" type ["restrict"] [STRING] ["view" STRING]
//   type       scalar | "*" ["const"] scalar | f32x4 | "array" scalar INT | "record" STRING
//   scalar     void bool i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
//   block      "{" {statement [";"]} "}"
//   statement  "let" NAME [":" type] ["=" expr]
//              NAME ["[" expr,.. "]"] "=" expr
//              ("local" | "shared" | "scratch") NAME ":" scalar "[" expr,.. "]"
//              ["counting"] [binding] "for" NAME "in" expr ".." expr ["step" expr] block
//              "while" ["promised"] expr block ["next" block]
//              [role] "if" expr block ["else" (block | if statement)]
//              "break" | "continue" | "return" | "eval" expr | "comment" STRING | "barrier"
//              "async_copy" to "," from | "async_commit" | "async_wait" expr
//              "reduce" OP "(" cell,.. ")" "with" "(" value,.. ")" ["order" expr]
//              "dot" NAME "for" NAME "in" expr ".." expr
//                  {("rows" | "columns") NAME "=" expr} "{" update "}"
//              "kernel" label [summary] ["root" root]
//                  ["threads" INT] flags ["grid" expr] ["block" expr] block
//              "launch" NAME "(" expr,.. ")" flags
//                  "grid" expr "block" expr
//   role       guard no_wrap has_work variant
//   flags      ["last_resort"] ["cooperative"]
//   binding    promised seldom unrolled parallel blocks threads_x threads_y threads_z
//   root       elements vectors stencil transpose dot sweeps steps reach
//
// Expressions have C's operators and precedence, but convert nothing implicitly. Beside them:
//
//   1  1U  1L  1UL  1_u8  1.0  1.0f  true  @inf  @nanf  null(*f32)   constants; -1 is one too
//   $tile(128)                     a named constant
//   i64(n)  min(a, b)  max(a, b)
//   a[i, j]  &a[i, j]              Load and Address
//   sqrtf(x)  f::<4>(p)->f32x4     a Call, by default of its first argument's float type, or void
//   part.head->i64                 a Field
//   @thread.x  @block.y  @block_size.x  @grid_size.z
//
// A counter has the type of its loop's begin, and a `let` by default that of its value. Keywords
// are not reserved, any name can be written in `backticks`, and # starts a remark.
#pragma once

#include <string_view>

#include "ir/program.h"

namespace heddle::ir {

// Throws InternalError, with a line and column, at bad syntax or an undeclared name. Types are left
// to verify(). Statements and loads are located in `text`.
Program parse_program(std::string_view text);

}  // namespace heddle::ir

// The words that the text form's printer and parser share, each table in the order of its enum.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace heddle::ir::words {

template <size_t Size>
using Table = std::array<std::string_view, Size>;

inline constexpr Table<14> scalars = {"void", "bool", "i8",  "u8",  "i16",  "u16", "i32",
                                      "u32",  "i64",  "u64", "f16", "bf16", "f32", "f64"};
inline constexpr Table<14> suffixes = {"_void", "_bool", "_i8", "_u8",  "_i16",  "_u16", "",
                                       "U",     "L",     "UL",  "_f16", "_bf16", "f",    ""};
inline constexpr Table<3> unary_ops = {"-", "!", "~"};
inline constexpr Table<20> binary_ops = {"+", "-", "*", "/",  "%", "min", "max", "<<", ">>", "&",
                                         "|", "^", "<", "<=", ">", ">=",  "==",  "!=", "&&", "||"};
inline constexpr Table<4> grid_values = {"thread", "block", "block_size", "grid_size"};
inline constexpr Table<3> axes = {"x", "y", "z"};
inline constexpr Table<3> memories = {"local", "shared", "scratch"};
inline constexpr Table<10> bindings = {"serial", "promised", "seldom",    "unrolled",  "parallel",
                                       "team",   "blocks",   "threads_x", "threads_y", "threads_z"};
inline constexpr Table<5> roles = {"plain", "guard", "no_wrap", "has_work", "variant"};
inline constexpr Table<2> caveats = {"waits", "unordered_atomics"};
inline constexpr Table<3> exits = {"break", "continue", "return"};
inline constexpr Table<2> dot_sides = {"rows", "columns"};
inline constexpr Table<9> roots = {"none", "elements", "vectors", "stencil", "transpose",
                                   "dot",  "sweeps",   "steps",   "reach"};
inline constexpr Table<17> reduce_ops = {"add",
                                         "multiply",
                                         "multiply_normals",
                                         "and",
                                         "or",
                                         "xor",
                                         "fmin",
                                         "fmax",
                                         "first_greatest",
                                         "last_greatest",
                                         "first_least",
                                         "last_least",
                                         "last",
                                         "unless_less",
                                         "unless_less_equal",
                                         "unless_greater",
                                         "unless_greater_equal"};

// Higher binds tighter.
inline constexpr int select_level = 0;
inline constexpr int sum_level = 9;
inline constexpr int prefix_level = 11;
inline constexpr int atom_level = 12;
inline constexpr std::array<int, 20> binary_levels = {9, 9, 10, 10, 10, 12, 12, 8, 8, 5,
                                                      3, 4, 7,  7,  7,  7,  6,  6, 2, 1};

// A NaN is written with its fraction unless that is the usual one.
inline constexpr uint64_t fraction_mask = (uint64_t{1} << 52) - 1;
inline constexpr uint64_t usual_nan_fraction = uint64_t{1} << 51;

inline Type default_call_type(const std::vector<Expr>& arguments) {
  return !arguments.empty() && arguments[0].type().is_float() ? arguments[0].type() : void_type;
}

}  // namespace heddle::ir::words

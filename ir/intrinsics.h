// What is known about the functions that the IR calls. intrinsics.def has a row for each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/stmt.h"

namespace heddle::ir {

enum class Intrinsic : uint16_t {
  Named,  // Has no row, and may do anything: see Call::callee.
#define ROW(name, ...) name,
#include "ir/intrinsics.def"
#undef ROW
};

namespace traits {

// An intrinsic has no effects but these, and its uses of pointers.
enum Trait : uint16_t {
  Atomic = 1U << 0U,
  StartsCopy = 1U << 1U,  // Its store is complete only after an AsyncWait.
  // It waits for so many threads at most, which must all reach it.
  SyncsWarp = 1U << 2U,
  SyncsBlock = 1U << 3U,
  SyncsGrid = 1U << 4U,
  HostOnly = 1U << 5U,
  TakesStream = 1U << 6U,  // It is handed the launcher's stream, for which the IR has no name.
  PerLane = 1U << 7U,      // Threads get different results, even of equal arguments.
  Unaligned = 1U << 8U,    // It moves a vector at any address.
  Bare = 1U << 9U,         // It names a value, and is printed with no arguments.
  Libm = 1U << 10U,        // A program may call it. The name of its float form ends with "f".
  Exact = 1U << 11U,       // IEEE 754 or C fixes each bit of the result, but for fmin's zeros.
  KeepsErrno = 1U << 12U,
  Inlined = 1U << 13U,  // A CPU's compiler leaves no call of it, so loops still vectorize.
  Light = 1U << 14U,    // On floats it needs few of a GPU's registers.
  Rounds = 1U << 15U,   // It stands for a routine of the host's, whose last bits may differ.
  Syncs = SyncsWarp | SyncsBlock | SyncsGrid,
  Instruction = Exact | KeepsErrno | Inlined,
};

}  // namespace traits

using traits::Trait;

// What a call does to the cells behind one of its arguments.
enum class PointerUse : uint8_t { None, Reads, Writes, Updates };

Expr call(const Type& type, Intrinsic intrinsic, std::vector<Expr> arguments,
          std::vector<Expr> template_arguments = {}, std::vector<Type> type_arguments = {});

// The result, then the parameters, of the form of a function of libm whose floats have type `real`.
std::vector<Type> libm_signature(Intrinsic function, const Type& real);

// Null for any other expression.
const Call* as_call(const Expr& expr, Intrinsic intrinsic);
// The call that an Evaluate, an AsyncCopy, an AsyncCommit or an AsyncWait makes, or nothing.
Expr call_in(const Stmt& stmt);

// Whether it has any of the traits that `trait` stands for. False of an expression that is no call.
bool has(Intrinsic intrinsic, Trait trait);
bool has(const Expr& expr, Trait trait);

PointerUse use_of(const Call& call, size_t argument);
inline bool writes_through(const Call& call, size_t argument) {
  return use_of(call, argument) >= PointerUse::Writes;
}

bool fits_signature(const Call& call, const Type& result);

// CUDA and HIP have one spelling, since their helpers hide what differs.
std::string spelling_of(const Call& call, bool is_for_cpu = false);
std::string_view spelling_of(Intrinsic intrinsic);
// Takes "sqrt" and "sqrtf" alike. Gives Named where no row has the spelling.
Intrinsic intrinsic_spelled(std::string_view spelling);

}  // namespace heddle::ir

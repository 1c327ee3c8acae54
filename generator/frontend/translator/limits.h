// How much one function or region may hold, once its calls are inlined.
#pragma once

#include "generator/support/diagnostics.h"

namespace heddle::frontend {

struct Limit {
  int most = 0;
  const char* what = "";
};

namespace limits {

inline constexpr int64_t local_array_bytes = 32768;
// A larger table would swamp the emitted file, and is passed as any other array.
inline constexpr int64_t table_bytes = 65536;
inline constexpr int64_t cells_by_value = 8;

inline constexpr Limit loop_depth{24, "loops inside one another"};
inline constexpr Limit statement_depth{256, "loops, branches and switches inside one another"};
inline constexpr Limit expression_depth{4'096, "levels in an expression"};
inline constexpr Limit call_depth{256, "inlined calls inside one another"};
inline constexpr Limit calls{4'096, "inlined calls"};
inline constexpr Limit statements{20'000, "statements"};
inline constexpr Limit operations{500'000, "operations"};

}  // namespace limits

// Unlike a Refusal, it ends the work on its function. To look for smaller regions inside would
// cost as much again for each of them.
struct PastLimit {
  Diagnostic diagnostic;
};

}  // namespace heddle::frontend

// Kernels round to nearest, keep subnormals and never trap. A host thread may be set otherwise.
#pragma once

#include <fenv.h>

// Defined by a file that is built with -ffast-math. Its compiler, not the program, then turns
// flushing on, and no result may depend on it.
extern "C" __attribute__((weak)) char heddle_fast_math;

namespace heddle_floats {

// Whether this thread's arithmetic is the kernels'. fegetround would miss a change that is made to
// the vector unit alone, and <fenv.h> knows nothing of flushing.
inline bool has_default_mode() {
#if defined(__x86_64__)
  constexpr unsigned rounding = 0x6000, masks_of_traps = 0x1f80, flushing = 0x8040;
  unsigned control = 0;
  asm volatile("stmxcsr %0" : "=m"(control));
  if ((control & (rounding | masks_of_traps)) != masks_of_traps) return false;
  return (control & flushing) == 0 || &heddle_fast_math != nullptr;
#elif defined(__aarch64__)
  constexpr unsigned long rounding = 0xc00000, traps = 0x9f00, flushing = 0x1080001;
  unsigned long control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  if ((control & (rounding | traps)) != 0) return false;
  return (control & flushing) == 0 || &heddle_fast_math != nullptr;
#else
  return fegetround() == FE_TONEAREST;
#endif
}

}  // namespace heddle_floats

#ifndef __COMPILER_MACROS_H__
#define __COMPILER_MACROS_H__
#pragma GCC system_header

static inline int by_header(int i) {
#if defined(__llvm__)
  return i + __clang_major__;
#else
  return i - __GNUC__;
#endif
}

#endif

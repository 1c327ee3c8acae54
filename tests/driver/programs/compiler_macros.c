// Each cell of a row depends on the compiler, through another way of asking for its macros.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler_macros.h"

#ifdef __clang__
#define BY_NAME 1
#elif __GNUC__ * 100 + __GNUC_MINOR__ >= 500
#define BY_NAME 2
#else
#define BY_NAME 3
#endif

#if __GNUC_PREREQ(5, 0)
typedef short cell;
#else
typedef int cell;
#endif

#ifndef __has_feature
#define __has_feature(x) 0
#endif
#define HAS_BUILTIN(x) __has_builtin(x)
#if HAS_BUILTIN(__builtin_bitreverse32)
#define BY_BUILTIN 4
#elif __has_attribute(noipa)
#define BY_BUILTIN 5
#else
#define BY_BUILTIN 6
#endif

#if __has_feature(c_generic_selections) || defined __has_warning
#define BY_FEATURE 7
#else
#define BY_FEATURE 8
#endif

#if __has_include(<arm_neon.h>)
#define BY_HEADER 9
#else
#define BY_HEADER 10
#endif

#define PASTE(a, b) a##b
#if PASTE(__GCC_IEC, _559) > 0
#define BY_ABSENT_NAME 11
#else
#define BY_ABSENT_NAME 12
#endif

#if __HAVE_FLOAT128 && UINT_MAX > 65535
#define BY_LIBRARY 13
#else
#define BY_LIBRARY 14
#endif

#ifdef __OPTIMIZE__
#define BY_FLAG 15
#else
#define BY_FLAG 16
#endif

// After the user's text has seen the host's macros, this must see Clang's again.
#include <complex.h>
#include <stdatomic.h>

static void fill(int n, long (*rows)[13]) {
  for (int i = 0; i < n; i++) {
    long* row = rows[i];
    row[0] = BY_NAME;
    row[1] = sizeof(cell);
    row[2] = BY_BUILTIN;
    row[3] = BY_FEATURE;
    row[4] = BY_HEADER;
    row[5] = BY_ABSENT_NAME;
    row[6] = BY_LIBRARY;
    row[7] = BY_FLAG;
    row[8] = PASTE(__GNUC, __) + __STDC_VERSION__;
    row[9] = sizeof __VERSION__;
    row[10] = by_header(i);
    row[11] = (i + 1 < DBL_MAX) + (i < __DBL_MAX__) + INT_MAX / 2;
    row[12] = sizeof(__INT_FAST16_TYPE__);
  }
}

int main(void) {
  long rows[2][13];
  fill(2, rows);
  for (int i = 0; i < 13; i++) printf("%ld\n", rows[1][i]);
}

// What a program of random nests tells its judge, and what its reference code calls.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { most_sizes = 48, most_pointers = 12 };

typedef enum { Signed, Unsigned, Float } Number;
typedef enum { Small, AnyBits, Indices } Values;

// Two pointers overlap if they name one buffer.
typedef struct {
  const char* name;
  Number number;
  int bytes;
  Values values;
  int buffer;
  int offset;  // In cells, from the middle of the buffer.
} Pointer;

typedef void Function(const int64_t* sizes, void* const* pointers);

typedef struct {
  int nest, call;
  Function *reference, *translated;
  int least, most;  // Of Small values.
  int has_nans, is_on_device;
  int64_t sizes[most_sizes];
  Pointer pointers[most_pointers + 1];  // Up to one with no name.
} Call;

extern const Call calls[];
extern const int call_count;
extern const int keeps_float_order;

// The reference code passes each cell through this, and so needs no bounds worked out for it.
void* touch(const void* cell);
#define CELL(cell) (*(__typeof__(&cell))touch(&cell))

// It also counts each iteration, since an unsigned bound may have wrapped.
void take_step(void);

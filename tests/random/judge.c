// Makes each call twice, as plain C and through heddle, and compares whole buffers. Prints
// "NEST CALL VERDICT" for each. A call on which the C is undefined, or rounds, proves nothing.
#pragma GCC optimize("O2")  // Only the reference must be built as it is written.
#define _GNU_SOURCE
#include "judge.h"

#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  buffer_bytes = 1 << 28,  // Of address space. All buffers span less than a wrapped subscript.
  reach_bytes = 1 << 26,   // How far from its buffer's middle a cell may lie.
  margin_bytes = 512,
  most_steps = 1 << 26,
  seconds_a_call = 200,
};

// A buffer's cells get their values when the reference first comes near them.
typedef struct {
  const Pointer* kind;
  int64_t begin, end;  // The bytes that have values, from the middle.
} Buffer;

static char *expected, *actual;
static Buffer buffers[most_pointers];
static Call current;
static int64_t steps;
static sigjmp_buf undefined;

static char* middle(char* memory, int buffer) {
  return memory + (int64_t)buffer * buffer_bytes + buffer_bytes / 2;
}

static uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15u;
  bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93u;
  return bits ^ bits >> 32;
}

static void write_value(char* cell, const Pointer* kind, uint64_t bits) {
  const int64_t choices = current.most - current.least + 1L;
  int64_t value = current.least + (int64_t)((uint32_t)bits * choices >> 32);
  if (kind->number == Float) {
    const double number = current.has_nans && (bits >> 32) % 61 == 0 ? NAN : value;
    if (kind->bytes == 2) *(_Float16*)cell = number;
    if (kind->bytes == 4) *(float*)cell = number;
    if (kind->bytes == 8) *(double*)cell = number;
    return;
  }
  if (kind->number == Unsigned && kind->bytes > 1) value = llabs(value);
  if (kind->values == AnyBits) value = bits;
  if (kind->values == Indices) value = bits % 37;
  memcpy(cell, &value, kind->bytes);
}

static void fill(int buffer, int64_t begin, int64_t end) {
  const Pointer* kind = buffers[buffer].kind;
  const uint64_t salt = scramble(current.call * most_pointers + buffer + 1);
  for (int64_t at = begin; at < end; at += kind->bytes)
    write_value(middle(expected, buffer) + at, kind, scramble(salt + at));
  memcpy(middle(actual, buffer) + begin, middle(expected, buffer) + begin, end - begin);
}

static void give_up(int signal) { siglongjmp(undefined, signal); }

void take_step(void) {
  if (++steps > most_steps) give_up(SIGALRM);
}

void* touch(const void* cell) {
  const uintptr_t place = (uintptr_t)cell - (uintptr_t)expected;
  const uintptr_t buffer = place / buffer_bytes;
  const int64_t at = (int64_t)(place % buffer_bytes) - buffer_bytes / 2;
  if (buffer >= most_pointers || !buffers[buffer].kind || llabs(at) > reach_bytes) give_up(SIGSEGV);
  Buffer* known = &buffers[buffer];
  if (at - margin_bytes < known->begin) {
    fill(buffer, at - 2 * margin_bytes, known->begin);
    known->begin = at - 2 * margin_bytes;
  }
  if (at + margin_bytes > known->end) {
    fill(buffer, known->end, at + 2 * margin_bytes);
    known->end = at + 2 * margin_bytes;
  }
  return (void*)cell;
}

static void call_with(Function* function, char* const* middles) {
  void* pointers[most_pointers];
  for (const Pointer* it = current.pointers; it->name; ++it)
    pointers[it - current.pointers] = middles[it->buffer] + it->offset * it->bytes;
  function(current.sizes, pointers);
}

static void call_in(Function* function, char* memory) {
  char* middles[most_pointers];
  for (int buffer = 0; buffer < most_pointers; ++buffer) middles[buffer] = middle(memory, buffer);
  call_with(function, middles);
}

static double float_at(const char* cell, int bytes) {
  return bytes == 2 ? *(_Float16*)cell : bytes == 4 ? *(float*)cell : *(double*)cell;
}

// Sums that are exact in the C's order are exact in any other, if they stay well inside the type.
static int has_room_to_regroup(void) {
  for (int buffer = 0; buffer < most_pointers; ++buffer) {
    const Buffer* it = &buffers[buffer];
    if (!it->kind || it->kind->number != Float) continue;
    const int bytes = it->kind->bytes;
    for (int64_t at = it->begin; at < it->end; at += bytes) {
      if (fabs(float_at(middle(expected, buffer) + at, bytes)) > (bytes == 2 ? 0x1p8 : 0x1p21))
        return 0;
    }
  }
  return 1;
}

static void trap_with(void (*handler)(int)) {
  signal(SIGFPE, handler);
  signal(SIGILL, handler);
  signal(SIGTRAP, handler);
}

// The reference is built to trap on overflow, and on a subscript past a local array.
static int reference_decides(void) {
  memset(buffers, 0, sizeof buffers);
  for (const Pointer* it = current.pointers; it->name; ++it) {
    buffers[it->buffer] = (Buffer){it, -margin_bytes, margin_bytes};
    fill(it->buffer, -margin_bytes, margin_bytes);
  }
  steps = 0;
  trap_with(give_up);
  feclearexcept(FE_ALL_EXCEPT);
  if (sigsetjmp(undefined, 1) != 0) return 0;
  call_in(current.reference, expected);
  return keeps_float_order || (!fetestexcept(FE_INEXACT) && has_room_to_regroup());
}

#ifdef HAS_DEVICE
int cudaMalloc(void** pointer, size_t bytes);
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind);
int cudaFree(void* pointer);
enum { to_device = 1, to_host = 2, device_alignment = 256 };

static void require(int error) {
  if (error == 0) return;
  fprintf(stderr, "error %d from the device's runtime\n", error);
  _exit(EXIT_FAILURE);
}

// Drop-in would copy back only what the C may write, and so hide a stray store.
static void call_on_device(void) {
  void* blocks[most_pointers] = {0};
  char* middles[most_pointers] = {0};
  for (int buffer = 0; buffer < most_pointers; ++buffer) {
    const Buffer* it = &buffers[buffer];
    if (!it->kind) continue;
    const int64_t lead = -(it->begin & -device_alignment);
    require(cudaMalloc(&blocks[buffer], lead + it->end));
    middles[buffer] = (char*)blocks[buffer] + lead;
    require(cudaMemcpy(middles[buffer] + it->begin, middle(actual, buffer) + it->begin,
                       it->end - it->begin, to_device));
  }
  call_with(current.translated, middles);
  for (int buffer = 0; buffer < most_pointers; ++buffer) {
    const Buffer* it = &buffers[buffer];
    if (!it->kind) continue;
    require(cudaMemcpy(middle(actual, buffer) + it->begin, middles[buffer] + it->begin,
                       it->end - it->begin, to_host));
    require(cudaFree(blocks[buffer]));
  }
}
#else
static void call_on_device(void) { call_in(current.translated, actual); }
#endif

// All NaNs count as one, and so do the two zeros, of which fmax may give either.
static int differs(const char* want, const char* got, const Pointer* kind, char* how) {
  if (memcmp(want, got, kind->bytes) == 0) return 0;
  if (kind->number == Float) {
    const double a = float_at(want, kind->bytes), b = float_at(got, kind->bytes);
    sprintf(how, "%.17g, not %.17g", b, a);
    return a != b && !(isnan(a) && isnan(b));
  }
  unsigned long long a = 0, b = 0;
  memcpy(&a, want, kind->bytes);
  memcpy(&b, got, kind->bytes);
  sprintf(how, "%#llx, not %#llx", b, a);
  return 1;
}

static void compare(void) {
  for (int buffer = 0; buffer < most_pointers; ++buffer) {
    const Buffer* it = &buffers[buffer];
    const char *want = middle(expected, buffer), *got = middle(actual, buffer);
    if (memcmp(want + it->begin, got + it->begin, it->end - it->begin) == 0) continue;
    for (int64_t at = it->begin; at < it->end; at += it->kind->bytes) {
      char how[80];
      if (!differs(want + at, got + at, it->kind, how)) continue;
      printf("%d %d wrong %s[%lld] is %s\n", current.nest, current.call, it->kind->name,
             (long long)(at / it->kind->bytes - it->kind->offset), how);
      return;
    }
  }
  printf("%d %d same\n", current.nest, current.call);
}

#ifndef PATIENCE
#define PATIENCE 1
#endif

// The emulator is slow to launch, so a call with a launch for each row may not be worth its time.
static void limit_time(void) {
#ifdef IS_EMULATED
  const struct itimerval limit = {.it_value.tv_sec = (3 + steps / 100000) * PATIENCE};
  setitimer(ITIMER_PROF, &limit, NULL);
#endif
}

static void judge(const Call* call) {
  current = *call;
  steps = most_steps;
  limit_time();
  int decides = reference_decides();
  if (!decides) {
    current.least = -1;
    current.most = 1;
    current.has_nans = 0;
    decides = reference_decides();
  }
  trap_with(SIG_DFL);
  if (!decides) {
    printf("%d %d undecided\n", current.nest, current.call);
    return;
  }
  fprintf(stderr, "judge: call %d %d\n", current.nest, current.call);
  limit_time();
  if (current.is_on_device) {
    call_on_device();
  } else {
    call_in(current.translated, actual);
  }
  compare();
}

static void* reserve(size_t bytes, int sharing) {
  const int flags = sharing | MAP_ANONYMOUS | MAP_NORESERVE;
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (memory != MAP_FAILED) return memory;
  perror("mmap");
  exit(EXIT_FAILURE);
}

// A child makes the calls, so that another can go on with the next nest after a crash.
int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  expected = reserve((size_t)most_pointers * buffer_bytes, MAP_PRIVATE);
  actual = reserve((size_t)most_pointers * buffer_bytes, MAP_PRIVATE);
  volatile int* next = reserve(sizeof *next, MAP_SHARED);
  while (*next < call_count) {
    const pid_t child = fork();
    if (child == 0) {
      for (; *next < call_count; ++*next) {
        alarm(seconds_a_call * PATIENCE);
        judge(&calls[*next]);
      }
      _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) return EXIT_FAILURE;
    if (*next == call_count) break;
    const Call* call = &calls[*next];
    const int is_late =
        WIFSIGNALED(status) && (WTERMSIG(status) == SIGALRM || WTERMSIG(status) == SIGPROF);
    printf("%d %d %s\n", call->nest, call->call, is_late ? "endless" : "crash");
    while (*next < call_count && calls[*next].nest == call->nest) ++*next;
  }
  return EXIT_SUCCESS;
}

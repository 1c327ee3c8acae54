#include <stdio.h>
#include <stdlib.h>
#include <window.h>

#include "smooth_kernels.h"

enum { count = 100003 };
static sample in[count + TAPS - 1], out[count];

#ifdef ON_cpu

static void run_smooth(void) {
  if (smooth_cpu(count, in, out) != 0) exit(1);
}

#else

#ifdef ON_hip
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

static void check(GPU(Error_t) status) {
  if (status == GPU(Success)) return;
  fprintf(stderr, "GPU error: %s\n", GPU(GetErrorString)(status));
  exit(1);
}

/* A launcher takes device pointers and a stream, and only enqueues the work. */
static void run_smooth(void) {
  void *device_in, *device_out;
  check(GPU(Malloc)(&device_in, sizeof in));
  check(GPU(Malloc)(&device_out, sizeof out));
  check(GPU(Memcpy)(device_in, in, sizeof in, GPU(MemcpyHostToDevice)));
  check(smooth_gpu(count, device_in, device_out, NULL));
  check(GPU(Memcpy)(out, device_out, sizeof out, GPU(MemcpyDeviceToHost)));
  check(GPU(Free)(device_in));
  check(GPU(Free)(device_out));
}

#endif

int main(void) {
  for (int i = 0; i < count + TAPS - 1; i++) in[i] = i;
  run_smooth();

  /* The average of a ramp is its middle. */
  int wrong = 0;
  for (int i = 0; i < count; i++) wrong += out[i] != i + RADIUS;
  printf("smoothed %d samples with %d taps: %d wrong\n", count, TAPS, wrong);
  return wrong != 0;
}

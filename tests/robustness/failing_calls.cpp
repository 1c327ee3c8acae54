// Makes each allocation, copy and launch of a call fail in turn, in a process of its own.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" int cudaMallocManaged(void** pointer, size_t bytes, unsigned flags);

namespace heddle_emulator {
void fail_call(int number);
size_t live_allocations();
}  // namespace heddle_emulator

// The sum and the scan each take scratch memory, and several launches.
#pragma heddle
void shares(int n, const float* x, float* y) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  float sum = 0;
  for (int i = 0; i < n; i++) {
    sum += x[i];
    y[i] = sum / total;
  }
}

constexpr int count = 1 << 15;
size_t own_allocations = 0;

float* cells(bool is_managed) {
  void* memory = nullptr;
  if (!is_managed) return static_cast<float*>(malloc(count * sizeof(float)));
  cudaMallocManaged(&memory, count * sizeof(float), 1);
  ++own_allocations;
  return static_cast<float*>(memory);
}

void report_leaks() { printf("%zu left\n", heddle_emulator::live_allocations() - own_allocations); }

// With managed arrays the call allocates nothing, so whatever is left is the launcher's.
void try_calls(bool is_managed) {
  float* x = cells(is_managed);
  float* y = cells(is_managed);
  for (int i = 0; i < count; i++) x[i] = 1;
  // A failed allocation is tried again, so a run that ends well need not be the last.
  for (int failing = 1, status = 0; failing < 24; ++failing) {
    fflush(stdout);
    if (fork() == 0) {
      if (is_managed) atexit(report_leaks);
      heddle_emulator::fail_call(failing);
      shares(count, x, y);
      printf("went on with %g and %g\n", y[count / 4 - 1], y[count - 1]);
      exit(0);
    }
    wait(&status);
    printf("status %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  }
}

int main() {
  try_calls(false);
  puts("managed");
  try_calls(true);
}

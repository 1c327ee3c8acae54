// A region must neither fail for the program's own error, nor take it away.
#include <stdio.h>

int cudaMalloc(void** pointer, size_t bytes);
int cudaGetLastError(void);

// It takes scratch memory, and its launcher reads the sum to see when to stop.
#pragma heddle
void halve(int n, int* a) {
  for (int sum = 1; sum > 0;) {
    sum = 0;
    for (int i = 0; i < n; i++) sum += (a[i] /= 2) > 9;
  }
}

int main(void) {
  static int a[20000];
  void* cells = NULL;
  const int refusal = cudaMalloc(&cells, (size_t)1 << 60);
  for (int call = 0; call < 2; call++) {
    a[19999] = 100 + 50 * call;
    halve(20000, a);
    printf("%d ", a[19999]);
  }
  const int pending = cudaGetLastError();
  printf("%d %d %d\n", refusal, pending, cudaGetLastError());
}

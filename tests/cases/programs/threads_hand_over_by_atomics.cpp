// expect: correct
// Threads pass an array to and fro with an atomic flag, a future and a join, and each side runs loops on it.
// flags: -pthread
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "check.h"

constexpr int kCells = 3000, kRounds = 12;

static void stir(unsigned* a, int n, unsigned k) {
  for (int i = 0; i < n; i++) a[i] = a[i] * 7u + k + i;
}

int main() {
  std::vector<unsigned> cells(kCells), seen(kRounds);
  unsigned* a = cells.data();
  FILL(unsigned, a, kCells, 0, 9999, 1);
  stir(a, kCells, 1);

  std::atomic<int> turn{0};
  std::thread partner([&] {
    for (int round = 0; round < kRounds; round++) {
      while (turn.load(std::memory_order_acquire) != 2 * round + 1) std::this_thread::yield();
      seen[round] = a[round * 200];
      if (round % 2) stir(a, kCells, 2);
      else a[round] = 5;
      turn.store(2 * round + 2, std::memory_order_release);
    }
  });
  for (int round = 0; round < kRounds; round++) {
    stir(a, kCells, 3);
    ++turn;
    while (turn != 2 * round + 2) {}
    printf("%u\n", a[round + 1]);
  }
  partner.join();

  stir(a, kCells, 4);
  auto lower = std::async(std::launch::async, stir, a, kCells / 2, 5u);
  stir(a + kCells / 2, kCells / 2, 6);
  lower.get();
  stir(a, kCells, 7);
  printf("%u\n", std::async(std::launch::async, [a] { return a[77]; }).get());
  SHOW_INT(unsigned, "seen", seen.data(), kRounds);
  SHOW_INT(unsigned, "cells", a, kCells);
}

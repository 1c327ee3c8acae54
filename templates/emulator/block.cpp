// A worker is a fiber that runs one thread after another. It stays with a thread only while that
// waits, so a kernel with no barrier needs one worker, and workers serve block after block.
// Any other kind of wait, such as a warp's, would suspend its worker in the same way.
#include "block.h"

#include <algorithm>

#include "async_copies.h"
#include "device_memory.h"
#include "faults.h"
#include "fiber.h"

uint3 threadIdx;

namespace heddle_emulator {
namespace {

void run_unstarted_threads();

struct Worker {
  Fiber fiber{run_unstarted_threads};
  uint3 thread = {};
  AsyncCopies copies;
};

struct Block {
  ThreadBody body = {};
  const uint3* unstarted = nullptr;
  const uint3* unstarted_end = nullptr;
  bool shared_memory_is_poisoned = false;
  BarrierSite barrier = {};  // Where those in `waiting` are.
  Worker* running = nullptr;
  std::vector<Worker*> waiting;
  std::vector<Worker*> released;
  std::vector<Worker*> idle;
};

// Never destroyed, nor are its workers: the user's static destructors may launch kernels.
Block& current_block() {
  static auto* const instance = new Block;
  return *instance;
}

void run_unstarted_threads() {
  Block& block = current_block();
  Worker& self = *block.running;
  for (;;) {
    while (block.unstarted != block.unstarted_end) {
      threadIdx = self.thread = *block.unstarted++;
      block.body.run(block.body.closure);
      self.copies.abandon();
    }
    block.idle.push_back(&self);
    self.fiber.suspend();
  }
}

void resume(Block& block, Worker* worker) {
  block.running = worker;
  threadIdx = worker->thread;
  worker->fiber.resume();
}

Worker* take_idle_worker(Block& block) {
  if (block.idle.empty()) return new Worker;
  Worker* worker = block.idle.back();
  block.idle.pop_back();
  return worker;
}

void release_barrier(Block& block, size_t threads, Random& random) {
  if (block.waiting.size() != threads) {
    threadIdx = block.waiting.front()->thread;
    fail("only %zu of %zu threads reach the barrier at line %d", block.waiting.size(), threads,
         block.barrier.line);
  }
  block.released.swap(block.waiting);
  block.waiting.clear();
  std::shuffle(block.released.begin(), block.released.end(), random);
  for (Worker* worker : block.released) resume(block, worker);
}

}  // namespace

void run_block(ThreadBody body, const std::vector<uint3>& threads, Random& random) {
  Block& block = current_block();
  block.body = body;
  block.unstarted = threads.data();
  block.unstarted_end = threads.data() + threads.size();
  block.shared_memory_is_poisoned = false;
  while (block.unstarted != block.unstarted_end) resume(block, take_idle_worker(block));
  while (!block.waiting.empty()) release_barrier(block, threads.size(), random);
}

void wait_at_barrier(BarrierSite site) {
  Block& block = current_block();
  if (!block.waiting.empty() && block.barrier.id != site.id) {
    fail("threads wait at different barriers, at lines %d and %d",
         std::min(block.barrier.line, site.line), std::max(block.barrier.line, site.line));
  }
  block.barrier = site;
  block.waiting.push_back(block.running);
  block.running->fiber.suspend();
}

void enter_shared_memory() {
  if (!std::exchange(current_block().shared_memory_is_poisoned, true)) poison_shared_memory();
}

void start_copy(void* to, const void* from, size_t bytes) {
  current_block().running->copies.start(to, from, bytes);
}

void commit_copy_group() { current_block().running->copies.commit(); }

void wait_for_copy_groups(int most_pending) { current_block().running->copies.wait(most_pending); }

}  // namespace heddle_emulator

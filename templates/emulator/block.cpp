// A worker is a fiber that runs one thread after another. It stays with a thread only while that
// waits, so a kernel with no barrier needs one worker, and workers serve block after block.
#include "block.h"

#include <algorithm>
#include <map>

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
  uint32_t offered = 0, received = 0;  // In a shuffle,
  unsigned source = 0;                 // from this place in its group of lanes.
};

// Neighbouring lanes of a warp that wait for one another.
struct LaneGroup {
  std::vector<Worker*> lanes;
  unsigned arrived = 0;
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
  std::map<unsigned, LaneGroup> groups;  // By their first thread.
  std::vector<Worker*> idle;
};

// Never destroyed, nor are its workers: the user's static destructors may launch kernels.
Block& current_block() {
  static auto* const instance = new Block;
  return *instance;
}

unsigned thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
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

// The lanes released last go first, so that one warp can get far ahead of the others.
void run_released(Block& block, Random& random) {
  while (!block.released.empty()) {
    const size_t choices = std::min<size_t>(block.released.size(), machine.warp_lanes);
    std::swap(block.released.back(),
              block.released[block.released.size() - 1 - random() % choices]);
    Worker* worker = block.released.back();
    block.released.pop_back();
    resume(block, worker);
  }
  for (const auto& [first, group] : block.groups) {
    if (group.arrived == 0) continue;
    fail("only %u of the %zu lanes from thread %u meet", group.arrived, group.lanes.size(), first);
  }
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
  run_released(block, random);
}

}  // namespace

void run_block(ThreadBody body, const std::vector<uint3>& threads, Random& random) {
  Block& block = current_block();
  block.body = body;
  block.unstarted = threads.data();
  block.unstarted_end = threads.data() + threads.size();
  block.shared_memory_is_poisoned = false;
  while (block.unstarted != block.unstarted_end) resume(block, take_idle_worker(block));
  run_released(block, random);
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

uint32_t shuffle_among_lanes(uint32_t word, unsigned source, unsigned width) {
  if (width == 0 || machine.warp_lanes % width != 0)
    fail("%u lanes are no even share of a warp", width);
  if (width == 1) return word;
  Block& block = current_block();
  Worker& self = *block.running;
  const unsigned thread = thread_number();
  LaneGroup& group = block.groups[thread - thread % width];
  if (group.arrived > 0 && group.lanes.size() != width)
    fail("lanes meet in groups of %zu and of %u at once", group.lanes.size(), width);
  group.lanes.resize(width);
  group.lanes[thread % width] = &self;
  self.offered = word;
  self.source = source % width;
  if (++group.arrived == width) {
    group.arrived = 0;
    for (Worker* lane : group.lanes) lane->received = group.lanes[lane->source]->offered;
    block.released.insert(block.released.end(), group.lanes.begin(), group.lanes.end());
  }
  self.fiber.suspend();
  return self.received;
}

void enter_shared_memory() {
  if (!std::exchange(current_block().shared_memory_is_poisoned, true)) poison_shared_memory();
}

void start_copy(void* to, const void* from, size_t bytes) {
  if (machine.copies_land_in_a_row) {
    // Shared arrays lie close together, so the low word of an address tells them apart.
    const auto own = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(to));
    const auto to_first =
        static_cast<int32_t>(shuffle_among_lanes(own, 0, machine.warp_lanes) - own);
    to = static_cast<char*>(to) + to_first + thread_number() % machine.warp_lanes * bytes;
  }
  if (from != nullptr) current_block().running->copies.start(to, from, bytes);
}

void commit_copy_group() { current_block().running->copies.commit(); }

void wait_for_copy_groups(int most_pending) { current_block().running->copies.wait(most_pending); }

}  // namespace heddle_emulator

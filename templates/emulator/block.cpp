// A worker is a fiber that runs one thread after another. It stays with a thread only while that
// waits, so a kernel with no barrier needs one worker, and workers serve block after block.
#include "block.h"

#include <algorithm>
#include <cfenv>
#include <map>
#include <utility>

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
  bool is_cooperative = false;
  BarrierSite barrier = {};  // Where those in `waiting` are.
  Worker* running = nullptr;
  std::vector<Worker*> waiting;
  std::vector<Worker*> released;
  std::map<std::pair<unsigned, unsigned>, LaneGroup> groups;  // By first thread and width.
  std::vector<Worker*> idle;
};

// Of a barrier for the whole grid. Those of a block count from zero.
constexpr int grid_barrier_id = -1;

// A block of a cooperative grid, while another has its turn.
struct ParkedBlock {
  unsigned number = 0;
  int line = 0;                  // Of the barrier that it waits at.
  std::vector<Worker*> waiting;  // None once it has ended.
  std::vector<uint64_t> shared_memory;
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
  std::fesetenv(FE_DFL_ENV);  // A fiber keeps a floating-point mode of its own, as a GPU does.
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
  for (const auto& [place, group] : block.groups) {
    if (group.arrived == 0) continue;
    fail("only %u of the %zu lanes from thread %u meet", group.arrived, group.lanes.size(),
         place.first);
  }
}

void release_barrier(Block& block, Random& random) {
  block.released.swap(block.waiting);
  block.waiting.clear();
  std::shuffle(block.released.begin(), block.released.end(), random);
  run_released(block, random);
}

// Until the block has ended, or waits for the grid.
void pass_barriers(Block& block, size_t threads, Random& random) {
  while (!block.waiting.empty()) {
    if (block.waiting.size() != threads) {
      threadIdx = block.waiting.front()->thread;
      fail("only %zu of %zu threads reach the barrier at line %d", block.waiting.size(), threads,
           block.barrier.line);
    }
    if (block.barrier.id == grid_barrier_id) return;
    release_barrier(block, random);
  }
}

void start_block(Block& block, ThreadBody body, const std::vector<uint3>& threads, Random& random) {
  block.body = body;
  block.unstarted = threads.data();
  block.unstarted_end = threads.data() + threads.size();
  block.shared_memory_is_poisoned = false;
  while (block.unstarted != block.unstarted_end) resume(block, take_idle_worker(block));
  run_released(block, random);
}

void check_all_wait_together(const std::vector<ParkedBlock>& blocks, const ParkedBlock& one) {
  for (const ParkedBlock& other : blocks) {
    blockIdx.x = other.number;
    if (other.waiting.empty()) fail("the block ends while others wait at line %d", one.line);
    if (other.line == one.line) continue;
    fail("blocks wait at different barriers, at lines %d and %d", std::min(one.line, other.line),
         std::max(one.line, other.line));
  }
}

}  // namespace

void run_block(ThreadBody body, const std::vector<uint3>& threads, Random& random) {
  Block& block = current_block();
  block.is_cooperative = false;
  start_block(block, body, threads, random);
  pass_barriers(block, threads.size(), random);
}

void run_blocks_together(ThreadBody body, const std::vector<uint3>& threads, Random& random) {
  Block& block = current_block();
  block.is_cooperative = true;
  std::vector<ParkedBlock> blocks(gridDim.x);
  for (unsigned number = 0; number < gridDim.x; ++number) blocks[number].number = number;
  for (;;) {
    std::shuffle(blocks.begin(), blocks.end(), random);
    for (ParkedBlock& it : blocks) {
      blockIdx = {it.number, 0, 0};
      if (it.waiting.empty()) {
        start_block(block, body, threads, random);
      } else {
        block.shared_memory_is_poisoned = !it.shared_memory.empty();
        restore_shared_memory(it.shared_memory);
        block.waiting.swap(it.waiting);
        release_barrier(block, random);
      }
      pass_barriers(block, threads.size(), random);
      it.line = block.barrier.line;
      it.waiting.swap(block.waiting);
      if (block.shared_memory_is_poisoned) it.shared_memory = saved_shared_memory();
    }
    const auto waiter = std::find_if(blocks.begin(), blocks.end(),
                                     [](const ParkedBlock& it) { return !it.waiting.empty(); });
    if (waiter == blocks.end()) return;
    check_all_wait_together(blocks, *waiter);
  }
}

void wait_for_grid(int line) {
  if (!current_block().is_cooperative)
    fail("the barrier at line %d waits for a grid whose launch is not cooperative", line);
  wait_at_barrier({grid_barrier_id, line});
}

void wait_at_barrier(BarrierSite site) {
  Block& block = current_block();
  if (!block.waiting.empty() && (block.barrier.id != site.id || block.barrier.line != site.line)) {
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
  LaneGroup& group = block.groups[{thread - thread % width, width}];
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

// Gives the user's own calls of the malloc family managed memory. Their files call these functions
// in its place. Libraries keep the host's heap, but may be handed such memory, so free and realloc
// are replaced for all.
#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

// Declared here, since the host's compiler builds this file.
extern "C" {
int cudaMallocManaged(void** pointer, size_t bytes, unsigned flags);
int cudaFree(void* pointer);
int cudaGetLastError();

void __libc_free(void* pointer);
void* __libc_realloc(void* pointer, size_t bytes);
// ASan's, where the emulator brings it.
__attribute__((weak)) void __interceptor_free(void* pointer);
__attribute__((weak)) void* __interceptor_realloc(void* pointer, size_t bytes);
}

namespace heddle_runtime {
bool can_manage_heap();
}  // namespace heddle_runtime

namespace {

constexpr unsigned visible_to_all_streams = 1;
constexpr size_t managed_alignment = 256;

struct Block {
  void* allocation;
  size_t bytes;
};

struct Heap {
  std::mutex mutex;
  std::map<void*, Block> blocks;
};

// Null until the first allocation, so that free can run before any constructor. Never destroyed.
Heap* heap = nullptr;

Heap* started_heap() { return __atomic_load_n(&heap, __ATOMIC_ACQUIRE); }

void* allocate(size_t bytes, size_t alignment = managed_alignment) {
  if (!heddle_runtime::can_manage_heap()) {
    void* cells = nullptr;
    if (const int error = posix_memalign(&cells, std::max(alignment, sizeof cells), bytes))
      errno = error;
    return cells;
  }
  static Heap* const all = new Heap;
  __atomic_store_n(&heap, all, __ATOMIC_RELEASE);
  const size_t slack = alignment > managed_alignment ? alignment - managed_alignment : 0;
  void* allocation = nullptr;
  if (bytes > PTRDIFF_MAX - slack ||
      cudaMallocManaged(&allocation, std::max<size_t>(bytes + slack, 1), visible_to_all_streams) !=
          0) {
    static_cast<void>(cudaGetLastError());  // The program must not take it for its own.
    errno = ENOMEM;
    return nullptr;
  }
  const size_t shift = -reinterpret_cast<uintptr_t>(allocation) % alignment;
  void* cells = static_cast<char*>(allocation) + shift;
  const std::lock_guard<std::mutex> lock(all->mutex);
  all->blocks[cells] = {allocation, bytes};
  return cells;
}

std::optional<Block> find_block(void* cells, bool forgets) {
  Heap* const all = started_heap();
  if (all == nullptr || reinterpret_cast<uintptr_t>(cells) % managed_alignment != 0) return {};
  std::map<void*, Block>::node_type
      forgotten;  // Freeing it comes back here, so it outlives the lock.
  const std::lock_guard<std::mutex> lock(all->mutex);
  const auto found = all->blocks.find(cells);
  if (found == all->blocks.end()) return {};
  const Block block = found->second;
  if (forgets) forgotten = all->blocks.extract(found);
  return block;
}

bool is_power_of_two(size_t value) { return value != 0 && (value & (value - 1)) == 0; }

}  // namespace

extern "C" {

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names.
void free(void* cells) noexcept {
  if (const std::optional<Block> block = find_block(cells, true)) {
    const int kept = errno;
    if (heddle_runtime::can_manage_heap()) static_cast<void>(cudaFree(block->allocation));
    errno = kept;
    return;
  }
  (__interceptor_free != nullptr ? __interceptor_free : __libc_free)(cells);
}

void* realloc(void* cells, size_t bytes) noexcept {
  const std::optional<Block> block = find_block(cells, false);
  if (!block) {
    return (__interceptor_realloc != nullptr ? __interceptor_realloc : __libc_realloc)(cells,
                                                                                       bytes);
  }
  void* moved = bytes == 0 ? nullptr : allocate(bytes);
  if (moved != nullptr) std::memcpy(moved, cells, std::min(bytes, block->bytes));
  if (moved != nullptr || bytes == 0) free(cells);
  return moved;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

void* heddle_managed_malloc(size_t bytes) { return allocate(bytes); }

void* heddle_managed_calloc(size_t count, size_t size) {
  size_t bytes = 0;
  void* cells = allocate(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
  return cells == nullptr ? nullptr : std::memset(cells, 0, bytes);
}

void* heddle_managed_realloc(void* cells, size_t bytes) {
  return cells == nullptr ? allocate(bytes) : realloc(cells, bytes);
}

void* heddle_managed_memalign(size_t alignment, size_t bytes) {
  size_t power = 1;
  while (power != 0 && power < alignment) power *= 2;
  if (power != 0) return allocate(bytes, power);
  errno = EINVAL;
  return nullptr;
}

void* heddle_managed_aligned_alloc(size_t alignment, size_t bytes) {
  if (is_power_of_two(alignment) || !__GLIBC_PREREQ(2, 38))
    return heddle_managed_memalign(alignment, bytes);
  errno = EINVAL;
  return nullptr;
}

int heddle_managed_posix_memalign(void** cells, size_t alignment, size_t bytes) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* allocated = allocate(bytes, alignment);
  if (allocated == nullptr) return ENOMEM;
  *cells = allocated;
  return 0;
}

}  // extern "C"

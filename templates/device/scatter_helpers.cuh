// For a cell of 4 or 8 bytes. It is written only where that changes it.
template <typename T, typename Value, typename Op>
__device__ void atomic_update(T* cell, Value value, Op op) {
  const auto update = [&](auto* word) {
    for (auto seen = *word, held = ~seen; held != seen;) {
      held = seen;
      const auto next = bit_cast<decltype(held)>(op(bit_cast<T>(held), static_cast<T>(value)));
      if (next != held) seen = atomicCAS(word, held, next);
    }
  };
  if constexpr (sizeof(T) == 4) {
    update(reinterpret_cast<unsigned*>(cell));
  } else {
    update(reinterpret_cast<unsigned long long*>(cell));
  }
}

// A power of two, with a third of its entries to spare.
inline int64_t table_size(int64_t stores) {
  int64_t size = 1;
  while (size < stores + stores / 2) size *= 2;
  return size;
}

// Store number `own` goes to `cells[own]`. The hash table keeps 1 more than the number of each
// cell's winner: the store with the greatest key, if there are keys, and then the least number.
template <typename Key = int>
__device__ void contend(uint32_t* table, int64_t size, const int64_t* cells, int64_t own,
                        const Key* keys = nullptr) {
  constexpr uint64_t golden = 0x9e3779b97f4a7c15;
  const uint64_t cell = static_cast<uint64_t>(cells[own]) / 2;
  const uint64_t step = (cell * golden >> 32) | 1;
  // Neighbouring cells start at neighbouring entries.
  for (uint64_t at = cell + (cell / 1024 * golden >> 32) * 32;; at += step) {
    uint32_t* const entry = table + (at & (size - 1));
    for (uint32_t held = *entry; held == 0 || cells[held - 1] == cells[own];) {
      const int64_t rival = int64_t{held} - 1;
      if (held != 0) {
        const bool ties = keys == nullptr || keys[rival] == keys[own];
        if (ties ? rival < own : keys[rival] > keys[own]) return;
      }
      const uint32_t seen = atomicCAS(entry, held, static_cast<uint32_t>(own + 1));
      if (seen == held) return;
      held = seen;
    }
  }
}

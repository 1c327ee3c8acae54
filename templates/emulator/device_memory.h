// Device and shared memory, and the checks on their use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace heddle_emulator {

// Held by each launch and each memory call, so host threads take turns. Kernels never lock.
std::mutex& device_mutex();

// Fills with all ones, which is a NaN in any float type.
void poison(void* begin, size_t bytes);
void poison_shared_memory();

// For the blocks of the next launch.
void size_dynamic_shared_memory(size_t bytes);

// For blocks that take turns.
std::vector<uint64_t> saved_shared_memory();
void restore_shared_memory(const std::vector<uint64_t>& saved);

// These demand an address that is a multiple of `bytes`, and bounds that hold to the byte.
void check_device_access(const void* address, size_t bytes, const char* what);
void check_shared_access(const void* address, size_t bytes, const char* what);

// ASan cannot guard the start of an array within 8 bytes. This finds stores there, after the fact.
void check_bytes_before_arrays(const char* kernel);

// Such as "at offset -4 of a device array of 40 bytes".
std::string describe(const void* address);

}  // namespace heddle_emulator

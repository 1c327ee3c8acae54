#include "generator/target/target.h"

#include <algorithm>
#include <array>

namespace heddle {
namespace {

constexpr int kib = 1024;

constexpr AsyncCopies cp_async = {.widths = 4 + 8 + 16};

constexpr Target nvidia(std::string_view arch, AsyncCopies copies, int resident_threads,
                        int multiprocessors) {
  return {.arch = arch,
          .platform = Platform::Cuda,
          .warp_lanes = 32,
          .static_shared_bytes = 48 * kib,
          .shared_banks = 32,
          .async_copies = copies,
          .dots = {.bytes = true, .mixed_bytes = true, .shorts_by_bytes = true},
          .block_threads = 1024,
          .resident_threads = resident_threads,
          .registers = 64 * kib,
          .multiprocessors = multiprocessors,
          .has_grid_barrier = true};
}

constexpr std::array<uint32_t, 4> phases_of_8 = {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000};
constexpr std::array<uint32_t, 2> phases_of_16 = {0x0ff0f00f, 0xf00f0ff0};

// Cells of 1, 2 or 12 bytes could be copied too, but would land with gaps between the lanes.
constexpr Target cdna(std::string_view arch, int shared_kib, int banks, unsigned copy_widths,
                      int multiprocessors) {
  return {.arch = arch,
          .platform = Platform::Hip,
          .warp_lanes = 64,
          .static_shared_bytes = shared_kib * kib,
          .shared_banks = banks,
          .wide_read_phases = banks == 32 ? std::span<const uint32_t>(phases_of_8) : phases_of_16,
          .async_copies = {.widths = copy_widths, .land_in_a_row = true},
          .dots = {.bytes = true, .shorts = true},
          .block_threads = 1024,
          .grid_threads = UINT32_MAX,
          .resident_threads = 2048,
          .registers = 128 * kib,
          .thread_registers = 256,
          .multiprocessors = multiprocessors,
          .unrolls_past_breaks = false};
}

// A multiprocessor is a workgroup processor here: two compute units that share their LDS.
constexpr Target rdna(std::string_view arch, int multiprocessors) {
  return {.arch = arch,
          .platform = Platform::Hip,
          .warp_lanes = 32,
          .static_shared_bytes = 64 * kib,
          .shared_banks = 32,
          .wide_read_phases = phases_of_8,
          .dots = {.bytes = true, .mixed_bytes = true},
          .block_threads = 1024,
          .grid_threads = UINT32_MAX,
          .resident_threads = 2048,
          .registers = 192 * kib,
          .thread_registers = 256,
          .multiprocessors = multiprocessors,
          .unrolls_past_breaks = false};
}

constexpr std::array targets = {
    nvidia("sm_75", {}, 1024, 68),
    nvidia("sm_80", cp_async, 2048, 108),
    nvidia("sm_86", cp_async, 1536, 84),
    nvidia("sm_87", cp_async, 1536, 16),
    nvidia("sm_89", cp_async, 1536, 128),
    nvidia("sm_90", cp_async, 2048, 132),
    nvidia("sm_100", cp_async, 2048, 148),
    nvidia("sm_103", cp_async, 2048, 160),
    nvidia("sm_110", cp_async, 1536, 20),
    nvidia("sm_120", cp_async, 1536, 170),
    nvidia("sm_121", cp_async, 1536, 48),
    cdna("gfx90a", 64, 32, 4, 104),
    cdna("gfx942", 64, 32, 4, 304),
    cdna("gfx950", 160, 64, 4 + 16, 256),
    rdna("gfx1100", 48),
    Target{.arch = "cpu", .platform = Platform::Cpu, .vector_bytes = 32},
};

// Both in the order of Platform.
constexpr std::array<std::string_view, 3> platform_names = {"cuda", "hip", "cpu"};
constexpr std::array<std::string_view, 3> default_archs = {"sm_90", "gfx942", "cpu"};

}  // namespace

std::span<const Target> all_targets() { return targets; }

const Target& default_target(Platform platform) {
  return *find_target(default_archs[static_cast<size_t>(platform)]);
}

const Target* find_target(std::string_view arch) {
  const auto* found = std::ranges::find(targets, arch, &Target::arch);
  return found == targets.end() ? nullptr : found;
}

std::string_view name_of(Platform platform) {
  return platform_names[static_cast<size_t>(platform)];
}

std::optional<Platform> find_platform(std::string_view name) {
  const auto* found = std::ranges::find(platform_names, name);
  if (found == platform_names.end()) return std::nullopt;
  return static_cast<Platform>(found - platform_names.begin());
}

}  // namespace heddle

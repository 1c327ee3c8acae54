#include "generator/target/target.h"

#include <algorithm>
#include <array>

namespace heddle {
namespace {

constexpr int kib = 1024;

// clang-format off
constexpr auto targets = std::to_array<Target>({
    // arch  warp vector  shared  banks bank async block resident registers count
    {"sm_75",  32,  16,  48 * kib,  32,   4,   0,  1024,  1024,   64 * kib,  68},
    {"sm_80",  32,  16,  48 * kib,  32,   4,   4,  1024,  2048,   64 * kib, 108},
    {"sm_86",  32,  16,  48 * kib,  32,   4,   4,  1024,  1536,   64 * kib,  84},
    {"sm_89",  32,  16,  48 * kib,  32,   4,   4,  1024,  1536,   64 * kib, 128},
    {"sm_90",  32,  16,  48 * kib,  32,   4,   4,  1024,  2048,   64 * kib, 132},
});
// clang-format on

}  // namespace

std::span<const Target> all_targets() { return targets; }

const Target& default_target() { return *find_target("sm_90"); }

const Target* find_target(std::string_view arch) {
  const auto* found = std::ranges::find(targets, arch, &Target::arch);
  return found == targets.end() ? nullptr : found;
}

}  // namespace heddle

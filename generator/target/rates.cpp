#include "generator/target/rates.h"

#include <algorithm>
#include <array>

#include "ir/internal_error.h"

namespace heddle {
namespace {

constexpr double kib = 1024;
constexpr double mib = kib * kib;

// sm_90 is an H200, as measured. The others are nominal, with 85% of memory's peak.
constexpr auto rates = std::to_array<Rates>({
    {"sm_75", 0.52e12, 1.55e9, 5.5 * mib, 96 * kib, 64, 2},
    {"sm_80", 1.73e12, 1.41e9, 40 * mib, 192 * kib, 64, 32},
    {"sm_86", 0.86e12, 1.86e9, 6 * mib, 128 * kib, 128, 2},
    {"sm_87", 0.17e12, 1.3e9, 4 * mib, 192 * kib, 128, 2},
    {"sm_89", 0.86e12, 2.52e9, 72 * mib, 128 * kib, 128, 2},
    {"sm_90", 4.25e12, 1.98e9, 50 * mib, 256 * kib, 128, 64},
    {"sm_100", 6.8e12, 1.9e9, 126 * mib, 256 * kib, 128, 64},
    {"sm_103", 6.8e12, 1.9e9, 126 * mib, 256 * kib, 128, 2},
    {"sm_110", 0.23e12, 1.57e9, 32 * mib, 256 * kib, 128, 2},
    {"sm_120", 1.52e12, 2.41e9, 96 * mib, 128 * kib, 128, 2},
    {"sm_121", 0.23e12, 2.4e9, 24 * mib, 128 * kib, 128, 2},
    {"gfx90a", 1.39e12, 1.7e9, 8 * mib, 80 * kib, 64, 64},
    {"gfx942", 4.5e12, 2.1e9, 32 * mib, 96 * kib, 64, 64},
    {"gfx950", 6.8e12, 2.4e9, 32 * mib, 192 * kib, 64, 64},
    {"gfx1100", 0.82e12, 2.5e9, 96 * mib, 192 * kib, 128, 4},
});

}  // namespace

const Rates& rates_of(const Target& gpu) {
  const auto* found = std::ranges::find(rates, gpu.arch, &Rates::arch);
  if (found == rates.end()) throw ir::InternalError("the target has no row of rates");
  return *found;
}

}  // namespace heddle

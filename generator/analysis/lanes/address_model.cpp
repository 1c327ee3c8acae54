#include "generator/analysis/lanes/address_model.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

namespace heddle {
namespace {

using ir::BinaryOp;

int64_t bytes_in_all_banks(const Target& target) {
  return int64_t{target.shared_banks} * target.bank_bytes;
}

ThreadValues byte_offsets(const ThreadLayout& layout, std::span<const int64_t> extents,
                          int cell_bytes, const Target& target) {
  ThreadValues offsets{{0}};
  int64_t stride = cell_bytes;
  for (size_t at = extents.size(); at-- > 0; stride *= extents[at]) {
    ThreadValues subscript = layout.subscripts[at];
    // Rows that all start in one bank may be any. At worst each thread has its own.
    if (subscript.is_opaque() && stride % bytes_in_all_banks(target) == 0) {
      if (offsets.is_uniform()) return {};
      subscript.known.resize(offsets.known.size());
      std::iota(subscript.known.begin(), subscript.known.end(), 0);
    }
    offsets = combine(BinaryOp::Add, offsets, combine(BinaryOp::Mul, subscript, {{stride}}));
  }
  return offsets;
}

int worst_warp(const ThreadValues& offsets, const ThreadValues& is_active, int64_t shift, int bytes,
               bool is_store, const Target& target) {
  std::vector<int64_t> lanes(std::max(offsets.known.size(), is_active.known.size()));
  for (size_t at = 0; at < lanes.size(); ++at)
    lanes[at] = is_active[at] != 0 ? offsets[at] + shift : idle_lane;
  return conflict_degree(lanes, bytes, target, is_store);
}

}  // namespace

std::vector<std::vector<int>> phases_of(int lanes, int bytes, bool is_store, const Target& target) {
  constexpr int mask_lanes = std::numeric_limits<uint32_t>::digits;
  const std::span<const uint32_t> masks = target.wide_read_phases;
  const bool is_scattered = !is_store && bytes == target.vector_bytes && !masks.empty();
  const auto together =
      static_cast<int>(bytes_in_all_banks(target) / std::max(bytes, target.bank_bytes));
  std::vector<std::vector<int>> phases;
  for (int lane = 0; lane < lanes; ++lane) {
    size_t phase = lane / together;
    if (is_scattered) {
      const auto holds_lane = [&](uint32_t mask) { return (mask >> lane % mask_lanes & 1) != 0; };
      phase = lane / mask_lanes * masks.size() +
              (std::ranges::find_if(masks, holds_lane) - masks.begin());
    }
    phases.resize(std::max(phases.size(), phase + 1));
    phases[phase].push_back(lane);
  }
  return phases;
}

int conflict_degree(std::span<const int64_t> lane_offsets, int bytes, const Target& target,
                    bool is_store) {
  const int width = std::max(bytes, target.bank_bytes);
  std::vector<int64_t> served;
  std::vector<int> turns;
  int degree = 1;
  for (const auto& phase :
       phases_of(static_cast<int>(lane_offsets.size()), bytes, is_store, target)) {
    // An access is aligned to its width, so two of them share all their banks or none.
    served.clear();
    turns.assign(bytes_in_all_banks(target) / width, 0);
    for (const int lane : phase) {
      const int64_t word = lane_offsets[lane] / width;
      if (lane_offsets[lane] == idle_lane || std::ranges::count(served, word) > 0) continue;
      served.push_back(word);
      degree = std::max(degree, ++turns[word % turns.size()]);
    }
  }
  return degree;
}

std::optional<int> conflict_degree(const SharedAccess& access, std::span<const int64_t> extents,
                                   int cell_bytes, const Target& target) {
  constexpr int64_t base = int64_t{1} << 32;  // A known part may be negative.
  int degree = 1;
  for (const ThreadLayout& layout : access.layouts) {
    const ThreadValues offsets = byte_offsets(layout, extents, cell_bytes, target);
    if (offsets.is_opaque()) return std::nullopt;
    // A shift by whole words only renames the banks.
    const int64_t grain = std::gcd(offsets.grain, target.bank_bytes);
    for (int64_t shift = 0; shift < target.bank_bytes; shift += grain) {
      degree = std::max(degree, worst_warp(offsets, layout.is_active, base + shift,
                                           access.cells * cell_bytes, access.is_store, target));
    }
  }
  return degree;
}

}  // namespace heddle

#include "generator/analysis/lanes/address_model.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

int64_t bytes_in_all_banks(const Target& target) {
  return int64_t{target.shared_banks} * target.bank_bytes;
}

// Each thread's byte offset is its known part, plus `grain` times a number that all threads share.
struct Offsets {
  std::vector<int64_t> known;
  int64_t grain = 0;
  bool are_real = true;  // Otherwise they only stand for the worst case.
};

// False unless the subscript's unknown part is the same in all threads.
bool add_subscript(const LaneValue& subscript, int64_t stride, Offsets& offsets) {
  if (!subscript.has_known_distances()) return false;
  for (const auto& [product, factors] : subscript.terms) {
    if (!product.empty()) offsets.grain = std::gcd(offsets.grain, factors.front() * stride);
  }
  for (size_t at = 0; at < offsets.known.size(); ++at)
    offsets.known[at] += subscript.factor({}, at) * stride;
  return true;
}

std::optional<Offsets> offsets_of(const LanePattern& pattern, std::span<const int64_t> extents,
                                  int cell_bytes, const Target& target) {
  const int64_t all_banks = bytes_in_all_banks(target);
  Offsets offsets{std::vector<int64_t>(pattern.is_active.size())};
  std::vector<int64_t>& known = offsets.known;
  int64_t stride = cell_bytes;
  for (size_t at = extents.size(); at-- > 0; stride *= extents[at]) {
    if (add_subscript(pattern.subscripts[at], stride, offsets)) continue;
    // Rows that all start in one bank may be any. At worst each thread has its own.
    if (stride % all_banks != 0 || std::ranges::min(known) == std::ranges::max(known)) return {};
    for (int64_t thread = 0; thread < std::ssize(known); ++thread) known[thread] += thread * stride;
    offsets.are_real = false;
  }
  const int64_t below_zero = -std::min<int64_t>(std::ranges::min(known), 0);
  for (int64_t& it : known) it += (below_zero + all_banks - 1) / all_banks * all_banks;
  return offsets;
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

std::optional<Conflict> conflict_of(const LaneAccess& access, std::span<const int64_t> extents,
                                    const Target& target) {
  const Move& move = access.move;
  const auto idle = [](const std::vector<int64_t>& it) {
    return std::ranges::count(it, idle_lane);
  };
  Conflict worst;
  for (const LanePattern& pattern : access.patterns) {
    const auto offsets = offsets_of(pattern, extents, access.array.type.element_bytes(), target);
    if (!offsets) return std::nullopt;
    // A shift by whole words only renames the banks.
    const int64_t grain = std::gcd(offsets->grain, target.bank_bytes);
    const int threads = static_cast<int>(pattern.is_active.size());
    for (int64_t shift = 0; shift < target.bank_bytes; shift += grain) {
      for (int first = 0; first < threads; first += target.warp_lanes) {
        std::vector<int64_t> warp;
        for (int at = first; at < std::min(threads, first + target.warp_lanes); ++at)
          warp.push_back(pattern.is_active[at] ? offsets->known[at] + shift : idle_lane);
        const int degree = conflict_degree(warp, move.width, target, move.action != Action::Load);
        const bool is_fuller = worst.offsets.empty() || idle(warp) < idle(worst.offsets);
        if (degree > worst.degree || (degree == worst.degree && is_fuller))
          worst = {degree, offsets->are_real ? warp : std::vector<int64_t>()};
      }
    }
  }
  return worst;
}

std::map<std::string, Extents> shared_arrays_in(const ir::Block& body) {
  std::map<std::string, Extents> arrays;
  for (const ir::Allocate& it : ir::stmts_in<ir::Allocate>(body)) {
    if (it.memory != ir::Memory::Shared) continue;
    Extents& extents = arrays[it.array.name] = {};
    for (const ir::Expr& extent : it.extents) extents.push_back(ir::evaluate(extent).value());
  }
  return arrays;
}

}  // namespace heddle

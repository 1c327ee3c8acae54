// Learns what a case would touch, cost and launch, from generated code that runs on made-up
// addresses.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "case.h"
#include "probe_calls.h"

namespace heddle_trial {

enum class Outcome : uint8_t { Done, Undefined, TooLong, Unforeseeable };

class Probe {
 public:
  Probe(const Problem& problem, const Case& it)
      : problem_(problem), case_(it), contents_(problem.count()) {}

  // `fuel` limits the trips of all loops together.
  Outcome run(void (*function)(Arguments), int64_t fuel) {
    std::vector<uintptr_t> bases(problem_.count());
    for (size_t at = 0; at < bases.size(); ++at) {
      bases[at] = ((at + 1) << room_bits) + case_[at].shift * problem_[at].alignment;
    }
    return run_at(std::move(bases), function, fuel);
  }

  Outcome run_at(std::vector<uintptr_t> bases, void (*function)(Arguments), int64_t fuel) {
    bases_ = std::move(bases);
    fuel_ = fuel;
    uses_.assign(problem_.count(), {});
    tallies.assign(Accesses + 2 * problem_.count(), 0);
    try {
      function(Call(problem_, case_, bases_).arguments_after(this));
    } catch (const Outcome& outcome) {
      return outcome;
    }
    return Outcome::Done;
  }

  // A value that was peeked at holds only if the function never writes it.
  Outcome run_footprint(int64_t fuel) {
    if (problem_.subject.footprint == nullptr) return Outcome::Unforeseeable;
    for (const bool is_first : {true, false}) {
      is_first_attempt = is_first;
      const Outcome outcome = run(problem_.subject.footprint, fuel);
      if (outcome != Outcome::Done) return outcome;
      if (!peeks_at_written()) return outcome;
    }
    return Outcome::Unforeseeable;
  }

  // In whole elements.
  Span hull(size_t at, bool has_reads) const {
    Span all;
    for (const Use& use : uses_[at]) {
      if (has_reads) all.widen(use.read);
      all.widen(use.written);
    }
    const int64_t element = problem_[at].element_bytes;
    return {rounded_down(all.begin, element), rounded_up(all.end, element)};
  }

  void touch(Touch how, const void* base, int64_t index, int bytes, bool is_float, void* value) {
    if (const auto table = tables.find(base); table != tables.end()) {
      std::memcpy(value, static_cast<const char*>(base) + below(index, table->second) * bytes,
                  bytes);
      return;
    }
    const auto address = reinterpret_cast<uintptr_t>(base);
    const size_t at = ((address + (uintptr_t{1} << (room_bits - 1))) >> room_bits) - 1;
    constexpr int64_t farthest = int64_t{1} << (room_bits - 5);
    if (at >= problem_.count() || index < -farthest || index > farthest) is_undefined();
    const int64_t offset = static_cast<int64_t>(address - bases_[at]) + index * bytes;
    Use& use = uses_[at][2 * __builtin_ctz(bytes) + (is_float ? 1 : 0)];
    (how == Touch::Write ? use.written : use.read).widen({offset, offset + bytes});
    if (how != Touch::Peek) return;
    use.peeked.widen({offset, offset + bytes});
    if (!contents_[at]) contents_[at].emplace(problem_, case_, at);
    contents_[at]->peek(offset, value);
  }

  void spend() {
    if (--fuel_ < 0) throw Outcome::TooLong;
  }

  std::vector<double> tallies;
  std::map<const void*, int64_t> tables;  // Constant ones, with their cells.
  std::set<int> kernels;
  int64_t launches = 0;
  bool is_first_attempt = true;
  Replay way = Replay::AsWritten;

 private:
  // Of the cells of one type. In an array of structs, those of different types never meet.
  struct Use {
    Span read, written, peeked;
  };

  bool peeks_at_written() const {
    for (const auto& uses : uses_) {
      for (const Use& use : uses) {
        if (!use.peeked.within(use.written).empty()) return true;
      }
    }
    return false;
  }

  const Problem& problem_;
  const Case& case_;
  std::vector<uintptr_t> bases_;
  std::vector<std::array<Use, 8>> uses_;
  std::vector<std::optional<Contents>> contents_;
  int64_t fuel_ = 0;
};

// NOLINTBEGIN(misc-definitions-in-headers): the harness is one unit, and generated code calls
// these.
void is_undefined() { throw Outcome::Undefined; }
void give_up(Probe&) { throw Outcome::Unforeseeable; }
void table(Probe& probe, const void* base, int64_t cells) { probe.tables[base] = cells; }
bool first_attempt(Probe& probe) { return probe.is_first_attempt; }
Replay way_of(Probe& probe) { return probe.way; }
void spend(Probe& probe) { probe.spend(); }
void count(Probe& probe, int tally, double amount) { probe.tallies[tally] += amount; }

void touch(Probe& probe, Touch how, const void* base, int64_t index, int bytes, bool is_float,
           void* value) {
  probe.touch(how, base, index, bytes, is_float, value);
}

void would_launch(Probe& probe, int kernel) {
  probe.kernels.insert(kernel);
  ++probe.launches;
}
// NOLINTEND(misc-definitions-in-headers)

inline int64_t fuel_for(const Case& it) {
  return static_cast<int64_t>(std::min(4 * it.cost + 1e6, 1e15));
}

// The product of the sizes, each taken as at least 1.
inline double volume_of(const Problem& problem, const Case& it) {
  double volume = 1;
  for (const size_t at : problem.with_role(Role::Size)) {
    volume *= std::max(1.0, std::fabs(static_cast<double>(it[at].value)));
  }
  return volume;
}

// The bytes of an array that exist, if the C or the user has said.
inline std::optional<Span> known_extent(const Problem& problem, const Case& it, size_t at) {
  if (problem.homes[at].bytes != 0) return Span{0, problem.homes[at].bytes};
  const Pin* size = problem.pin("--size", at);
  if (size == nullptr) return std::nullopt;
  const Number elements = std::clamp<Number>(value_of(size->value, problem, it), 0, 0x1p40L);
  return Span{0, static_cast<int64_t>(elements) * problem[at].element_bytes};
}

// The cells that each array needs.
struct Layout {
  Outcome outcome = Outcome::Done;
  std::vector<Span> hulls;
  bool is_foreseen = true;  // Otherwise they are a guess, and the C faults if it leaves them.
  std::vector<Span> written = hulls;

  double bytes() const {
    double sum = 0;
    for (const Span& hull : hulls) sum += static_cast<double>(hull.bytes());
    return sum;
  }
};

inline Layout guessed_layout(const Problem& problem, const Case& it) {
  constexpr int64_t page_bytes = 4096;
  double elements = 4 * volume_of(problem, it) + page_bytes;
  for (const size_t at : problem.with_role(Role::Stride)) {
    elements += volume_of(problem, it) * std::fabs(static_cast<double>(it[at].value));
  }
  // Whole pages, so that the C faults at either end.
  const int64_t guess = rounded_up(static_cast<int64_t>(std::min(elements, 0x1p40)), page_bytes);
  Layout layout = {Outcome::Done, std::vector<Span>(problem.count()), false};
  for (const size_t at : problem.with_role(Role::Array)) {
    if (!it.has_buffer(at)) continue;
    layout.hulls[at] =
        known_extent(problem, it, at).value_or(Span{0, guess * problem[at].element_bytes});
  }
  layout.written = layout.hulls;
  return layout;
}

inline Layout layout_of(const Problem& problem, const Case& it, int64_t fuel) {
  Probe probe(problem, it);
  Layout layout = {probe.run_footprint(fuel), std::vector<Span>(problem.count())};
  if (layout.outcome == Outcome::Unforeseeable) return guessed_layout(problem, it);
  if (layout.outcome != Outcome::Done) return layout;
  for (const size_t at : problem.with_role(Role::Array)) {
    layout.hulls[at] = probe.hull(at, /*has_reads=*/true);
    layout.written[at] = probe.hull(at, /*has_reads=*/false);
    const std::optional<Span> extent = known_extent(problem, it, at);
    if (extent && !extent->holds(layout.hulls[at])) layout.outcome = Outcome::Undefined;
  }
  return layout;
}

// Fills in the case's cost and kernels. False if the C is seen to be undefined, or costs too much.
inline bool appraise(const Problem& problem, Case& it, double most) {
  constexpr int64_t glance = 64;  // Trips. A footprint that needs more is left for later.
  constexpr int64_t most_launches = 4000;
  constexpr double launch_cost = 2000;
  Probe probe(problem, it);
  if (probe.run(problem.subject.estimate, 0) != Outcome::Done) return false;
  it.cost = probe.tallies[Steps];
  for (size_t at = Accesses; at < probe.tallies.size(); ++at) it.cost += probe.tallies[at];
  if (probe.tallies[UnknownTrips] != 0) {
    it.cost = 8 * std::max(it.cost, volume_of(problem, it)) * std::sqrt(volume_of(problem, it));
  }
  if (it.cost > most) return false;
  const Layout layout = layout_of(problem, it, glance);
  if (layout.outcome == Outcome::Undefined) return false;
  if (probe.run(problem.subject.survey, most_launches) == Outcome::Undefined) return false;
  it.kernels.assign(probe.kernels.begin(), probe.kernels.end());
  it.cost += layout.bytes() / 2 + launch_cost * static_cast<double>(probe.launches);
  return it.cost <= most;
}

}  // namespace heddle_trial

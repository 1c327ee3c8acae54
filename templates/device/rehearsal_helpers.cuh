// What a launcher learns of a scratch array by following the subscripts of one iteration.
struct Rehearsal {
  enum State : uint8_t { is_untouched, is_given, is_written };
  static constexpr int64_t most_cells = int64_t{1} << 24;
  mutable int64_t first = 0, cells = 0;  // From the least subscript to the greatest.
  mutable int64_t touches = 0;
  mutable int64_t given = 0;   // Reads of cells that it does not write.
  mutable int64_t faults = 0;  // Accesses by which a value may pass to another iteration.
  mutable std::vector<State> states = {};
};

inline Rehearsal rehearsal() { return {}; }

// An access that data may skip is harmless only if the iteration has written its cell already.
inline void rehearse(const Rehearsal& it, int64_t cell, bool writes, bool is_sure) {
  if (cell < 0 || cell >= Rehearsal::most_cells) return static_cast<void>(++it.faults);
  if (it.touches++ == 0 || cell < it.first) it.first = cell;
  if (static_cast<size_t>(cell) >= it.states.size()) it.states.resize(cell + 1);
  it.cells = static_cast<int64_t>(it.states.size()) - it.first;
  Rehearsal::State& state = it.states[cell];
  if (state == Rehearsal::is_written) return;
  it.faults += !is_sure || (writes && state == Rehearsal::is_given);
  it.given += !writes;
  state = writes ? Rehearsal::is_written : Rehearsal::is_given;
}

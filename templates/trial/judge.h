// Decides whether the device's results are the C's.
//
// Cells are first compared bit for bit. Where floats were rounded, the C then shows how much
// rounding matters to each cell that differs: it runs again, rounding up or down, and on inputs
// that are a few last places off. A cell passes if it is not much further out than those runs move
// it, or than they move most of its array.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "original.h"

namespace heddle_trial {

struct Cell {
  const Field* field;
  size_t buffer;
  int64_t offset;

  const char* in(const Buffers& buffers) const { return buffers[buffer].at(offset); }
  Number value_in(const Buffers& buffers) const { return load(field->scalar, in(buffers)); }

  bool is_same_in(const Buffers& some, const Buffers& others) const {
    return std::memcmp(in(some), in(others), bytes_of(field->scalar)) == 0;
  }
};

// NaNs are all alike. Padding does not count.
inline std::vector<Cell> differences(const Problem& problem, const Buffers& some,
                                     const Buffers& others) {
  std::vector<Cell> cells;
  for (size_t at = 0; at < some.size(); ++at) {
    if (some[at].bytes == others[at].bytes) continue;
    for_each_cell(problem[some[at].argument], some[at].span,
                  [&](const Field& field, int64_t offset) {
                    const Cell cell = {&field, at, offset};
                    if (cell.is_same_in(some, others)) return;
                    const Number one = cell.value_in(some);
                    const Number other = cell.value_in(others);
                    const bool are_zeros = problem.subject.traits.picks_zeros && one == other;
                    if (!are_zeros && !(std::isnan(one) && std::isnan(other)))
                      cells.push_back(cell);
                  });
  }
  return cells;
}

// For each buffer, the greatest finite size among `cells`.
inline std::vector<Number> largest_floats(const std::vector<Cell>& cells, const Buffers& buffers) {
  std::vector<Number> largest(buffers.size());
  for (const Cell& cell : cells) {
    const Number size = std::fabs(cell.value_in(buffers));
    if (is_float(cell.field->scalar) && std::isfinite(size)) {
      largest[cell.buffer] = std::max(largest[cell.buffer], size);
    }
  }
  return largest;
}

// "y[3]", "drops[7].speed[2]"
inline std::string name_of(const Cell& cell, const Parameter& array) {
  const int64_t element = rounded_down(cell.offset, array.element_bytes);
  const int64_t inner = (cell.offset - element - cell.field->offset) / bytes_of(cell.field->scalar);
  return formatted("%s[%ld]%s", array.name, element / array.element_bytes, cell.field->name) +
         (cell.field->count > 1 ? formatted("[%ld]", inner) : "");
}

// Equal values stay equal, so that ties still break as they did.
inline Number nudged(Scalar scalar, Number value, int round) {
  if (scalar != Scalar::F32 && scalar != Scalar::F64) return value;
  const auto real = static_cast<double>(value);
  uint64_t bits = 0;
  std::memcpy(&bits, &real, sizeof bits);
  const auto places = static_cast<int>(scrambled(bits + round) % 7) - 3;
  return real * (1 + places * epsilon_of(scalar));
}

class Judge {
 public:
  Judge(const Problem& problem, const Case& it, const Layout& layout)
      : problem_(problem),
        case_(it),
        layout_(layout),
        first_(first_values(problem, it, layout)),
        wanted_(first_),
        result_(run_original(it, wanted_, {})) {}

  Outcome outcome() const { return result_.outcome; }
  const Buffers& first() const { return first_; }

  bool changes_anything() const {
    return !std::equal(
        first_.begin(), first_.end(), wanted_.begin(),
        [](const Buffer& one, const Buffer& other) { return one.bytes == other.bytes; });
  }

  // Returns nothing if they match, or if the C now shows itself undefined.
  std::optional<std::string> find_mismatch(const Buffers& got) {
    const std::vector<Cell> wrong = wrong_cells(got);
    if (wrong.empty()) return std::nullopt;
    if (!reads_unassigned_variable() && !breaks_promise()) return describe(wrong, got);
    result_.outcome = Outcome::Undefined;
    return std::nullopt;
  }

  bool may_round_otherwise() const {
    return has_other_libm() || (result_.is_inexact && !the_trial().strict_fp);
  }

 private:
  static constexpr int rounds = 18;

  bool has_other_libm() const {
    return problem_.subject.traits.calls_libm && device().machine != Machine::Emulator;
  }

  OriginalResult run_original(const Case& it, Buffers& buffers, Conditions conditions) const {
    conditions.most_seconds = 0.25 + it.cost * 2e-7;
    return OriginalCall::run(problem_, it, layout_, buffers, conditions);
  }

  std::vector<Cell> wrong_cells(const Buffers& got) const {
    std::vector<Cell> suspects = differences(problem_, got, wanted_);
    if (!may_round_otherwise()) return suspects;
    acquit_last_places(suspects, got);
    for (int round = 0; round < rounds && !suspects.empty(); ++round)
      acquit_by_original(suspects, got, round);
    // Terms that cancel exactly in the C, however it rounds, leave a remainder when one is fused.
    const bool may_be_fused = !suspects.empty() && !the_trial().strict_fp;
    if (const auto fused = may_be_fused ? trusted_replay(Replay::Fused) : std::nullopt)
      acquit(suspects, got, first_, *fused);
    return suspects;
  }

  bool reads_unassigned_variable() const {
    Buffers again = first_;
    const Outcome outcome = run_original(case_, again, {0, FE_TONEAREST, 0x45}).outcome;
    if (outcome != Outcome::Done) return outcome == Outcome::Undefined;
    return !differences(problem_, again, wanted_).empty();
  }

  std::optional<Buffers> replayed(Replay way) const {
    if (problem_.subject.replay == nullptr || !layout_.is_foreseen) return std::nullopt;
    Buffers buffers = first_;
    std::vector<uintptr_t> bases(problem_.count());
    for (Buffer& it : buffers)
      bases[it.argument] = reinterpret_cast<uintptr_t>(it.bytes.data()) - it.span.begin;
    Probe probe(problem_, case_);
    probe.way = way;
    if (probe.run_at(bases, problem_.subject.replay, fuel_for(case_)) != Outcome::Done)
      return std::nullopt;
    return buffers;
  }

  // heddle's own reading of the function excuses nothing, unless it gives exactly what the C gives.
  std::optional<Buffers> trusted_replay(Replay way) const {
    const std::optional<Buffers> plain = replayed(Replay::AsWritten);
    return plain && differences(problem_, *plain, wanted_).empty() ? replayed(way) : std::nullopt;
  }

  bool breaks_promise() const {
    if (!problem_.subject.traits.has_promise) return false;
    const std::optional<Buffers> backwards = trusted_replay(Replay::PromisesBackwards);
    return backwards && !wrong_cells(*backwards).empty();
  }

  // No run of the C shows the error of another libm, or what fusing leaves of terms that cancel
  // exactly. Those are measured against the array's other results.
  void acquit_last_places(std::vector<Cell>& suspects, const Buffers& got) const {
    const std::vector<Number> largest = largest_floats(suspects, wanted_);
    const bool fuses = device().machine != Machine::Emulator && !the_trial().strict_fp;
    remove_from(suspects, [&](const Cell& cell) {
      if (!is_float(cell.field->scalar) || cell.is_same_in(first_, wanted_)) return false;
      const Number wanted = cell.value_in(wanted_);
      if (!std::isfinite(wanted)) return result_.has_overflowed;
      Number size = has_other_libm() ? largest[cell.buffer] : std::fabs(wanted);
      if (wanted == 0 && fuses) size = std::max<Number>(largest[cell.buffer], 1);
      return std::fabs(cell.value_in(got) - wanted) <= 2 * epsilon_of(cell.field->scalar) * size;
    });
  }

  void nudge(Case& it, Buffers& buffers, int round) const {
    for (const size_t at : problem_.with_role(Role::Value)) {
      it[at].value = nudged(problem_.scalar(at), it[at].value, round);
    }
    for (Buffer& buffer : buffers) {
      for_each_cell(
          problem_[buffer.argument], buffer.hull, [&](const Field& field, int64_t offset) {
            if (!is_float(field.scalar)) return;
            char* cell = buffer.at(offset);
            store(field.scalar, cell, nudged(field.scalar, load(field.scalar, cell), round));
          });
    }
  }

  // One cell's errors may cancel in the C alone, as where a sum is divided by its own last value.
  // So this is how far nine in ten of an array's results have moved at most.
  Number usual_movement(size_t buffer, const Buffers& after) const {
    constexpr size_t most_samples = 4096;
    std::vector<Number> moves;
    Random random(buffer);
    size_t seen = 0;
    for_each_cell(problem_[wanted_[buffer].argument], wanted_[buffer].hull,
                  [&](const Field& field, int64_t offset) {
                    const Cell cell = {&field, buffer, offset};
                    if (!is_float(field.scalar) || cell.is_same_in(first_, wanted_)) return;
                    const size_t place = seen < most_samples ? seen : random.next() % (seen + 1);
                    ++seen;
                    if (place >= most_samples) return;
                    const Number move = std::fabs(cell.value_in(after) - cell.value_in(wanted_));
                    moves.resize(std::max(moves.size(), place + 1));
                    moves[place] = std::isfinite(move) ? move : 0;
                  });
    std::sort(moves.begin(), moves.end());
    return moves.empty() ? 0 : moves[(moves.size() - 1) * 9 / 10];
  }

  void acquit_by_original(std::vector<Cell>& suspects, const Buffers& got, int round) const {
    constexpr std::array roundings = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    Case other_case = case_;
    Buffers before = first_;
    if (round >= 2) nudge(other_case, before, round);
    Buffers after = before;
    if (run_original(other_case, after, {0, roundings[round % 3]}).outcome != Outcome::Done) return;
    acquit(suspects, got, before, after);
  }

  // Takes the arrays before and after another run, which rounded otherwise.
  void acquit(std::vector<Cell>& suspects, const Buffers& got, const Buffers& before,
              const Buffers& after) const {
    constexpr Number slack = 3;
    std::vector<std::optional<Number>> usual(after.size());
    remove_from(suspects, [&](const Cell& cell) {
      if (cell.is_same_in(first_, wanted_) && cell.is_same_in(before, after)) return false;
      const Number wanted = cell.value_in(wanted_);
      const Number error = cell.value_in(got) - wanted;
      const Number other = cell.value_in(after);
      // An integer has room only where floats decide it, and the C itself then wavers.
      if (!is_float(cell.field->scalar)) return error * (other - wanted) >= error * error;
      if (std::isnan(other) != std::isnan(wanted) || std::isinf(other) != std::isinf(wanted))
        return true;
      if (std::fabs(error) <= slack * std::fabs(other - wanted)) return true;
      std::optional<Number>& move = usual[cell.buffer];
      if (!move) move = usual_movement(cell.buffer, after);
      return std::fabs(error) <= slack * *move;
    });
  }

  template <typename Test>
  static void remove_from(std::vector<Cell>& cells, const Test& test) {
    cells.erase(std::remove_if(cells.begin(), cells.end(), test), cells.end());
  }

  std::string describe(const std::vector<Cell>& cells, const Buffers& got) const {
    const Cell& cell = cells.front();
    const Buffer& buffer = wanted_[cell.buffer];
    const auto text_in = [&](const Buffers& buffers) {
      return text_of(cell.field->scalar, cell.value_in(buffers));
    };
    const bool is_left_alone = cell.is_same_in(first_, wanted_);
    std::string text = name_of(cell, problem_[buffer.argument]) + " is " + text_in(got) +
                       (is_left_alone ? ", but the C leaves " : ", but the C gives ") +
                       text_in(wanted_);
    if (!buffer.hull.holds({cell.offset, cell.offset + 1}))
      text += "; the cell is outside the array";
    if (cell.is_same_in(first_, got)) text += "; the cell still has its first value";
    return cells.size() == 1 ? text : text + formatted(" (and %zu more)", cells.size() - 1);
  }

  const Problem& problem_;
  const Case& case_;
  const Layout& layout_;
  Buffers first_;
  Buffers wanted_;
  OriginalResult result_;
};

}  // namespace heddle_trial

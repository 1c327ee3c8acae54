// One call of a function: its scalars, where its arrays lie, and what they hold.
#pragma once

#include <array>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "pins.h"

namespace heddle_trial {

// A variable of the user's that an argument stands for, where that is no pointer.
struct Home {
  const char* address = nullptr;
  int64_t bytes = 0;  // 0 for none, or for a container.
  bool is_constant = false;
};

struct Problem {
  const Subject& subject;
  const Request& request;
  std::vector<Home> homes;

  size_t count() const { return subject.parameters.count; }
  const Parameter& operator[](size_t at) const { return subject.parameters[at]; }
  bool is_array(size_t at) const { return (*this)[at].role == Role::Array; }
  Scalar scalar(size_t at) const { return (*this)[at].fields[0].scalar; }
  const Pin* pin(const char* option, size_t at) const {
    return request.find(option, (*this)[at].name);
  }

  std::vector<size_t> with_role(Role role) const {
    std::vector<size_t> found;
    for (size_t at = 0; at < count(); ++at) {
      if ((*this)[at].role == role) found.push_back(at);
    }
    return found;
  }
};

enum class Data : uint8_t {
  Coarse,    // Small whole numbers, which tie, and whose sums are exact in any order.
  Fine,      // All digits in use.
  Special,   // Coarse, with some NaNs, infinities, negative zeros and extreme integers.
  Positive,  // What most code is defined on: divisors, shift counts, logarithms.
};

// An array's `shift` is in units of its alignment, from a multiple of 256 bytes. One that overlaps
// another starts `distance` elements after that one.
struct Argument {
  Number value = 0;
  int64_t shift = 0;
  int overlaps = -1;
  int64_t distance = 0;
  bool is_null = false;
};

struct Case {
  std::vector<Argument> arguments;
  Data data = Data::Coarse;
  uint64_t seed = 0;
  double cost = 0;           // Roughly, the C's steps.
  std::vector<int> kernels;  // That the launcher would start, each once.

  Argument& operator[](size_t at) { return arguments[at]; }
  const Argument& operator[](size_t at) const { return arguments[at]; }
  bool has_buffer(size_t at) const { return arguments[at].overlaps < 0 && !arguments[at].is_null; }
};

// NaN if it divides by zero.
inline Number value_of(const std::string& formula, const Problem& problem, const Case& it) {
  return Formula::value(formula,
                        [&](const std::string& name) {
                          size_t at = 0;
                          while (problem[at].name != name) ++at;
                          return it[at].value;
                        })
      .value_or(NAN);
}

inline Number pinned_value(const Problem& problem, const Case& it, size_t at) {
  if (const Pin* pin = problem.pin("--arg", at)) return value_of(pin->value, problem, it);
  const Pin* range = problem.pin("--range", at);
  if (range == nullptr) return it[at].value;
  const Number low = value_of(range->value, problem, it);
  const Number end = value_of(range->end, problem, it);
  if (low <= it[at].value && it[at].value < end) return it[at].value;
  return low + std::max<Number>(end - low, 0) * fraction_of(scrambled(it.seed + at));
}

// Whether all that the user says of an array has a value in this case.
inline bool has_sound_pins(const Problem& problem, const Case& it, size_t at) {
  const auto value = [&](const std::string& formula) { return value_of(formula, problem, it); };
  const auto counts_cells = [&](const Pin* pin) {
    return pin == nullptr || is_cell_count(value(pin->value));
  };
  const Pin* range = problem.pin("--range", at);
  return counts_cells(problem.pin("--shift", at)) && counts_cells(problem.pin("--size", at)) &&
         (range == nullptr || std::isfinite(value(range->value) + value(range->end)));
}

// Gives the scalars and shifts what the user or the C has fixed. Returns the name of a parameter
// for which that gives no value, or one that it cannot take, or else null.
inline const char* apply_pins(const Problem& problem, Case& it) {
  const char* misfit = nullptr;
  // A formula may name a scalar that a later round settles.
  for (size_t round = 0; round <= problem.request.pins.size(); ++round) {
    misfit = nullptr;
    for (size_t at = 0; at < problem.count(); ++at) {
      if (problem.is_array(at)) {
        const Pin* shift = problem.pin("--shift", at);
        if (!has_sound_pins(problem, it, at)) {
          misfit = problem[at].name;
        } else if (shift != nullptr) {
          it[at].shift = std::llround(value_of(shift->value, problem, it));
        }
        continue;
      }
      const Scalar scalar = problem.scalar(at);
      const Home& home = problem.homes[at];
      const Number value =
          home.is_constant ? load(scalar, home.address) : pinned_value(problem, it, at);
      it[at].value = is_float(scalar) ? value : std::floor(value);
      if (!home.is_constant && !can_hold(scalar, value)) misfit = problem[at].name;
    }
  }
  return misfit;
}

// "n=5 a=0.5 x+1 y=x+3"
inline std::string describe(const Problem& problem, const Case& it) {
  std::vector<std::string> words;
  for (size_t at = 0; at < problem.count(); ++at) {
    const std::string name = problem[at].name;
    if (!problem.is_array(at)) {
      words.push_back(name + "=" + text_of(problem.scalar(at), it[at].value));
    } else if (it[at].is_null) {
      words.push_back(name + "=NULL");
    } else if (it[at].overlaps >= 0) {
      words.push_back(name + "=" + problem[it[at].overlaps].name +
                      (it[at].distance == 0 ? "" : formatted("%+ld", it[at].distance)));
    } else if (it[at].shift != 0) {
      words.push_back(name + formatted("%+ld", it[at].shift));
    }
  }
  return words.empty() ? "no sizes" : joined(words, " ");
}

// The first values of one array. Each depends on its place alone, so that a footprint can peek at
// it before anything is allocated.
class Contents {
 public:
  Contents(const Problem& problem, const Case& it, size_t at)
      : array_(problem[at]),
        home_(problem.homes[at]),
        traits_(problem.subject.traits),
        seed_(scrambled(it.seed + at)),
        // Small numbers in an output could pass for results.
        data_(array_.is_input ? it.data : Data::Fine) {
    const std::vector<size_t> sizes = problem.with_role(Role::Size);
    if (!sizes.empty()) {
      index_end_ =
          static_cast<int64_t>(std::clamp<Number>(it[sizes[seed_ % sizes.size()]].value, 1, 4096));
    }
    if (const Pin* range = problem.pin("--range", at)) {
      is_pinned_ = true;
      low_ = static_cast<double>(value_of(range->value, problem, it));
      width_ = static_cast<double>(value_of(range->end, problem, it)) - low_;
    }
  }

  // A benchmark's arrays take gigabytes, so all cores help.
  void fill(char* to, const Span& span) const {
    const auto fill_part = [&](Span part) {
      for_each_cell(array_, part, [&](const Field& field, int64_t offset) {
        write(field, offset, to + (offset - span.begin));
      });
    };
    constexpr int64_t least_bytes = int64_t{1} << 24;
    const int64_t share = span.bytes() / std::max(1U, std::thread::hardware_concurrency());
    const int64_t step = rounded_up(std::max(share, least_bytes), array_.element_bytes);
    std::vector<std::future<void>> others;
    for (int64_t begin = span.begin + step; begin < span.end; begin += step) {
      others.push_back(
          std::async(std::launch::async, fill_part, span.within({begin, begin + step})));
    }
    fill_part(span.within({span.begin, span.begin + step}));
  }

  void peek(int64_t offset, void* to) const {
    if (array_.fields.count == 1) return write(array_.fields[0], offset, to);
    const int64_t inner = offset - rounded_down(offset, array_.element_bytes);
    for (const Field& field : array_.fields) {
      const int64_t end = field.offset + field.count * bytes_of(field.scalar);
      if (field.offset <= inner && inner < end) write(field, offset, to);
    }
  }

 private:
  void write(const Field& field, int64_t offset, void* to) const {
    const uint64_t bits = scrambled(seed_ + offset);
    if (home_.is_constant && 0 <= offset && offset < home_.bytes) {
      std::memcpy(to, home_.address + offset, bytes_of(field.scalar));
    } else if (is_float(field.scalar)) {
      store(field.scalar, to, real(bits));
    } else if (field.scalar == Scalar::Bool) {
      store(field.scalar, to, is_pinned_ ? pinned(bits) != 0 : (bits & 1) != 0);
    } else {
      store(field.scalar, to, field.steers ? index(field, offset, bits) : integer(field, bits));
    }
  }

  static int64_t small(uint64_t bits) { return static_cast<int64_t>(bits % 7) - 3; }

  double real(uint64_t bits) const {
    if (is_pinned_) return low_ + width_ * fraction_of(bits);
    if (traits_.multiplies_up) return factor(bits);
    if (data_ == Data::Fine) return 2 * fraction_of(bits) - 1;
    if (data_ == Data::Positive) return 0.5 + fraction_of(bits);
    constexpr std::array specials = {NAN, INFINITY, -INFINITY, -0.0F};
    return is_special(bits) ? specials[bits % 4] : static_cast<double>(small(bits));
  }

  // A long product of other values would reach zero or infinity, and hide every fault.
  double factor(uint64_t bits) const {
    const double sign = data_ != Data::Positive && (bits & 1) != 0 ? -1 : 1;
    return data_ == Data::Coarse ? sign : sign * (1 + (fraction_of(bits) - 0.5) / 128);
  }

  bool is_special(uint64_t bits) const { return data_ == Data::Special && bits >> 58 == 0; }

  int64_t pinned(uint64_t bits) const {
    return std::llround(low_) + static_cast<int64_t>(bits % std::max(std::llround(width_), 1LL));
  }

  int64_t integer(const Field& field, uint64_t bits) const {
    if (is_pinned_) return pinned(bits);
    if (data_ == Data::Positive) return 4 + small(bits);
    const bool may_overflow = field.scalar == Scalar::I32 || field.scalar == Scalar::I64;
    if (data_ == Data::Fine)
      return may_overflow ? static_cast<int64_t>(bits % 2001) - 1000 : static_cast<int64_t>(bits);
    return is_special(bits) ? static_cast<int64_t>(scrambled(bits)) : small(bits);
  }

  // Under a promise that iterations share no cell, indices must differ.
  int64_t index(const Field& field, int64_t offset, uint64_t bits) const {
    constexpr uint64_t prime = 1000003;
    const int64_t position = traits_.has_promise ? offset / bytes_of(field.scalar) : 0;
    if (is_pinned_) return pinned(traits_.has_promise ? position * prime : bits);
    if (traits_.has_promise) return 2 * position + static_cast<int64_t>(bits & 1);
    if (data_ == Data::Positive) return 1 + static_cast<int64_t>(bits & 1);
    return static_cast<int64_t>(bits >> 32) * (field.scalar == Scalar::U8 ? 256 : index_end_) >> 32;
  }

  const Parameter& array_;
  Home home_;
  Traits traits_;
  uint64_t seed_;
  Data data_;
  int64_t index_end_ = 16;
  bool is_pinned_ = false;
  double low_ = 0;
  double width_ = 0;
};

// A case's arguments as a launcher takes them. `bases` has the pointer of each array with a buffer.
class Call {
 public:
  Call(const Problem& problem, const Case& it, const std::vector<uintptr_t>& bases)
      : values_(problem.count() + 1), places_(1) {
    for (size_t at = 0; at < problem.count(); ++at) {
      const Argument& argument = it[at];
      if (!problem.is_array(at)) {
        store(problem.scalar(at), &values_[at], argument.value);
      } else if (argument.overlaps >= 0) {
        values_[at] = bases[argument.overlaps] + argument.distance * problem[at].element_bytes;
      } else if (!argument.is_null) {
        values_[at] = bases[at];
      }
    }
    for (uint64_t& value : values_) places_.push_back(&value);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  Arguments arguments() const { return places_.data() + 1; }

  Arguments arguments_after(void* first) {
    places_[0] = first;
    return places_.data();
  }

 private:
  std::vector<uint64_t> values_;  // The last is the stream.
  std::vector<void*> places_;
};

}  // namespace heddle_trial

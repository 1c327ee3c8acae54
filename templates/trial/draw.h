// Random arguments that suit what each scalar is used for.
#pragma once

#include <array>
#include <vector>

#include "probe.h"

namespace heddle_trial {

class Drawer {
 public:
  Drawer(const Problem& problem, Random& random)
      : problem_(problem), random_(random), sizes_(problem.with_role(Role::Size)) {}

  const std::vector<size_t>& sizes() const { return sizes_; }

  // `size_of` takes a parameter's number. Nothing if the pins cannot be met.
  template <typename SizeOf>
  std::optional<Case> with_sizes(const SizeOf& size_of) {
    Case it = {std::vector<Argument>(problem_.count()), Data::Coarse, random_.next()};
    for (const size_t at : sizes_) it[at].value = fitted(at, size_of(at));
    apply_pins(problem_, it);
    const bool is_roomy = problem_.subject.traits.has_promise || random_.one_in(2);
    for (size_t at = 0; at < problem_.count(); ++at) {
      const Role role = problem_[at].role;
      if (role == Role::Stride) it[at].value = fitted(at, stride(it, is_roomy));
      if (role == Role::Value)
        it[at].value = fitted(at, random_.below(random_.one_in(3) ? 256 : 5));
      if (role == Role::Presence) it[at].value = 1;
    }
    if (apply_pins(problem_, it) != nullptr) return std::nullopt;
    return it;
  }

  std::optional<Case> any() {
    const int64_t most_bits = 3 + random_.below(19);
    const int64_t common = random_.one_in(6) ? size(most_bits) : 0;
    const int64_t unit = random_.one_in(4) ? round_unit : 1;
    return with_sizes(
        [&](size_t) { return rounded_up(common != 0 ? common : size(most_bits), unit); });
  }

  static bool is_round(const Argument& size) { return std::fmod(size.value, round_unit) == 0; }

  // Sets the kind of data, and the scalars that go with it.
  static void set_data(const Problem& problem, Case& it, Data data) {
    it.data = data;
    Random random(it.seed);
    for (const size_t at : problem.with_role(Role::Value)) {
      if (is_float(problem.scalar(at))) {
        it[at].value = real(data, random);
      } else if (data == Data::Positive && problem.scalar(at) != Scalar::Bool) {
        it[at].value = 1 + random.below(7);
      }
    }
    apply_pins(problem, it);
  }

 private:
  static constexpr int64_t round_unit = 16;

  static double real(Data data, Random& random) {
    constexpr std::array coarse = {0.5, 2.0, -1.0, 3.0, 1.0, -0.5};
    if (data == Data::Coarse || data == Data::Special) return random.one_of(coarse);
    const auto fine = static_cast<float>(0.1 + fraction_of(random.next()));
    return data == Data::Fine && random.one_in(4) ? -fine : fine;
  }

  Number fitted(size_t at, int64_t value) const {
    const Scalar scalar = problem_.scalar(at);
    if (scalar == Scalar::Bool) return value & 1;
    return std::clamp<Number>(value, least_of(scalar), greatest_of(scalar));
  }

  int64_t size(int64_t most_bits) {
    const List<int64_t>& thresholds = problem_.subject.thresholds;
    if (thresholds.count != 0 && random_.one_in(3)) {
      return random_.one_of(thresholds) + random_.below(random_.one_in(2) ? 2 : 8);
    }
    const int64_t power = int64_t{1} << random_.below(most_bits);
    return power + (random_.one_in(4) ? random_.below(3) - 1 : random_.below(power));
  }

  // A roomy one keeps rows apart, whichever size is their length.
  int64_t stride(const Case& it, bool is_roomy) {
    std::vector<int64_t> lengths = {1};
    for (const size_t at : sizes_)
      lengths.push_back(std::llround(std::clamp<Number>(it[at].value, 1, 0x1p30L)));
    const int64_t padding = random_.one_in(3) ? 0 : random_.below(18);
    if (is_roomy) return *std::max_element(lengths.begin(), lengths.end()) + padding;
    if (random_.one_in(4)) return random_.below(4);
    const int64_t row = random_.one_of(lengths) + padding;
    return random_.one_in(8) ? -row : random_.one_in(6) ? row * random_.one_of(lengths) : row;
  }

  const Problem& problem_;
  Random& random_;
  std::vector<size_t> sizes_;
};

}  // namespace heddle_trial

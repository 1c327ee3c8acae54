#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace heddle {

// The same draws with every standard library, which its distributions do not promise.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % (most - least + 1));
  }

  bool one_in(int count) { return between(1, count) == 1; }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return pick(std::vector<T>(choices));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace heddle

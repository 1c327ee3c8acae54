// Compiled for the emulator, after the launchers that it compares.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <tuple>
#include <type_traits>
#include <vector>

// The arguments of one call.
class Arguments {
 public:
  explicit Arguments(const std::array<int64_t, 5>& sizes) : sizes_(sizes) {}

  template <typename T>
  T next() {
    if constexpr (std::is_same_v<T, cudaStream_t>) {
      return nullptr;
    } else if constexpr (std::is_pointer_v<T>) {
      return new_array<std::remove_const_t<std::remove_pointer_t<T>>>() + margin + arrays_.size();
    } else {
      return static_cast<T>(sizes_.at(taken_++));
    }
  }

  // Frees the arrays.
  std::vector<std::vector<char>> contents() const {
    std::vector<std::vector<char>> all;
    for (const auto& [array, bytes] : arrays_) {
      cudaMemcpy(all.emplace_back(bytes).data(), array, bytes, cudaMemcpyDeviceToHost);
      cudaFree(array);
    }
    return all;
  }

 private:
  static constexpr size_t cells = size_t{1} << 18, margin = 16384;

  template <typename Cell>
  Cell* new_array() {
    static const std::vector<Cell> values = [] {
      std::vector<Cell> drawn(2 * cells);
      uint32_t state = 1;
      for (Cell& it : drawn) {
        state = state * 1664525 + 1013904223;
        it = static_cast<Cell>(static_cast<int>(state >> 29) - (std::is_integral_v<Cell> ? 0 : 3));
      }
      return drawn;
    }();
    void* array = nullptr;
    cudaMalloc(&array, cells * sizeof(Cell));
    cudaMemcpy(array, &values[arrays_.size() * 100], cells * sizeof(Cell), cudaMemcpyHostToDevice);
    arrays_.emplace_back(array, cells * sizeof(Cell));
    return static_cast<Cell*>(array);
  }

  std::array<int64_t, 5> sizes_;
  size_t taken_ = 0;
  std::vector<std::tuple<void*, size_t>> arrays_;
};

template <typename Status, typename... Parameters>
bool differ(Status (*lowered)(Parameters...), Status (*in_order)(Parameters...),
            const std::array<int64_t, 5>& sizes, const char* test) {
  bool has_failed = false;
  const auto result_of = [&](auto launcher) {
    Arguments arguments(sizes);
    has_failed |= std::apply(launcher, std::tuple{arguments.next<Parameters>()...}) != Status{};
    return arguments.contents();
  };
  if (result_of(lowered) == result_of(in_order) && !has_failed) return false;
  std::fprintf(stderr, "%s: wrong result with m = %ld, n = %ld\n", test, sizes[0], sizes[1]);
  return true;
}

// expect: copies 175000
// Layers behind unique_ptrs train on rows of one data set, under scoped timers that a map keeps by name.
// A hand port moves 58,336 bytes: two layers up (16,384 each), one down, the data up (8,192), and 31 losses of 32.
#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "check.h"

constexpr int kWidth = 64, kRows = 32;

static std::map<std::string, double> spent;

class Timer {
 public:
  explicit Timer(std::string name) : name_(std::move(name)) {}
  ~Timer() { spent[name_] += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  std::string name_;
  Clock::time_point start_ = Clock::now();
};

struct Layer {
  std::vector<int> weight = std::vector<int>(kWidth * kWidth), out = std::vector<int>(kWidth);
  void forward(const int* in) {
    Timer timer("forward");
    for (int r = 0; r < kWidth; r++) {
      int sum = 0;
      for (int c = 0; c < kWidth; c++) sum += weight[r * kWidth + c] * in[c];
      out[r] = sum % 101;
    }
  }
  void learn(const int* in) {
    Timer timer("learn");
    for (int r = 0; r < kWidth; r++)
      for (int c = 0; c < kWidth; c++) weight[r * kWidth + c] -= out[r] * in[c] / 2048;
  }
};

int main() {
  std::vector<int> data(kRows * kWidth);
  FILL(int, data.data(), data.size(), -99, 99, 1);
  std::vector<std::unique_ptr<Layer>> net;
  for (int i = 0; i < 2; i++) {
    net.push_back(std::make_unique<Layer>());
    FILL(int, net.back()->weight.data(), kWidth * kWidth, -50, 50, 2 + i);
  }
  for (int row = 0; row < kRows - 1; row++) {
    const int* in = &data[row * kWidth];
    for (auto& layer : net) {
      layer->forward(in);
      layer->learn(in);
      in = layer->out.data();
    }
    SHOW_INT(int, "loss", in, 8);
  }
  for (const auto& [name, seconds] : spent) fprintf(stderr, "%s: %.3f s\n", name.c_str(), seconds);
  SHOW_INT(int, "weight", net[1]->weight.data(), kWidth * kWidth);
}

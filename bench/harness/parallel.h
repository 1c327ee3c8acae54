#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace bench {

// Calls each(0) .. each(count - 1) on all cores, and passes on the earliest exception. A
// call takes about `cost` operations.
template <typename Each>
void parallel_for(size_t count, size_t cost, const Each& each) {
  constexpr size_t worth_a_thread = 1 << 16;
  const size_t least_a_thread = 1 + worth_a_thread / (cost + 1);
  static const size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const size_t share = std::max((count + cores - 1) / cores, least_a_thread);
  const std::launch policy = count <= share ? std::launch::deferred : std::launch::async;
  std::vector<std::future<void>> parts;
  for (size_t begin = 0; begin < count; begin += share) {
    parts.push_back(std::async(policy, [&each, begin, end = std::min(begin + share, count)] {
      for (size_t at = begin; at < end; ++at) each(at);
    }));
  }
  for (std::future<void>& part : parts) part.get();
}

}  // namespace bench

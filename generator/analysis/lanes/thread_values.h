// What an integer expression is in each thread of a block, as far as that is known at compile time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

// A thread's value is its known part plus `grain` times a number that all threads share.
struct ThreadValues {
  std::vector<int64_t> known;  // One part serves every thread. With none, nothing is known.
  int64_t grain = 0;

  static ThreadValues any_uniform() { return {{0}, 1}; }

  bool is_opaque() const { return known.empty(); }
  bool is_uniform() const { return known.size() == 1; }
  bool is_exact() const { return !is_opaque() && grain == 0; }
  int64_t operator[](size_t thread) const { return known[is_uniform() ? 0 : thread]; }
};

ThreadValues combine(ir::BinaryOp op, const ThreadValues& left, const ThreadValues& right);

class ThreadScope {
 public:
  ThreadScope(const ir::Kernel& kernel, int warp_lanes);

  // A variable that was never set is the launcher's, and so the same in all threads.
  void set(const ir::Var& var, ThreadValues values) { variables_[var.name] = std::move(values); }
  ThreadValues operator()(const ir::Expr& expr) const;

 private:
  ThreadValues of_query(const ir::GridQuery& query) const;

  std::map<std::string, ThreadValues> variables_;
  ThreadValues thread_numbers_;
  int warp_lanes_;
  bool is_one_row_ = true;
};

}  // namespace heddle

// What an integer or a pointer is in each lane of a warp, in terms of run-time values that all its
// lanes share. It keeps a pitch: a[thread / 8 * k + thread % 8] has the terms
// (0 x 8, 1 x 8, ..) * k and (0, 1, .. 7, 0, ..), beside those that move all lanes alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

struct LaneValue {
  using Product = std::vector<size_t>;   // Of symbols, in rising order.
  using Factors = std::vector<int64_t>;  // One for each lane, or one for all.

  std::map<Product, Factors> terms;  // None is zero in every lane.
  ir::Expr culprit;                  // If set, nothing is known, since this defies the model.
  bool is_clamped = false;  // The terms hold away from the edges, where no min or max takes hold.

  bool is_uniform() const;
  bool has_known_distances() const;  // From lane to lane.
  int64_t factor(const Product& product, size_t lane) const;
  // The value where a symbol is 0 or 1.
  LaneValue given(size_t symbol, bool is_one) const;
};

// Whether the two are known to differ by the same amount in every lane.
bool move_alike(const LaneValue& a, const LaneValue& b);

using LaneVariables = std::map<std::string, LaneValue>;

LaneValue sum_of(LaneValue a, const LaneValue& b, int64_t sign = 1);

// Each lane's number, if no symbol has a part in it.
std::optional<LaneValue::Factors> as_numbers(const LaneValue& value);

class LaneModel {
 public:
  // For any one warp of a block of `threads`, all along x.
  LaneModel(int threads, int warp_lanes);
  // For all threads of the block that runs `body`, whatever shape the launcher gives it.
  LaneModel(const ir::Block& body, int threads, int warp_lanes);

  size_t lanes() const { return lanes_; }
  const ir::Expr& meaning_of(size_t symbol) const { return symbols_[symbol]; }

  // A variable that is not among `variables` is the launcher's, and so uniform.
  LaneValue value(const ir::Expr& expr, const LaneVariables& variables);
  // `value`, moved by an unknown multiple of `step`.
  LaneValue moved(const LaneValue& value, const LaneValue& step, const ir::Expr& meaning);
  // Takes `value` for every cell of a thread's own array, but for what all lanes share.
  void fill(const ir::Var& table, const LaneValue& value) { tables_[table.name] = value; }
  // Whether a lane of the first warp may find the condition so.
  std::vector<bool> lanes_where(const ir::Expr& condition, bool holds,
                                const LaneVariables& variables);

 private:
  LaneValue symbol_for(const ir::Expr& meaning);
  LaneValue of_variable(const ir::Var& var, const LaneVariables& variables);
  LaneValue of_query(const ir::Expr& expr);
  LaneValue of_table(const ir::Expr& cell, const std::vector<LaneValue>& subscripts);
  std::optional<LaneValue> of_operation(const ir::Expr& expr, const std::vector<LaneValue>& in);
  std::optional<LaneValue> divided(const ir::Expr& expr, const LaneValue& dividend, int64_t by);

  int threads_;
  size_t lanes_;
  std::vector<ir::Expr> symbols_;
  std::map<std::string, LaneValue> parameters_, tables_;
  LaneValue thread_;
  int warp_lanes_;
  bool is_widest_row_ = true;  // The block is one row of `threads_`.
  bool is_one_row_ = true;
};

LaneValue uniform_constant(int64_t value);

}  // namespace heddle

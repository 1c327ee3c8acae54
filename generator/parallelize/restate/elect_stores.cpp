#include "generator/parallelize/restate/elect_stores.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/find_reductions.h"
#include "generator/parallelize/reductions/updates.h"
#include "generator/parallelize/restate/store_sites.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Address& address_in(const Expr& cell) { return *cell.as<Address>(); }

// The statement as a selection or a plain store, whose first cell is in `array`.
std::optional<Reduce> as_contest(const Stmt& stmt, const Var& array) {
  auto update = as_update(stmt, {});
  if (!update || holder_of(update->cells.front()) != array || !is_selection(update->op) ||
      restarts_at_nan(update->op))
    return {};
  return update;
}

// Stores that go with the first, at `scale` times its subscript and a little more. Then different
// first cells have different companions.
struct Companion {
  Var array;
  int64_t scale = 0, offset = 0;
  bool operator==(const Companion&) const = default;
};

std::optional<std::vector<Companion>> companions_of(const Reduce& contest) {
  const Polynomial first(address_in(contest.cells.front()).subscripts.front());
  const auto moving =
      std::ranges::find_if(first.terms(), [](auto& it) { return !it.factors.empty(); });
  if (moving == first.terms().end()) return {};
  std::vector<Companion> all;
  for (const Expr& cell : contest.cells) {
    const Polynomial own(address_in(cell).subscripts.front());
    const auto like =
        std::ranges::find_if(own.terms(), [&](auto& it) { return it.same_factors(*moving); });
    const int64_t scale = like == own.terms().end() ? 0 : like->coefficient / moving->coefficient;
    const int64_t offset = (own - first * scale).as_constant().value_or(-1);
    const Var& array = address_in(cell).array;
    const auto clashes = [&](const Companion& it) {
      return it.array == array && it.scale != scale;
    };
    if (!array.type.is_pointer() || offset < 0 || offset >= scale ||
        std::ranges::any_of(all, clashes))
      return {};
    all.push_back({array, scale, offset});
  }
  return all;
}

// All the contests for the cells of one array.
class Election {
 public:
  Election(const Var& array, Restatement& result, Names& names)
      : array_(array), result_(result), names_(names) {}

  // The nest with its contests recorded. Nothing if they are not all of one kind.
  std::optional<Block> record(const Block& nest) {
    const auto is_contest = [&](const Stmt& it) { return as_contest(it, array_).has_value(); };
    std::vector<StoreSite> sites;
    const auto rest = rewrite_sites(nest, is_contest, [&](const StoreSite& site) {
      sites.push_back(site);
      // What is left of the arrays' uses would see the stores.
      const Reduce contest = *as_contest(site.stmt, array_);
      std::vector<Expr> operands = contest.values;
      for (const Expr& cell : contest.cells)
        operands.push_back(address_in(cell).subscripts.front());
      return mapped(operands,
                    [](const Expr& it) { return make(Declare{{"'operand", it.type()}, it}); });
    });
    if (!rest || sites.empty() || !number(sites)) return {};
    for (const Companion& it : companions_) {
      if (used_vars(*rest).contains(it.array.name)) return {};
    }
    allocate();
    int64_t place = 0;
    return rewrite_sites(nest, is_contest,
                         [&](const StoreSite& site) { return entry_of(site, place++); });
  }

  Stmt clearing_of_cells() const { return clearing(cells_, entries_.count()); }

  Block settle(const SourceLocation& location) {
    const Var size = names_.derived(array_, "table_size", index_type);
    const Var table = names_.derived(array_, "table", pointer_to(Scalar::U32));
    const Expr count = value_of(entries_.count());
    const Var entry = names_.fresh("entry", index_type);
    std::vector<Expr> arguments = {table, size, cells_, entry};
    if (op_ != ReduceOp::Last) arguments.emplace_back(keys_);
    const Stmt contend = make(Evaluate{call(void_type, Intrinsic::Contend, arguments)});
    const Expr is_made = binary(BinaryOp::NotEqual, load(cells_, {entry}), index_constant(0));

    const Var slot = names_.fresh("slot", index_type);
    const Var winner = names_.fresh("winner", index_type);
    const Block award = {make(Declare{winner, cast(index_type, load(table, {slot})) - 1}),
                         make(IfThenElse{at_least(winner, 0), stores_of(winner)})};
    const auto kernel = [&](const char* label, const Var& counter, const Expr& end,
                            const Block& body) {
      return if_it_has_work({{{counter, index_constant(0), end, {}, Binding::Parallel}}, body},
                            {.label = label}, location);
    };
    return {make(Declare{size, call(index_type, Intrinsic::TableSize, {count})}),
            make(Allocate{table, {size}, Memory::Scratch}), clearing(table, Polynomial(size)),
            kernel("contend", entry, count, {make(IfThenElse{is_made, {contend}})}),
            kernel("award", slot, size, award)};
  }

 private:
  // Entries must rank as the C meets them, so all sites stand in the same loops.
  bool number(const std::vector<StoreSite>& sites) {
    for (const StoreSite& site : sites) {
      const Reduce contest = *as_contest(site.stmt, array_);
      const auto companions = companions_of(contest);
      if (!companions) return false;
      if (&site == sites.data()) std::tie(op_, companions_) = std::pair(contest.op, *companions);
      if (contest.op != op_ || *companions != companions_ ||
          site.slots.slot != sites.front().slots.slot)
        return false;
    }
    entries_ = sites.front().slots;
    entries_.add(0, std::ssize(sites));
    return true;
  }

  void allocate() {
    ScratchPlan& scratch = result_.scratch;
    cells_ = scratch.allocate(names_.derived(array_, "cells", index_type), entries_);
    for (const Companion& it : companions_) {
      values_.push_back(
          scratch.allocate(names_.derived(it.array, "values", it.array.type), entries_));
      result_.kept_apart.emplace(it.array.name, it.array);
    }
    // The greatest key wins. Where the first value is one, it is not stored twice.
    const Type type = array_.type.element();
    keys_ = op_ == ReduceOp::Last || (seeks_greatest(op_) && !type.is_half())
                ? values_.front()
                : scratch.allocate(names_.derived(array_, "keys", key_of(constant(type, 0)).type()),
                                   entries_);
  }

  Expr key_of(const Expr& value) const {
    const Type& type = value.type();
    const bool is_narrow = type.element_bytes() < int_type.element_bytes();
    const Expr wide =
        type.is_half() ? cast({Scalar::F32}, value) : cast(is_narrow ? int_type : type, value);
    if (seeks_greatest(op_)) return wide;
    return unary(wide.type().is_float() ? UnaryOp::Negate : UnaryOp::Complement, wide);
  }

  Block entry_of(const StoreSite& site, int64_t place) {
    const Reduce contest = *as_contest(site.stmt, array_);
    const Polynomial rank = entries_.slot + place;
    const bool last_wins = op_ == ReduceOp::Last || last_wins_ties(op_);
    const Expr entry = value_of(last_wins ? entries_.count() - 1 - rank : rank);
    const Var key = names_.derived(array_, "value", contest.values.front().type());
    // Odd, since zero marks an entry that is not made.
    const Expr cell = address_in(contest.cells.front()).subscripts.front() * 2 + 1;
    Block stores = {make(Store{cells_, {entry}, cell}), make(Store{values_.front(), {entry}, key})};
    if (keys_ != values_.front()) stores.push_back(make(Store{keys_, {entry}, key_of(key)}));
    for (size_t at = 1; at < values_.size(); ++at)
      stores.push_back(make(Store{values_[at], {entry}, contest.values[at]}));
    if (op_ != ReduceOp::Last) {
      // This also keeps NaNs out.
      const Expr is_contender = beats(op_, key, read_cell(contest.cells.front()), last_wins);
      stores = {make(IfThenElse{is_contender, stores})};
    }
    stores.insert(stores.begin(), make(Declare{key, contest.values.front()}));
    return located(stores, site.stmt.location());
  }

  Block stores_of(const Var& winner) const {
    const Var cell = names_.fresh("cell", index_type);
    Block code = {make(Declare{
        cell, binary(BinaryOp::ShiftRight, load(cells_, {winner}), constant(int_type, 1))})};
    for (size_t at = 0; at < values_.size(); ++at) {
      const Companion& it = companions_[at];
      code.push_back(make(Store{
          it.array, {simplify(Expr(cell) * it.scale + it.offset)}, load(values_[at], {winner})}));
    }
    return code;
  }

  const Var array_;
  Restatement& result_;
  Names& names_;
  ReduceOp op_{};
  std::vector<Companion> companions_;
  Slots entries_;
  Var cells_, keys_;
  std::vector<Var> values_;
};

}  // namespace

std::optional<Restatement> elect_stores(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region)) return {};
  Restatement result{.remark =
                         "the stores to each cell elect the one that the C would leave there"};
  VarSet scattered;
  for (const Access& it : accesses_in(region)) {
    if (it.is_write && is_scattered({it})) scattered.emplace(it.array.name, it.array);
  }
  Block nest = with_plain_updates(region, scattered);
  Block after;
  for (const auto& [name, array] : scattered) {
    if (result.kept_apart.contains(name)) continue;
    Election election(array, result, context.names);
    const auto recorded = election.record(nest);
    if (!recorded) continue;
    nest = *recorded;
    result.code.push_back(election.clearing_of_cells());
    append(after, election.settle(region.front().location()));
  }
  if (after.empty()) return {};
  result.code = concat({result.code, nest, after});
  return result;
}

}  // namespace heddle

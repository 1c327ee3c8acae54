#include "generator/parallelize/restate/elect_stores.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/store_order.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/rounded_steps.h"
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
  auto update =
      stmt.as<IfThenElse>() ? as_selection(*stmt.as<IfThenElse>(), {}) : as_update(stmt, {});
  if (!update || holder_of(update->cells.front()) != array || !is_selection(update->op) ||
      restarts_at_nan(update->op))
    return {};
  return update;
}

// A store that goes with the first, at `scale` times its subscript and a little more. Then
// different first cells have different companions.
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

// Stands for a store, which no proof then sees.
Stmt hidden_store(const Expr& cell, const Expr& value, const SourceLocation& location) {
  return make(Evaluate{call(void_type, "'store", {cell, value})}, location);
}

Block with_stores_shown(const Block& block) {
  return rewrite_stmts(block, [](const Stmt& stmt) -> Block {
    if (!stmt.as<Evaluate>()) return {stmt};
    const std::vector<Expr> operands = operands_of(stmt.as<Evaluate>()->call);
    return {Stmt(StmtNode{write_cell(operands[0], operands[1]).node().kind, stmt.location()})};
  });
}

// All the contests for the cells of one array.
class Election {
 public:
  Election(const Var& array, const Block& nest, Restatement result, Names& names)
      : array_(array), nest_(nest), result_(std::move(result)), names_(names) {}

  // With the code that makes those stores. `rest` is the nest without them.
  std::optional<Restatement> run(Block& rest) && {
    std::vector<StoreSite> sites;
    const auto others = rewrite_sites(nest_, is_contest_, [&](const StoreSite& site) {
      sites.push_back(site);
      return Block{};
    });
    if (sites.empty() || !are_alike(sites)) return {};
    const auto stores = [&](const Block& nest) {
      return sliced(nest, [&](const StoreSite& site) { return hidden_stores(site); });
    };
    VarSet read = pointers_among(used_vars(others));
    for (const Load& it : exprs_in<Load>(stores(nest_))) {
      read.emplace(it.array.name, it.array);
    }
    for (const Companion& it : companions_) {
      if (read.contains(it.array.name)) return {};
    }
    for (const auto& [name, array] : pointers_among(used_vars(stores(nest_)))) {
      const auto conditions = when_loads_come_first(array, nest_, stores);
      if (!conditions) return {};
      for (const Expr& it : *conditions) result_.scratch.require(it);
      result_.kept_apart.emplace(name, array);
    }
    if (!add_kernels("kernel", all_may_win(sites) ? stores(nest_) : elect(sites)) || !is_parallel_)
      return {};
    rest = simplify(others);
    return std::move(result_);
  }

 private:
  // Entries must rank as the C meets them, so all sites stand in the same loops.
  bool are_alike(const std::vector<StoreSite>& sites) {
    for (const StoreSite& site : sites) {
      const Reduce contest = *as_contest(site.stmt, array_);
      const auto companions = companions_of(contest);
      if (!companions) return false;
      if (&site == sites.data()) std::tie(op_, companions_) = std::pair(contest.op, *companions);
      if (contest.op != op_ || *companions != companions_) return false;
    }
    return all_may_win(sites) || std::ranges::all_of(sites, [&](const StoreSite& it) {
             return it.slots && sites.front().slots && it.slots->slot == sites.front().slots->slot;
           });
  }

  bool all_may_win(const std::vector<StoreSite>& sites) const {
    const auto value_at = [&](const StoreSite& it) {
      return as_contest(it.stmt, array_)->values.front();
    };
    return op_ == ReduceOp::Last && Domain(nest_).is_parameter(value_at(sites.front())) &&
           std::ranges::all_of(
               sites, [&](const StoreSite& it) { return value_at(it) == value_at(sites.front()); });
  }

  // The nest with no effect but what `rewriter` makes of the sites.
  Block sliced(const Block& nest, const std::function<Block(const StoreSite&)>& rewriter) const {
    const Block code = rewrite_sites(
        rewrite_stmts(nest, [](const Stmt& it) { return it.as<Evaluate>() ? Block{} : Block{it}; }),
        is_contest_, rewriter);
    return simplify(slice_for(code, [](const Stmt&) { return false; }));
  }

  Block hidden_stores(const StoreSite& site) const {
    const Reduce contest = *as_contest(site.stmt, array_);
    Block code;
    for (size_t at = 0; at < contest.cells.size(); ++at)
      code.push_back(hidden_store(contest.cells[at], contest.values[at], site.stmt.location()));
    return code;
  }

  bool add_kernels(const char* label, const Block& nest) {
    // An entry and its store must find the same cell, also where floats decide that.
    const ParallelNests found = find_parallel_nests(names_.renewed(with_rounded_steps(nest)));
    for (const Nest& it : found.nests) add_kernel(label, {it.loops, with_stores_shown(it.body)});
    return !found.nests.empty();
  }

  void add_kernel(const char* label, const Nest& nest) {
    result_.code.push_back(if_it_has_work(nest, {.label = label}, nest_.front().location()));
  }

  // The greatest wins.
  Expr key_of(const Expr& value) const {
    const Type& type = value.type();
    const bool is_narrow = type.element_bytes() < int_type.element_bytes();
    const Expr wide =
        type.is_half() ? cast({Scalar::F32}, value) : cast(is_narrow ? int_type : type, value);
    if (seeks_greatest(op_)) return wide;
    return unary(wide.type().is_float() ? UnaryOp::Negate : UnaryOp::Complement, wide);
  }

  // Gives the nest that makes the winners' stores. An entry's cell is zero if it is not made, odd
  // while it contends, and then `won` if it has.
  Block elect(const std::vector<StoreSite>& sites) {
    Slots entries = *sites.front().slots;
    entries.add(0, std::ssize(sites));
    const bool has_keys = op_ != ReduceOp::Last;
    const bool last_wins = !has_keys || last_wins_ties(op_);
    int64_t site_number = 0;
    const auto next_entry = [&] {
      const Polynomial rank = entries.slot + site_number++ % std::ssize(sites);
      return value_of(last_wins ? entries.count() - 1 - rank : rank);
    };
    const auto allocate = [&](const char* suffix, const Type& type) {
      return result_.scratch.allocate(names_.derived(array_, suffix, type), entries);
    };
    const Var cells = allocate("cells", index_type);
    const Var keys =
        has_keys ? allocate("keys", key_of(load(array_, {index_constant(0)})).type()) : Var();
    result_.code.push_back(clearing(cells, entries.count()));
    is_parallel_ = add_kernels(
        "entries", sliced(nest_, [&](const StoreSite& site) -> Block {
          const Reduce contest = *as_contest(site.stmt, array_);
          const Expr entry = next_entry();
          const Expr& cell = contest.cells.front();
          const Stmt enter =
              hidden_store(address(cells, {entry}), address_in(cell).subscripts.front() * 2 + 1,
                           site.stmt.location());
          if (!has_keys) return {enter};
          const Var key = names_.derived(array_, "value", contest.values.front().type());
          // This also keeps NaNs out.
          return {make(Declare{key, contest.values.front()}),
                  make(IfThenElse{beats(op_, key, read_cell(cell), last_wins),
                                  {enter, hidden_store(address(keys, {entry}), key_of(key),
                                                       site.stmt.location())}})};
        }));
    const Expr won = index_constant(2);
    contend(cells, has_keys ? Expr(keys) : Expr(), value_of(entries.count()), won);
    return sliced(nest_, [&](const StoreSite& site) -> Block {
      return {make(IfThenElse{binary(BinaryOp::Equal, load(cells, {next_entry()}), won),
                              hidden_stores(site)})};
    });
  }

  void contend(const Var& cells, const Expr& keys, const Expr& count, const Expr& won) {
    const Var size = names_.derived(array_, "table_size", index_type);
    const Var table = names_.derived(array_, "table", pointer_to(Scalar::U32));
    append(result_.code,
           {make(Declare{size, call(index_type, Intrinsic::TableSize, {count})}),
            make(Allocate{table, {size}, Memory::Scratch}), clearing(table, Polynomial(size))});
    const auto each = [&](const Var& counter, const Expr& end, const Expr& test,
                          const Stmt& effect) {
      const Expr is_set = binary(BinaryOp::NotEqual, test, constant(test.type(), 0));
      return Nest{{{counter, index_constant(0), end, {}, Binding::Parallel}},
                  {make(IfThenElse{is_set, {effect}})}};
    };
    const Var entry = names_.fresh("entry", index_type);
    std::vector<Expr> arguments = {table, size, cells, entry};
    if (keys) arguments.push_back(keys);
    add_kernel("contend", each(entry, count, load(cells, {entry}),
                               make(Evaluate{call(void_type, Intrinsic::Contend, arguments)})));
    const Var slot = names_.fresh("slot", index_type);
    const Expr held = load(table, {slot});
    add_kernel("winners",
               each(slot, size, held, make(Store{cells, {cast(index_type, held) - 1}, won})));
  }

  const Var array_;
  const Block nest_;
  Restatement result_;
  Names& names_;
  const std::function<bool(const Stmt&)> is_contest_ = [this](const Stmt& it) {
    return as_contest(it, array_).has_value();
  };
  bool is_parallel_ = true;
  ReduceOp op_{};
  std::vector<Companion> companions_;
};

}  // namespace

std::optional<Restatement> elect_stores(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region)) return {};
  Restatement result{.remark =
                         "the stores to each cell elect the one that the C would leave there"};
  const VarSet scattered = scattered_arrays(region);
  if (scattered.empty()) return {};
  // The guard keeps their bounds from the stores, so such loops can be counted, and left out.
  result.kept_apart = steering_arrays(region);
  const Block counted = result.kept_apart.empty() ? region : normalized(region, context, true);
  if (!as_lone_loop(counted)) return {};
  Block rest = with_plain_updates(with_own_stores_forwarded(counted, context.names), scattered);
  for (const auto& [name, array] : scattered) {
    if (auto more = Election(array, rest, result, context.names).run(rest))
      result = std::move(*more);
  }
  if (result.code.empty()) return {};
  append(result.code, rest);
  return result;
}

}  // namespace heddle

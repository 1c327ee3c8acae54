#include "generator/normalize/restore/unrolled_loops.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "generator/normalize/restore/likeness.h"
#include "generator/normalize/restore/sums.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// What divides every step that the counter takes in a subscript. Zero if it takes none.
int64_t common_step(const ForLoop& loop) {
  int64_t step = 0;
  visit_cells(loop.body, [&](const Var&, const Expr& subscript) {
    const Polynomial slope = Polynomial(subscript).slope(loop.counter).value_or(0);
    for (const auto& term : slope.terms()) step = std::gcd(step, term.coefficient);
  });
  return step;
}

// `privatize` gives each value of `s += a; s += b` a name of its own, and so the copies differ.
Block with_updates_in_place(Block body) {
  const VarSet assigned = assigned_vars(body);
  std::map<std::string, size_t> last_use;
  for (size_t at = 0; at < body.size(); ++at) {
    for (const auto& [name, var] : free_vars({body[at]})) last_use[name] = at;
  }
  for (size_t at = body.size(); at-- > 0;) {
    if (!body[at].as<Assign>()) continue;
    const Assign update = *body[at].as<Assign>();
    if (uses(update.value, update.var)) continue;
    for (size_t before = at; before-- > 0;) {
      const auto* it = body[before].as<Declare>();
      if (it && it->value && it->var.type == update.var.type && !assigned.contains(it->var.name) &&
          stem_of(it->var.name) == stem_of(update.var.name) && last_use[it->var.name] <= at) {
        const Declare earlier = *it;
        body[before] = make(Assign{update.var, earlier.value}, body[before].location());
        for (size_t next = before + 1; next <= at; ++next)
          body[next] = rename({body[next]}, earlier.var, update.var).front();
        break;
      }
      if (free_vars({body[before]}).contains(update.var.name) || (it && it->var == update.var))
        break;
    }
  }
  return body;
}

// What the copies of a loop's body would have in common.
struct Copies {
  const Var& counter;
  int64_t count;
  const SmallValues& small;
};

// Writes one copy in terms of the rolled counter, which is count * counter + number.
class Respeller {
 public:
  Respeller(const Copies& copies, int64_t number)
      : counter_(copies.counter), count_(copies.count), number_(number), small_(copies.small) {}

  std::optional<Block> run(const Block& copy) {
    Block result =
        rewrite_stmts(copy, [&](const Stmt& stmt) -> Block { return {in_operands(stmt)}; });
    if (failed_) return {};
    return result;
  }

 private:
  template <typename Tree>
  Tree in_operands(const Tree& tree) {
    return map_operands(tree, [&](const Expr& it) {
      if (!uses(it, counter_)) return it;
      if (is_index_in(tree, it)) return respelled(Polynomial(it)).to_expr();
      const bool may_reorder =
          it.type() == index_type && counts_with(it, counter_) && small_.spelled(Polynomial(it));
      const Expr reordered = may_reorder ? small_.spelled(respelled(Polynomial(it))) : Expr();
      return reordered ? reordered : in_operands(it);
    });
  }

  Polynomial respelled(const Polynomial& value) {
    Polynomial sum;
    for (Polynomial::Term term : value.terms()) {
      const size_t power = std::erase(term.factors, Expr(counter_));
      for (Expr& factor : term.factors) factor = in_operands(factor);
      failed_ |= power > 1 || (power == 1 && term.coefficient % count_ != 0);
      if (power == 1) term.coefficient /= count_;
      sum = sum + (power == 1 ? Polynomial(counter_) - number_ : 1) * Polynomial(term);
    }
    return sum;
  }

  const Var& counter_;
  int64_t count_, number_;
  const SmallValues& small_;
  bool failed_ = false;
};

using CopyFinder = std::function<Block(int64_t number)>;

// The body that all the copies share, if they do.
std::optional<Block> shared_body(const Copies& copies, const CopyFinder& copy) {
  auto first = Respeller(copies, 0).run(copy(0));
  for (int64_t number = 1; first && number < copies.count; ++number) {
    const auto next = Respeller(copies, number).run(copy(number));
    if (!next || !are_alike(*first, *next)) return {};
  }
  return first;
}

std::optional<Block> from_sequence(const ForLoop& loop, const Copies& copies) {
  if (std::ssize(loop.body) % copies.count != 0) return {};
  const int64_t length = std::ssize(loop.body) / copies.count;
  return shared_body(copies, [&](int64_t number) {
    return Block(loop.body.begin() + number * length, loop.body.begin() + (number + 1) * length);
  });
}

// The statements by which a loop's body changes what lies outside it.
class Effects {
 public:
  explicit Effects(const Block& body) : body_(body), inner_(declared_vars(body)) {
    visit_stmts(body, [&](const Stmt& stmt) {
      if (is_effect(stmt)) all_.push_back(stmt);
    });
  }

  const Block& all() const { return all_; }

  // The rolled body, if the effects belong to the copies with these numbers.
  std::optional<Block> roll(const Copies& copies, const std::vector<int64_t>& numbers) const {
    if (std::ranges::max(numbers) != copies.count - 1) return {};
    return shared_body(copies, [&](int64_t number) {
      auto next = numbers.begin();
      return simplify(rewrite_stmts(body_, [&](const Stmt& stmt) {
        return is_effect(stmt) && *next++ != number ? Block{} : Block{stmt};
      }));
    });
  }

  bool is_effect(const Stmt& stmt) const {
    if (const auto* it = stmt.as<Store>()) return !inner_.contains(it->array.name);
    return stmt.as<Assign>() && !inner_.contains(stmt.as<Assign>()->var.name);
  }

 private:
  const Block& body_;
  VarSet inner_;
  Block all_;
};

// A store belongs to the copy after the one that stores a step before it.
std::optional<Block> from_stores(const ForLoop& loop, const Copies& copies) {
  const int64_t count = copies.count;
  const Effects effects(loop.body);
  const VarSet inner = declared_vars(loop.body);
  std::vector<std::pair<Var, Polynomial>> cells;
  for (const Stmt& stmt : effects.all()) {
    const auto* store = stmt.as<Store>();
    if (!store || !store->array.type.is_pointer()) return {};
    const auto is_fixed = [&](const auto& it) {
      return !uses_any(Polynomial(it).to_expr(), inner);
    };
    cells.emplace_back(store->array, Polynomial(store->subscripts.front()).terms_where(is_fixed));
  }
  if (cells.empty() || std::ssize(cells) % count != 0) return {};
  std::vector<int64_t> numbers;
  for (auto cell : cells) {
    const auto step = exact_quotient(cell.second.slope(loop.counter).value_or(0), count);
    if (!step || *step == 0) return {};
    numbers.push_back(-1);
    for (; std::ranges::count(cells, cell) > 0; ++numbers.back()) cell.second = cell.second - *step;
  }
  return effects.roll(copies, numbers);
}

// Part of an addend, and the number of the copy that it belongs to.
using Share = std::pair<Addend, int64_t>;

// Parts the addend only where its terms, from the sum's `first` on, belong to several copies.
void deal(const Addend& addend, int64_t first, int64_t terms_a_copy, std::vector<Share>& shares) {
  const int64_t number = first / terms_a_copy;
  if (number == (first + addend.count_terms() - 1) / terms_a_copy) {
    shares.emplace_back(addend, number);
    return;
  }
  const auto [left, right] = *addend.halves();
  deal(left, first, terms_a_copy, shares);
  deal(right, first + left.count_terms(), terms_a_copy, shares);
}

// Each sum's terms are dealt to the copies in the order written. What a copy gets of one addend
// must be a value that the C works out, since the parts of (a - b) may be far larger than it is.
std::optional<Block> from_sums(const ForLoop& loop, const Copies& copies,
                               const Restoration& restoration) {
  if (!only_sums(loop.body, loop.counter, restoration)) return {};
  const Effects written(loop.body);
  std::vector<Expr> all, dealt;  // The target of each term.
  for (const Stmt& stmt : written.all()) {
    const SumUpdate update = *as_sum_update(stmt);
    for (const Addend& it : update.addends) all.insert(all.end(), it.count_terms(), update.target);
  }
  const auto is_even = [&](const Expr& it) {
    return std::ranges::count(all, it) % copies.count == 0;
  };
  if (all.empty() || !std::ranges::all_of(all, is_even)) return {};

  std::vector<int64_t> numbers;
  bool is_whole = true;
  const Block split = rewrite_stmts(loop.body, [&](const Stmt& stmt) -> Block {
    if (!written.is_effect(stmt)) return {stmt};
    const auto [target, addends] = *as_sum_update(stmt);
    Block steps;
    for (const Addend& addend : addends) {
      std::vector<Share> shares;
      deal(addend, std::ranges::count(dealt, target),
           std::ranges::count(all, target) / copies.count, shares);
      dealt.insert(dealt.end(), addend.count_terms(), target);
      is_whole &= std::ranges::adjacent_find(shares, {}, &Share::second) == shares.end();
      for (const auto& [part, number] : shares) {
        steps.push_back(adding_to(target, {part}, stmt.location()));
        numbers.push_back(number);
      }
    }
    return steps;
  });
  return is_whole ? Effects(split).roll(copies, numbers) : std::nullopt;
}

std::optional<Block> rolled_body(const ForLoop& loop, const Copies& copies,
                                 Restoration& restoration) {
  if (auto body = from_sequence(loop, copies)) return body;
  if (auto body = from_sums(loop, copies, restoration)) {
    restoration.needs_apart |= contains_stmt<Store>(*body);
    restoration.regrouped.merge(holders_in(*body));
    return body;
  }
  auto body = restoration.is_guarded ? from_stores(loop, copies) : std::nullopt;
  if (body) restoration.parallel.emplace(loop.counter.name, loop.counter);
  return body;
}

}  // namespace

std::optional<ForLoop> rolled_up(const ForLoop& loop, const IndexFacts& facts,
                                 Restoration& restoration) {
  const int64_t step = common_step(loop);
  if (step < 2 || exits_early(loop.body) || contains_stmt<Evaluate>(loop.body)) return {};
  const SmallValues small = small_values_in(loop, facts);
  ForLoop spelled = loop;
  spelled.body = multiplied_out(with_updates_in_place(loop.body), loop.counter, small);
  for (int64_t count = std::min(step, thresholds::most_rolled_copies); count > 1; --count) {
    if (step % count != 0) continue;
    if (const auto body = rolled_body(spelled, {loop.counter, count, small}, restoration)) {
      const Expr begin = simplify(loop.begin * count);
      const Expr end = simplify(loop.end * count);
      return ForLoop{loop.counter, begin, end, *body, {}, {}, loop.counts_trips};
    }
  }
  return {};
}

}  // namespace heddle

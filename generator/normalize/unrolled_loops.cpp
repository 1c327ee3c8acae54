#include "generator/normalize/unrolled_loops.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "generator/normalize/likeness.h"
#include "generator/normalize/sums.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int64_t most_copies = 64;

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

// Writes one copy in terms of the rolled counter, which is count * counter + number.
class Respeller {
 public:
  Respeller(const Var& counter, int64_t count, int64_t number)
      : counter_(counter), count_(count), number_(number) {}

  std::optional<Block> run(const Block& copy) {
    Block result = rewrite_stmts(copy, [&](const Stmt& stmt) -> Block {
      return {map_operands(stmt, [&](const Expr& it) { return respelled(it); })};
    });
    if (failed_) return {};
    return result;
  }

 private:
  Expr respelled(const Expr& expr) {
    const auto in_operands = [&](const Expr& it) {
      return map_operands(it, [&](const Expr& operand) { return respelled(operand); });
    };
    if (!uses(expr, counter_)) return expr;
    if (expr.type() != index_type) return in_operands(expr);
    Polynomial sum;
    for (const Polynomial index(expr); Polynomial::Term term : index.terms()) {
      const size_t power = std::erase(term.factors, Expr(counter_));
      for (Expr& factor : term.factors) factor = in_operands(factor);
      failed_ |= power > 1 || (power == 1 && term.coefficient % count_ != 0);
      if (power == 1) term.coefficient /= count_;
      sum = sum + (power == 1 ? Polynomial(counter_) - number_ : 1) * Polynomial(term);
    }
    return sum.to_expr();
  }

  const Var& counter_;
  int64_t count_, number_;
  bool failed_ = false;
};

using CopyFinder = std::function<Block(int64_t number)>;

// The body that all the copies share, if they do.
std::optional<Block> shared_body(const Var& counter, int64_t count, const CopyFinder& copy) {
  auto first = Respeller(counter, count, 0).run(copy(0));
  for (int64_t number = 1; first && number < count; ++number) {
    const auto next = Respeller(counter, count, number).run(copy(number));
    if (!next || !are_alike(*first, *next)) return {};
  }
  return first;
}

std::optional<Block> from_sequence(const ForLoop& loop, int64_t count) {
  if (std::ssize(loop.body) % count != 0) return {};
  const int64_t length = std::ssize(loop.body) / count;
  return shared_body(loop.counter, count, [&](int64_t number) {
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
  std::optional<Block> roll(const Var& counter, int64_t count,
                            const std::vector<int64_t>& numbers) const {
    if (std::ranges::max(numbers) != count - 1) return {};
    return shared_body(counter, count, [&](int64_t number) {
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
std::optional<Block> from_stores(const ForLoop& loop, int64_t count) {
  const Effects effects(loop.body);
  const VarSet inner = declared_vars(loop.body);
  std::vector<std::pair<Var, Polynomial>> cells;
  for (const Stmt& stmt : effects.all()) {
    const auto* store = stmt.as<Store>();
    if (!store || !store->array.type.is_pointer()) return {};
    Polynomial fixed;
    for (const Polynomial index(store->subscripts.front()); const auto& term : index.terms()) {
      if (!uses_any(Polynomial(term).to_expr(), inner)) fixed = fixed + Polynomial(term);
    }
    cells.emplace_back(store->array, fixed);
  }
  if (cells.empty() || std::ssize(cells) % count != 0) return {};
  std::vector<int64_t> numbers;
  for (auto cell : cells) {
    const auto step = exact_quotient(cell.second.slope(loop.counter).value_or(0), count);
    if (!step || *step == 0) return {};
    numbers.push_back(-1);
    for (; std::ranges::count(cells, cell) > 0; ++numbers.back()) cell.second = cell.second - *step;
  }
  return effects.roll(loop.counter, count, numbers);
}

// Each sum's addends are dealt to the copies in the order written.
std::optional<Block> from_sums(const ForLoop& loop, int64_t count, const Restoration& restoration) {
  if (!only_sums(loop.body, loop.counter, restoration)) return {};
  const Effects written(loop.body);
  const Block split = rewrite_stmts(loop.body, [&](const Stmt& stmt) -> Block {
    if (!written.is_effect(stmt)) return {stmt};
    const SumUpdate update = *as_sum_update(stmt);
    Block steps;
    for (const Addend& it : update.addends)
      steps.push_back(adding_to(update.target, {it}, stmt.location()));
    return steps;
  });
  const Effects effects(split);
  std::vector<Expr> targets;
  for (const Stmt& stmt : effects.all()) targets.push_back(as_sum_update(stmt)->target);
  std::vector<int64_t> numbers;
  for (auto it = targets.begin(); it != targets.end(); ++it) {
    const int64_t total = std::ranges::count(targets, *it);
    if (total % count != 0) return {};
    numbers.push_back(std::count(targets.begin(), it, *it) / (total / count));
  }
  return numbers.empty() ? std::nullopt : effects.roll(loop.counter, count, numbers);
}

std::optional<Block> rolled_body(const ForLoop& loop, int64_t count, Restoration& restoration) {
  if (auto body = from_sequence(loop, count)) return body;
  if (auto body = from_sums(loop, count, restoration)) {
    restoration.needs_apart |= contains_stmt<Store>(*body);
    return body;
  }
  auto body = restoration.is_guarded ? from_stores(loop, count) : std::nullopt;
  if (body) restoration.parallel.emplace(loop.counter.name, loop.counter);
  return body;
}

}  // namespace

std::optional<ForLoop> rolled_up(const ForLoop& loop, Restoration& restoration) {
  const int64_t step = common_step(loop);
  if (step < 2 || exits_early(loop.body) || contains_stmt<Evaluate>(loop.body)) return {};
  ForLoop spelled = loop;
  spelled.body = multiplied_out(with_updates_in_place(loop.body), loop.counter);
  for (int64_t count = std::min(step, most_copies); count > 1; --count) {
    if (step % count != 0) continue;
    if (const auto body = rolled_body(spelled, count, restoration)) {
      return ForLoop{loop.counter, simplify(loop.begin * count), simplify(loop.end * count), *body};
    }
  }
  return {};
}

}  // namespace heddle

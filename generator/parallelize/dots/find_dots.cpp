#include "generator/parallelize/dots/find_dots.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/sweeps.h"
#include "generator/parallelize/dots/make_dot.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Each one after the first costs a matrix of scratch memory.
constexpr int most_products = 4;

bool is_loop(const Stmt& stmt) { return stmt.as<ForLoop>() != nullptr; }

// Nothing if what is left needs one of the variables.
std::optional<Block> without_updates(const Stmt& loop, const VarSet& vars) {
  Block rest = simplify(rewrite_stmts({loop}, [&](const Stmt& stmt) {
    const bool is_update = stmt.as<Assign>() && vars.contains(stmt.as<Assign>()->var.name);
    return is_update ? Block{} : Block{stmt};
  }));
  return intersect(used_vars(rest), vars) ? std::nullopt : std::optional(rest);
}

struct Peeled {
  Stmt allocation;
  Nest first, rest;
};

// Takes one accumulator of the body's first loop into a nest of its own, which leaves its values in
// scratch memory.
std::optional<Peeled> peel_product(const Nest& nest, Names& names) {
  const auto at = std::ranges::find_if(nest.body, is_loop);
  const Block head(nest.body.begin(), at + 1);
  VarSet carried = carried_vars(*at->as<ForLoop>());
  if (carried.empty() || !nest.is_rectangular() || writes_memory(head) || exits_early(head))
    return {};
  const Var accumulator = carried.begin()->second;
  carried.erase(carried.begin());
  const auto alone = without_updates(*at, carried);
  const auto others = without_updates(*at, {{accumulator.name, accumulator}});
  if (!accumulator.type.is_value() || !alone || !others) return {};
  const Var saved = names.derived(accumulator, "saved", pointer_to(accumulator.type.scalar));
  const Var value = names.fresh(accumulator.name, accumulator.type);
  const Expr slot = iteration_number(nest);
  Peeled peeled{make(Allocate{saved, {iteration_count(nest)}, Memory::Scratch}),
                {nest.loops, {nest.body.begin(), at}},
                {nest.loops, {nest.body.begin(), at}}};
  append(peeled.first.body, *alone);
  peeled.first.body.push_back(make(Store{saved, {slot}, accumulator}));
  peeled.first.body = simplify(peeled.first.body);

  // The value is loaded only where it is used, so that it does not live across another sum.
  Block later = rename({at + 1, nest.body.end()}, accumulator, value);
  const auto use = std::ranges::find_if(
      later, [&](const Stmt& it) { return free_vars({it}).contains(value.name); });
  later.insert(use, make(Declare{value, load(saved, {slot})}));
  append(peeled.rest.body, *others);
  append(peeled.rest.body, later);
  peeled.rest.body = simplify(peeled.rest.body);
  return peeled;
}

struct Product {
  DotNest dot;
  Block allocations;
};

using Products = std::vector<Product>;

bool may_hold_products(const Nest& nest) {
  return nest.loops.size() >= 2 && std::ranges::any_of(nest.body, is_loop) &&
         !contains_stmt<Reduce>(nest.body);
}

std::variant<Products, Refusal> products_in(const Nest& nest, int count, Names& names) {
  const auto made = make_dot(nest, names);
  if (const auto* dot = std::get_if<DotNest>(&made)) return Products{{*dot}};
  const bool has_loop = std::ranges::any_of(nest.body, is_loop);
  const auto peeled = has_loop && count < most_products ? peel_product(nest, names) : std::nullopt;
  if (!peeled) return std::get<Refusal>(made);
  const auto first = products_in(peeled->first, most_products, names);
  auto rest = products_in(peeled->rest, count + 1, names);
  if (std::get_if<Refusal>(&first) || std::get_if<Refusal>(&rest)) return std::get<Refusal>(made);
  Products& all = std::get<Products>(rest);
  all.insert(all.begin(), {std::get<Products>(first).front().dot, {peeled->allocation}});
  return rest;
}

// Short parallel loops that went into the thread, as over a filter's taps, may join a dot's side.
std::optional<Products> with_short_loops_raised(Nest nest, Names& names) {
  const size_t own = nest.loops.size();
  while (const auto* loop = nest.body.size() == 1 ? nest.body.front().as<ForLoop>() : nullptr) {
    if (loop->binding != Binding::Unrolled) break;
    nest.loops.push_back({loop->counter, loop->begin, loop->end, {}, Binding::Parallel});
    nest.body = Block(loop->body);
  }
  if (nest.loops.size() == own || !may_hold_products(nest)) return {};
  const auto found = products_in(nest, most_products, names);
  const auto* products = std::get_if<Products>(&found);
  if (!products) return {};
  const auto is_short = [](const ForLoop& it) { return evaluate(trip_count(it)).has_value(); };
  const std::vector<ForLoop>& loops = products->front().dot.nest.loops;
  return std::none_of(loops.end() - 2, loops.end(), is_short) ? std::optional(*products)
                                                              : std::nullopt;
}

Block find_in_kernel(KernelSite& site, DotTest pays) {
  if (site.kernel.plan || !may_hold_products(site.nest)) return site.unchanged();
  auto found = products_in(site.nest, 1, site.names);
  if (std::holds_alternative<Refusal>(found)) {
    if (auto raised = with_short_loops_raised(site.nest, site.names)) found = std::move(*raised);
  }
  if (const auto* why = std::get_if<Refusal>(&found)) {
    site.decline(std::string("not a dot: ") + *why);
    return site.unchanged();
  }
  Block code;
  std::vector<Expr> tests;
  for (const auto& [dot, allocations] : std::get<Products>(found)) {
    append(code, allocations);
    code.push_back(site.with_body(dot.nest.to_block()));
    tests.push_back(all_of({dot.condition, pays ? pays(dot.nest) : dot.has_reuse}));
  }
  site.kernel.label = "untiled";
  return either(all_of(tests), code, site.unchanged());
}

}  // namespace

bool holds_dots(const Nest& nest, Names names) {
  return may_hold_products(nest) && std::holds_alternative<Products>(products_in(nest, 1, names));
}

Program find_dots(Program program, const PassContext& context) {
  return find_dots_where(std::move(program), context, nullptr);
}

Program find_dots_where(Program program, const PassContext& context, DotTest pays) {
  return rewrite_kernels(std::move(program), context,
                         [&](KernelSite& site) { return find_in_kernel(site, pays); });
}

}  // namespace heddle

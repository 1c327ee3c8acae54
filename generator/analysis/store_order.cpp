#include "generator/analysis/store_order.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/dependences.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool is_pointer_store(const Stmt& stmt) {
  return stmt.as<Store>() && stmt.as<Store>()->array.type.is_pointer();
}

// Loops are told apart by their counters' names, and nothing but counters orders iterations.
bool is_regular(const Block& nest) {
  std::set<std::string> counters;
  bool holds = !contains_stmt<While, Exit, Evaluate, Reduce>(nest);
  visit_stmts(nest, [&](const Stmt& stmt) {
    if (const auto* it = stmt.as<ForLoop>()) holds &= counters.insert(it->counter.name).second;
    if (const auto* it = stmt.as<Declare>()) holds &= !it->var.type.is_pointer();
  });
  return holds;
}

// Gives loads and stores their rank in the text as a line number, which their slices then keep.
Block with_ranks(const Block& block, int& rank) {
  Block result;
  for (const Stmt& stmt : block) {
    const SourceLocation of_loads{.line = ++rank};
    const Stmt ranked = rewrite_operands(stmt, [&](const Expr& it) {
      const auto* cell = it.as<Load>();
      return cell ? load(cell->array, cell->subscripts, of_loads) : it;
    });
    result.push_back(map_bodies(Stmt(StmtNode{ranked.node().kind, {.line = ++rank}}),
                                [&](const Block& body) { return with_ranks(body, rank); }));
  }
  return result;
}

bool may_precede(CellComparer& cells, const std::vector<Access>& accesses, size_t a, size_t b) {
  const std::vector<Var>& counters = accesses[a].domain.counters();
  const auto shared = static_cast<size_t>(
      std::ranges::mismatch(counters, accesses[b].domain.counters()).in1 - counters.begin());
  for (size_t outer = 0; outer < shared; ++outer) {
    if (cells.may_meet(a, b, {outer, true})) return true;
  }
  return accesses[a].location.line < accesses[b].location.line && cells.may_meet(a, b, {shared});
}

class StoreGraph {
 public:
  StoreGraph(const Block& nest, size_t stores) : precedes_(stores, std::vector<bool>(stores)) {
    int rank = 0;
    const Block ranked = with_ranks(nest, rank);
    for (size_t store = 0; store < stores; ++store)
      slices_.push_back(accesses_in(with_only(ranked, {store}), Domain(nest)));
    for (size_t store = 0; store < stores; ++store) precedes_[store][store] = true;
    for (const auto& [name, array] : stored_arrays(nest)) add_edges_through(array);
  }

  // Of the groups that may come next, takes the one that is first in the text.
  StoreOrder order() && {
    StoreGroup left;
    for (size_t store = 0; store < precedes_.size(); ++store) left.insert(store);
    while (!left.empty()) {
      const size_t next = *std::ranges::find_if(left, [&](size_t store) {
        return std::ranges::all_of(left, [&](size_t other) {
          return !precedes_[other][store] || precedes_[store][other];
        });
      });
      StoreGroup& group = order_.groups.emplace_back();
      std::ranges::copy_if(left, std::inserter(group, group.end()),
                           [&](size_t store) { return precedes_[store][next]; });
      std::erase_if(left, [&](size_t store) { return group.contains(store); });
    }
    return std::move(order_);
  }

 private:
  void add_edges_through(const Var& array) {
    std::vector<Access> accesses;
    std::vector<size_t> owners;
    for (size_t store = 0; store < slices_.size(); ++store) {
      std::ranges::copy(accesses_to(array, slices_[store]), std::back_inserter(accesses));
      owners.resize(accesses.size(), store);
    }
    CellComparer cells(accesses);
    for (size_t a = 0; a < accesses.size(); ++a) {
      for (size_t b = 0; b < accesses.size(); ++b) {
        if (precedes_[owners[a]][owners[b]]) continue;
        if (!accesses[a].is_write && !accesses[b].is_write) continue;
        if (may_precede(cells, accesses, a, b)) add_edge(owners[a], owners[b]);
      }
    }
    std::ranges::copy(cells.assumptions(), std::back_inserter(order_.assumptions));
  }

  // Keeps the relation transitive.
  void add_edge(size_t from, size_t to) {
    const std::vector<bool> after = precedes_[to];
    for (std::vector<bool>& row : precedes_) {
      if (!row[from]) continue;
      for (size_t store = 0; store < row.size(); ++store) row[store] = row[store] || after[store];
    }
  }

  std::vector<std::vector<Access>> slices_;
  std::vector<std::vector<bool>> precedes_;
  StoreOrder order_;
};

}  // namespace

std::optional<StoreOrder> order_stores(const Block& nest) {
  const size_t stores = count_stmts(nest, is_pointer_store);
  if (stores > thresholds::most_split_stores || !is_regular(nest)) return {};
  return StoreGraph(nest, stores).order();
}

std::optional<std::vector<Expr>> when_loads_come_first(
    const Var& array, const Block& nest, const std::function<Block(const Block&)>& part,
    const Expr& given) {
  int rank = 0;
  const Block ranked = with_ranks(nest, rank);
  const Domain place = given ? Domain(nest).given(given, true) : Domain(nest);
  std::vector<Access> accesses = accesses_to(array, accesses_in(ranked, place));
  std::erase_if(accesses, [](const Access& it) { return !it.is_write; });
  const size_t stores = accesses.size();
  for (const Access& it : accesses_to(array, accesses_in(part(ranked), place))) {
    if (!it.is_write) accesses.push_back(it);
  }
  // The text does not tell the order within a While.
  const auto repeats = [&](const While& it) {
    return stored_arrays({make(it)}).contains(array.name);
  };
  if (accesses.size() > stores && contains_stmt<While>(nest, repeats)) return {};
  CellComparer cells(accesses);
  for (size_t load = stores; load < accesses.size(); ++load) {
    for (size_t store = 0; store < stores; ++store) {
      if (may_precede(cells, accesses, store, load)) return {};
    }
  }
  return cells.assumptions();
}

Block with_only(const Block& nest, const StoreGroup& stores) {
  size_t number = 0;
  const Block chosen = rewrite_stmts(nest, [&](const Stmt& stmt) {
    return !is_pointer_store(stmt) || stores.contains(number++) ? Block{stmt} : Block{};
  });
  return slice_for(chosen, [](const Stmt&) { return true; });
}

}  // namespace heddle

#include "generator/cpu/written_spans.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/bounds.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/scratch.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Whether pointer variables only ever take one another's values, as swapped buffers do.
bool pointers_stay_put(const Block& body) {
  return std::ranges::all_of(exprs_in<Address>(body), [](const Address& it) {
    return constant_value(it.subscripts.front()) == 0;
  });
}

// The parameters that `array` may be. Nothing if it may point elsewhere.
std::optional<std::vector<Parameter>> origins_of(const Var& array, const Function& function) {
  const auto own = std::ranges::find(function.parameters, array, &Parameter::var);
  if (own != function.parameters.end() && !assigned_vars(function.body).contains(array.name))
    return std::vector{*own};
  if (!pointers_stay_put(function.body)) return {};
  std::vector<Parameter> origins = function.parameters;
  std::erase_if(origins, [&](const Parameter& it) {
    return !it.var.type.is_pointer() || it.var.type.scalar != array.type.scalar;
  });
  return origins;
}

}  // namespace

Function written_spans(const Function& normal) {
  const Var watch = Names(normal).fresh("watch", record_named("heddle_runtime::Watch&"));
  Function result = normal;
  result.parameters.insert(result.parameters.begin(), Parameter{watch});
  result.body.clear();
  const std::vector<Access> accesses = accesses_in(normal.body);
  for (const auto& [name, array] : stored_arrays(normal.body)) {
    std::vector<PlacedValue> indices;
    for (const Access& access : accesses_to(array, accesses)) {
      if (access.is_write) indices.push_back({access.index, access.domain});
    }
    if (indices.empty() || declared_vars(leading_scratch(normal.body)).contains(name)) continue;
    const auto origins = origins_of(array, normal);
    if (origins && std::ranges::all_of(*origins, &Parameter::is_restrict)) continue;
    const auto first = bound(indices, Side::Lower);
    const auto last = bound(indices, Side::Upper);
    if (!origins || !first || !last) {
      result.body = {make(Evaluate{call(void_type, Intrinsic::WritesAnywhere, {watch})})};
      break;
    }
    for (const Parameter& origin : *origins) {
      result.body.push_back(
          make(Evaluate{call(void_type, Intrinsic::Writes,
                             {watch, origin.var, simplify(without_traps(first->to_expr())),
                              simplify(without_traps((*last + 1).to_expr()))})}));
    }
  }
  return result;
}

}  // namespace heddle

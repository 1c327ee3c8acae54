// Finds the functions of numbers that code calls from several places. They are inlined like any
// other, and the emitted kernels then call them again by name.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <vector>

#include "generator/frontend/region_search.h"

namespace heddle::frontend {

// See ir::Function::callees.
inline std::vector<ir::Function> pure_callees(const clang::Stmt& code, const Reading& reading) {
  llvm::MapVector<const clang::FunctionDecl*, int> places;
  reaches(code, [&](const clang::Stmt& stmt) {
    const clang::FunctionDecl* callee = callee_of(stmt);
    if (callee != nullptr && callee->hasBody(callee)) ++places[callee];
    return false;
  });
  const auto is_number = [](clang::QualType it) {
    return it->isIntegralOrEnumerationType() || it->isRealFloatingType();
  };
  std::vector<ir::Function> callees;
  for (const auto& [callee, count] : places) {
    if (count < 2 || callee->getIdentifier() == nullptr || callee->isCXXInstanceMember() ||
        is_in_system_header(*callee) || !is_number(callee->getReturnType()) ||
        !llvm::all_of(callee->parameters(), [&](auto* it) { return is_number(it->getType()); }))
      continue;
    try {
      ir::Function function = translator_for(reading).translate(*callee).function;
      const auto is_pointer = [](const ir::Parameter& it) { return !it.var.type.is_value(); };
      if (llvm::count_if(function.parameters, is_pointer) == 1 && function.tables.empty())
        callees.push_back(std::move(function));
    } catch (const Refusal&) {
      continue;  // Its calls are refused for themselves.
    } catch (const PastLimit&) {
      continue;
    }
  }
  return callees;
}

}  // namespace heddle::frontend

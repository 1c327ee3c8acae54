// Constant arrays and structs whose values this file settles. They become the function's own data.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

#include <algorithm>

#include "generator/frontend/translator/constant_evaluation.h"
#include "generator/frontend/translator/translator.h"
#include "ir/text.h"

namespace heddle::frontend {

// Nothing if the variable is no table.
std::optional<Place> Translator::table_for(const clang::VarDecl& variable, bool is_unwritten) {
  const auto [known, is_new] = table_places_.try_emplace(variable.getCanonicalDecl());
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initializer = variable.getAnyInitializer(definition);
  if ((!is_new && (known->second || !is_unwritten)) || initializer == nullptr ||
      initializer->isValueDependent())
    return known->second;
  Type type = is_unwritten ? definition->getType().withConst() : definition->getType();
  const bool is_array = type->isConstantArrayType() || library_kind(type) == Library::Array;
  const bool is_static = definition->hasGlobalStorage();
  if (!(is_array || (is_static && is_struct(type))) || variable.isWeak() ||
      llvm::isa<clang::ParmVarDecl, clang::DecompositionDecl>(variable) ||
      variable.hasAttr<clang::CleanupAttr>() ||
      !type.isConstantStorage(context_, /*ExcludeCtor=*/true, /*ExcludeDtor=*/false) ||
      bytes_of(type) > limits::table_bytes) {
    return {};
  }
  if (!is_static && !is_constant_initialized(*definition) &&
      (initializer->HasSideEffects(context_) || asks_compiler(*initializer, context_))) {
    return {};
  }
  const clang::APValue* value = definition->evaluateValue();
  TableCells cells;
  try {
    if (value == nullptr || !add_cells(*value, type, 0, cells) || cells.empty()) return {};
  } catch (const Refusal&) {
    return {};  // As an ordinary variable, it is refused only for the parts that are used.
  }
  Records records{name_of(variable)};
  for (auto& [scalar, values] : cells) {
    const std::string suffix = cells.size() > 1 ? "_" + ir::to_text(ir::Type{scalar}) : "";
    records.views[scalar] = builder_.fresh(records.name + suffix, ir::pointer_to(scalar, true));
    tables_.push_back({records.views[scalar], std::move(values)});
  }
  const Where where = variable.getLocation();
  const ir::Var array =
      is_struct(element_of(type)) ? new_object(records, type, where).var : tables_.back().array;
  return known->second = {array, ir::constant(ir::index_type, 0), type, where};
}

// Adds the scalars of a value that lies `offset` bytes into its table. Tells whether it could.
bool Translator::add_cells(const clang::APValue& value, Type type, int64_t offset,
                           TableCells& cells, bool is_element) const {
  if (value.isArray()) {
    const Type element = context_.getAsArrayType(type)->getElementType();
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      const clang::APValue& it = i < value.getArrayInitializedElts()
                                     ? value.getArrayInitializedElt(i)
                                     : value.getArrayFiller();
      if (!add_cells(it, element, offset + i * bytes_of(element), cells, true)) return false;
    }
    return value.getArraySize() > 0;
  }
  if (value.isComplexFloat()) {
    const std::vector<Part> parts = parts_of(type, {});
    return add_cells(clang::APValue(value.getComplexFloatReal()), parts[0].type, offset, cells) &&
           add_cells(clang::APValue(value.getComplexFloatImag()), parts[1].type,
                     offset + parts[1].offset, cells);
  }
  if (value.isStruct() && !half_of(type)) {
    if (library_kind(type) > Library::Array) return false;
    unsigned bases = 0;
    return std::ranges::all_of(parts_of(type, {}), [&](const Part& it) {
      const auto* field = llvm::dyn_cast<clang::FieldDecl>(it.declaration);
      if (field != nullptr && field->isBitField()) return is_element;
      return add_cells(field != nullptr ? value.getStructField(field->getFieldIndex())
                                        : value.getStructBase(bases++),
                       it.type, offset + it.offset, cells, is_element);
    });
  }
  // No array's pointers can be used, so a table of structs may as well leave out its labels.
  if (value.isLValue()) return is_element && type->isPointerType();
  const ir::Type cell{cell_of(type, {})};
  const clang::APValue& number = value.isStruct() ? value.getStructField(0) : value;
  if ((!number.isInt() && !number.isFloat()) || offset % cell.element_bytes() != 0) return false;
  std::vector<ir::Expr>& view = cells[cell.scalar];
  const auto at = static_cast<size_t>(offset / cell.element_bytes());
  if (at >= view.size()) view.resize(at + 1, ir::constant(cell, 0));
  if (!cell.is_half()) {
    view[at] = folded(number, type, {});
    return true;
  }
  const llvm::APInt bits =
      number.isInt() ? llvm::APInt(number.getInt()) : number.getFloat().bitcastToAPInt();
  view[at] = ir::constant(cell, static_cast<int64_t>(bits.getZExtValue()));
  return true;
}

bool Translator::is_table(const ir::Var& array) const {
  return std::ranges::count(tables_, array, &ir::ConstantTable::array) > 0;
}

}  // namespace heddle::frontend

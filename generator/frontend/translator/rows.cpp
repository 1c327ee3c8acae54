// Pointers that lie in the caller's arrays, as in `double**`, and the rows that they lead to.
//
//   a[r][c]    =>    a_rows_f64[heddle::row_start(a_rows_f64, a_u64[r]) + c]
//
// A table is an array of structs whose one field is an address. Its rows are further views of the
// same base, from which they may lie at any distance.
#include <fmt/core.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/intrinsics.h"
#include "ir/text.h"

namespace heddle::frontend {
namespace {

constexpr int64_t address_bytes = 8;

}  // namespace

bool Translator::is_record(Type element) {
  return is_struct(element) || plain(element)->isPointerType();
}

bool Translator::is_in_table(const Place& place) {
  const auto* records = object<Records>(place.var);
  return records != nullptr && records->origin && place.subscript;
}

// It is read-only until the code has a pointer through which it may write to it.
ir::Var Translator::new_rows_view(Records& rows, ir::Scalar scalar) {
  const Outer& origin = rows.origin.value();
  ir::Var view =
      builder_.fresh(rows.name + "_" + ir::to_text(ir::Type{scalar}), ir::pointer_to(scalar));
  view.type.read_only = !facts_.writable.contains(view.name);
  const bool is_first = rows.views.empty();
  if (is_first) rows.first_view = view.name;
  inputs_.push_back({.parameter = {.var = view, .view_of = rows.table, .rows_of = rows.first_view},
                     .origin = origin,
                     .is_copy = origin.type->isPointerType(),
                     .is_required = is_first});
  return view;
}

// What the pointer at `slot` holds. The `words` addresses from there on all point into that row.
ir::Expr Translator::read_row(const Place& slot, Type target, int words) {
  const Where where = slot.where;
  const Type element = element_of(context_.getPointerType(target));
  if (element->isVoidType() || element->isFunctionType() || element->isIncompleteType()) {
    refuse("unsupported-type", where,
           fmt::format("an array holds this pointer to '{}', which says nothing of its cells",
                       target.getAsString(context_.getPrintingPolicy())),
           "declare the pointer with the type of its elements");
  }
  if (is_record(element) && unit_of(element) > address_bytes) {
    refuse("unsupported-type", where,
           "a pointer in an array cannot lead to structs that are aligned to over 8 bytes");
  }
  const ir::Scalar unit = is_record(element) ? integer_scalar(8 * unit_of(element), false).value()
                                             : cell_of(element, where);
  Records& table = *object<Records>(slot.var);
  const ir::Expr address =
      ir::load(view_of(table, ir::Scalar::U64), {slot.subscript}, locate_(where));
  const auto [known, is_new] = table.rows.try_emplace({note_of(element), words});
  if (is_new) {
    const Records rows{.name = table.name + "_rows",
                       .origin = table.origin,
                       .table = table.table.empty() ? table.name : table.table};
    known->second = new_object(rows, target, where).var;
  }
  const ir::Var view = view_of(*object<Records>(known->second), unit);
  if (view.type.read_only && !element.isConstQualified()) drop_const(view);
  std::vector<ir::Expr> counts;
  if (words > 1) counts.push_back(ir::constant(ir::int_type, words));
  return ir::address(is_record(element) ? known->second : view,
                     {ir::call(ir::index_type, ir::Intrinsic::RowStart, {view, address}, counts)});
}

// A vector holds where its elements start, where they end, and where its room ends.
Place Translator::part_of_row_vector(const Place& vector, const Part& part, bool is_data) {
  const Where where = vector.where;
  const auto& arguments =
      cast<clang::ClassTemplateSpecializationDecl>(vector.type->getAsCXXRecordDecl())
          ->getTemplateArgs();
  const clang::CXXRecordDecl* allocator = arguments[1].getAsType()->getAsCXXRecordDecl();
  if (bytes_of(vector.type) != 3 * address_bytes || unit_of(vector.type) != address_bytes ||
      !allocator->isInStdNamespace() || allocator->getName() != "allocator") {
    refuse("unsupported-type", where, "a vector in an array must have the standard allocator");
  }
  const Type element = arguments[0].getAsType();
  const ir::Expr data =
      read_row(vector, is_data ? part.type->getPointeeType() : element.withConst(), 2);
  if (is_data) return new_object(Fixed{data}, part.type, where);
  const ir::Var words = view_of(*object<Records>(vector.var), ir::Scalar::U64);
  const auto word = [&](int64_t at) {
    const ir::Expr step = ir::constant(ir::index_type, at);
    return ir::load(words, {combine_offsets(BinaryOp::Add, vector.subscript, step)},
                    locate_(where));
  };
  return new_object(Fixed{(word(1) - word(0)) / bytes_of(element)}, part.type, where);
}

// Nothing unless it points into a row.
std::optional<ir::Expr> Translator::row_is_set(const ir::Address& pointer) {
  if (const ir::Call* start = row_start_in(pointer)) return truth_of(start->arguments.back());
  if (const auto* records = object<Records>(pointer.array); records && !records->table.empty()) {
    refuse("pointer-use", {}, "a pointer that moves along a row cannot be tested for null",
           "test the array's own pointer");
  }
  return std::nullopt;
}

}  // namespace heddle::frontend

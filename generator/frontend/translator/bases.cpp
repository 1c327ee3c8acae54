// Casts between a class and its bases.
#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

Place Translator::base_place(Place derived, const clang::CastExpr& cast) {
  for (const clang::CXXBaseSpecifier* base : cast.path())
    derived = member(derived, *base->getType()->getAsCXXRecordDecl());
  return derived;
}

Place Translator::derived_place(Place base, const clang::CastExpr& cast) {
  const Type target = cast.isPRValue() ? cast.getType()->getPointeeType() : cast.getType();
  const llvm::ArrayRef<const clang::CXXBaseSpecifier*> path(cast.path_begin(), cast.path_end());
  for (size_t at = path.size(); at-- > 0;) {
    const Type type = at == 0 ? target : path[at - 1]->getType();
    base = whole_around(base, base.type.isConstQualified() ? type.withConst() : type);
  }
  base.type = target;
  return base;
}

// The object of `type` whose direct base is `base`.
Place Translator::whole_around(const Place& base, Type type) {
  const Where where = base.where;
  const clang::CXXRecordDecl* record = base.type->getAsCXXRecordDecl();
  const size_t index = index_of_part({.type = type, .where = where}, *record);
  const int64_t offset = parts_of(type, where)[index].offset;
  const auto known = wholes_.find({base.var.name, type->getAsCXXRecordDecl()});
  if (base.subscript) {
    const ir::Expr bytes =
        combine_offsets(BinaryOp::Sub, scaled(base.subscript, unit_of(base.type)),
                        ir::constant(ir::index_type, offset));
    if (const auto cells = exactly_divided(bytes, unit_of(type)))
      return {base.var, *cells, type, where};
  } else if (known != wholes_.end()) {
    return known->second.named_at(where);
  }
  const Outer* outer = object<Outer>(base.var);
  if (outer == nullptr || !outer->is_indirect) {
    refuse("pointer-use", where,
           fmt::format("this is not known to be a part of a '{}'",
                       type.getAsString(context_.getPrintingPolicy())));
  }
  Outer around = *outer;
  around.type = type;
  around.text = seen_as(type, fmt::format("((char*)&{} - {})", outer->text, offset));
  around.pointer.clear();
  around.is_untyped = true;
  const Place whole = outer_place(std::move(around), where);
  // Each member must keep one name, however it is reached.
  outers_[{object<Outer>(part(whole, index).var)->key(), record}] = base;
  return wholes_[{base.var.name, type->getAsCXXRecordDecl()}] = whole;
}

}  // namespace heddle::frontend

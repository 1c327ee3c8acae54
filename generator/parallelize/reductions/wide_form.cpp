#include "generator/parallelize/reductions/wide_form.h"

#include "generator/analysis/reduce_ops.h"
#include "ir/intrinsics.h"

namespace heddle {

using namespace ir;

ReduceOp telling_op(ReduceOp op) {
  return op == ReduceOp::Multiply ? ReduceOp::MultiplyNormals : op;
}

Expr stayed_in_range(ReduceOp op, const Expr& result) {
  return call(bool_type, op == ReduceOp::Add ? Intrinsic::IsFinite : Intrinsic::IsNormal, {result});
}

WideForm::WideForm(const Reduce& reduce, Names& names) : type_(reduce.values.front().type()) {
  const Var& holder = holder_of(reduce.cells.front());
  if (reduce.op == ReduceOp::Add) {
    sum_ = names.derived(holder, "wide", type_);
  } else {
    sum_ = names.derived(holder, "log", Type{Scalar::F64});
    signs_ = names.derived(holder, "signs", unsigned_type);
  }
}

std::vector<Reduce> WideForm::updates(const Expr& term) const {
  if (signs_.name.empty())
    return {{ReduceOp::Add, {sum_}, {call(type_, Intrinsic::Shrunk, {term})}}};
  return {{ReduceOp::Add, {sum_}, {call(sum_.type, Intrinsic::LogOf, {term})}},
          {ReduceOp::BitXor, {signs_}, {call(unsigned_type, Intrinsic::SignOf, {term})}}};
}

Block WideForm::start() const {
  Block declarations;
  for (const Reduce& it : updates(constant(type_, 1))) {
    const Var& var = *it.cells.front().as<Var>();
    declarations.push_back(make(Declare{var, identity_of(it.op, var.type)}));
  }
  return declarations;
}

Expr WideForm::result(const Expr& first) const {
  if (signs_.name.empty()) return call(first.type(), Intrinsic::WideSum, {first, sum_});
  return call(first.type(), Intrinsic::WideProduct, {first, sum_, signs_});
}

}  // namespace heddle

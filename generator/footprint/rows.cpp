#include "generator/footprint/rows.h"

#include <algorithm>
#include <utility>

#include "generator/footprint/reports.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::footprint {
namespace {

using namespace ir;

const Call* as_peek(const Expr& expr) {
  const Call* certain = as_call(expr, Intrinsic::Peek);
  return certain ? certain : as_call(expr, Intrinsic::MayPeek);
}

// The launcher cannot read the kernels' constant tables, so it gets copies of those that are short.
Block with_tables_copied(const Function& footprint, Names& names) {
  constexpr int64_t most_cells = 256;
  Block body = footprint.body;
  for (const ConstantTable& table : footprint.tables) {
    const int64_t cells = std::ssize(table.values);
    if (cells > most_cells || !used_vars(body).contains(table.array.name)) continue;
    const Var copy = names.derived(table.array, "copy", array_of(table.array.type.scalar, 1));
    Block filling = {make(Allocate{copy, {constant(int_type, cells)}})};
    for (int64_t at = 0; at < cells; ++at)
      filling.push_back(make(Store{copy, {constant(index_type, at)}, table.values[at]}));
    body = rewrite_exprs(body, [&](const Expr& expr) {
      const Call* it = as_peek(expr);
      if (!it || it->arguments[1] != table.array) return expr;
      const Expr at = maximum(cast(index_type, it->arguments[2]), constant(index_type, 0));
      return load(copy, {minimum(at, constant(index_type, cells - 1))});
    });
    body = rewrite_stmts(body, [&](const Stmt& stmt) {
      const Expr made = call_in(stmt);
      const Call* it = as_call(made, Intrinsic::Table);
      return it && it->arguments[1] == table.array ? filling : Block{stmt};
    });
  }
  return body;
}

class Surveyor {
 public:
  Surveyor(const Function& footprint, Var survey, Expr is_exact)
      : parameters_(footprint.parameters),
        survey_(std::move(survey)),
        is_exact_(std::move(is_exact)) {}

  Block of(const Block& body) const {
    return rewrite_stmts(rewrite_exprs(body, [&](const Expr& it) { return of(it); }),
                         [&](const Stmt& it) { return of(it); });
  }

 private:
  Expr number_of(std::vector<Parameter>::const_iterator parameter) const {
    return constant(int_type, 2 + (parameter - parameters_.begin()));
  }

  // The views of an array of structs are one group. Two other pointers may be equal, so what is
  // peeked through one is kept apart from what is written.
  Expr group_of(const Expr& pointer, bool is_peeked) const {
    const auto it = std::ranges::find(parameters_, *pointer.as<Var>(), &Parameter::var);
    if (it == parameters_.end() || it->view_of.empty())
      return constant(int_type, is_peeked ? 1 : 0);
    if (!it->rows_of.empty()) return constant(int_type, -1);
    return number_of(std::ranges::find(parameters_, it->view_of, &Parameter::view_of));
  }

  Expr peek(const Expr& pointer, const Expr& subscript, const Expr& is_certain) const {
    return call(pointer.type().element(), Intrinsic::SurveyPeek,
                {survey_, group_of(pointer, true), pointer, subscript, is_certain});
  }

  Expr of(const Expr& expr) const {
    if (as_call(expr, Intrinsic::FirstAttempt)) return is_exact_;
    if (const Call* it = as_peek(expr)) {
      return peek(it->arguments[1], it->arguments[2],
                  constant(bool_type, it->intrinsic == Intrinsic::Peek ? 1 : 0));
    }
    const Call* row = as_call(expr, Intrinsic::PeekRow);
    if (!row) return expr;
    const Var& view = *row->arguments[1].as<Var>();
    const Expr& place = row->arguments[3];
    return call(index_type, Intrinsic::SurveyRow,
                {survey_, number_of(std::ranges::find(parameters_, view, &Parameter::var)), place,
                 peek(row->arguments[2], place, row->arguments[5]),
                 constant(int_type, view.type.element_bytes())});
  }

  Block of(const Stmt& stmt) const {
    if (const auto it = as_report(stmt)) {
      return {make(Evaluate{call(void_type, Intrinsic::SurveyCell,
                                 {survey_, group_of(it->pointer, false), it->pointer, it->subscript,
                                  constant(bool_type, it->touch == Touch::Write ? 1 : 0)})})};
    }
    if (as_call(call_in(stmt), Intrinsic::Fields)) return {};
    if (as_call(call_in(stmt), Intrinsic::GiveUp)) {
      return {make(Evaluate{call(void_type, Intrinsic::AbandonSurvey, {survey_})}),
              make(Exit{ExitKind::Return})};
    }
    if (!stmt.as<While>()) return {stmt};
    // A peek that has failed gives zero, which may never end the loop.
    While loop = *stmt.as<While>();
    loop.condition = all_of({call(bool_type, Intrinsic::IsSound, {survey_}), loop.condition});
    return {make(std::move(loop))};
  }

  const std::vector<Parameter>& parameters_;
  Var survey_;
  Expr is_exact_;
};

}  // namespace

bool follows_rows(const Block& body) {
  return any_expr(body, [](const Expr& it) { return as_call(it, Intrinsic::RowStart); });
}

Block with_rows_peeked(const Block& peeking, const Var& region) {
  const Block result = rewrite_exprs(peeking, [&](const Expr& expr) {
    const Call* start = as_call(expr, Intrinsic::RowStart);
    const Call* cell = start ? as_peek(start->arguments[1]) : nullptr;
    if (!cell) return expr;
    const Expr words =
        start->template_arguments.empty() ? constant(int_type, 1) : start->template_arguments[0];
    return call(index_type, Intrinsic::PeekRow,
                {region, start->arguments[0], cell->arguments[1], cell->arguments[2], words,
                 constant(bool_type, cell->intrinsic == Intrinsic::Peek ? 1 : 0)});
  });
  return follows_rows(result) ? Block{give_up(region)} : result;
}

std::optional<Block> survey_of(const Function& footprint, const Var& verdict, Names& names) {
  const Block cells = with_tables_copied(footprint, names);
  if (any_expr(cells, [](const Expr& it) { return as_call(it, Intrinsic::Table); })) return {};
  const Var survey = names.fresh("survey", records::deduced);
  const Var is_exact = names.fresh("is_exact", bool_type);
  const Block body = Surveyor(footprint, survey, is_exact).of(names.renewed(cells));
  const Expr fresh = call(survey.type, Intrinsic::RowSurvey, {});
  const Expr are_apart = call(bool_type, Intrinsic::RowsAreApart, {survey});
  Routine routine{"heddle_follow_subscripts", {}, body};
  // Cells that decide only conditions are many, so they are fetched only if nothing else helps.
  if (used_vars(body).contains(is_exact.name)) routine.parameters.push_back(is_exact);
  const auto follow = [&](int exactly) {
    const std::vector<Expr> arguments(routine.parameters.size(), constant(bool_type, exactly));
    return make(Evaluate{call(void_type, routine.name, arguments)});
  };
  Block code = {make(Declare{survey, fresh}), make(routine), follow(0),
                make(Declare{verdict, are_apart})};
  if (routine.parameters.empty()) return code;
  code.push_back(
      make(IfThenElse{unary(UnaryOp::Not, verdict),
                      {make(Assign{survey, fresh}), follow(1), make(Assign{verdict, are_apart})}}));
  return code;
}

std::optional<Function> surveyed_writes(const Function& footprint) {
  Names names(footprint);
  const Var watch = names.fresh("watch", record_named("heddle_runtime::Watch&"));
  const Var verdict = names.fresh("are_rows_apart", bool_type);
  auto code = survey_of(footprint, verdict, names);
  if (!code) return {};
  const Var survey = code->front().as<Declare>()->var;
  code->push_back(
      make(Evaluate{call(void_type, "heddle_runtime::writes_rows", {watch, survey, verdict})}));
  Function result = footprint;
  result.parameters.front() = {watch};
  result.body = std::move(*code);
  return result;
}

}  // namespace heddle::footprint

#include "ir/rewrite.h"

#include <gtest/gtest.h>

#include <string>

#include "ir/names.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "ir/uses.h"

namespace heddle::ir {
namespace {

Function with_body(const std::string& body) {
  return parse_program("func f(a: i64, b: i64, x: *i64, y: *i64) {" + body + "}").host;
}

Block parsed(const std::string& body) { return with_body(body).body; }

std::string names_in(const VarSet& vars) {
  std::string names;
  for (const auto& [name, var] : vars) names += name;
  return names;
}

const Var a{"a", index_type};
const Var b{"b", index_type};

TEST(Rewrite, SubstitutesReadsAllAtOnce) {
  EXPECT_EQ(to_text(substitute(parsed("a = a - b; x[a] = b"), {{"a", b}, {"b", a}})),
            to_text(parsed("a = b - a; x[b] = a")));
}

TEST(Rewrite, RenamesEveryRole) {
  const Type pointer = pointer_to(Scalar::I64);
  EXPECT_EQ(to_text(rename(parsed("x = &x[x[a]] x[a] = b"), {"x", pointer}, {"y", pointer})),
            to_text(parsed("y = &y[y[a]] y[a] = b")));
  EXPECT_EQ(to_text(rename(parsed("dot a for k in 0L .. 4L rows v = x[k] { a + v }"), a, b)),
            to_text(parsed("dot b for k in 0L .. 4L rows v = x[k] { b + v }")));
}

TEST(Rewrite, ReachesEveryBody) {
  const Block block = parsed("while true { if true {} else { a = 1L } } next { b = x[a] }");
  EXPECT_TRUE(contains_expr<Load>(block));
  EXPECT_TRUE(contains_stmt<Assign>(block));
  EXPECT_FALSE((contains_stmt<Store, ForLoop>(block)));
  const Block without = rewrite_stmts(
      block, [](const Stmt& stmt) { return stmt.as<Assign>() ? Block{} : Block{stmt}; });
  EXPECT_EQ(to_text(without), to_text(parsed("while true { if true {} }")));
}

TEST(Uses, SortsVariablesByRole) {
  const Block block = parsed("let s = 0L for i in 0L .. a { s = s + x[i]; y[i] = s } b = 1L");
  EXPECT_EQ(names_in(used_vars(block)), "aisxy");
  EXPECT_EQ(names_in(assigned_vars(block)), "bs");
  EXPECT_EQ(names_in(stored_arrays(block)), "y");
  EXPECT_EQ(names_in(declared_vars(block)), "is");
  EXPECT_EQ(names_in(free_vars(block)), "abxy");
}

TEST(Uses, AnExitCountsOnlyIfItLeavesTheBlock) {
  EXPECT_TRUE(exits_early(parsed("if true { continue }")));
  EXPECT_TRUE(exits_early(parsed("while true { return }")));
  EXPECT_FALSE(exits_early(parsed("while true { break }")));
  EXPECT_FALSE(exits_early(parsed(R"(kernel "k" { return })")));
}

TEST(Names, AvoidsEveryNameOfTheFunction) {
  Names names(with_body("for a.2 in 0L .. a {}"));
  EXPECT_EQ(names.fresh("a.2", int_type).name, "a.3");
  EXPECT_EQ(names.derived({"a.2"}, "vec", int_type).name, "a_vec");
  EXPECT_EQ(names.derived(a, "vec", int_type).name, "a_vec.2");
}

TEST(Names, CopiesGoTheirOwnWays) {
  Names names;
  for (int count = 0; count < 500; ++count) names.fresh("v", int_type);
  Names trial = names;
  for (int count = 0; count < 500; ++count) trial.fresh("v", int_type);
  EXPECT_EQ(trial.fresh("v", int_type).name, "v.1001");
  EXPECT_EQ(names.fresh("v", int_type).name, "v.501");
}

}  // namespace
}  // namespace heddle::ir

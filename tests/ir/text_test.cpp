#include "ir/text.h"

#include <gmock/gmock.h>

#include <bit>
#include <limits>
#include <string>

#include "ir/internal_error.h"
#include "ir/parse.h"
#include "ir/verify.h"

namespace heddle::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view every_node = R"(caveat waits "x and \"y\" do not overlap"
func f(n: u64 "size_t", x: *const f32 restrict, y: *f32, in: *i8 "char") {
  let p: *const f32 = y
  let i.2: i32
  i.2 = $tile(128)
  while p != null(*const f32) && !(i.2 < -1) {
    guard if i.2 == 0 {
      break
    } else variant if bool(p) {
      continue
    } else {
      return
    }
  } next {
    p = &p[1L]
  }
  kernel "tiles" "One tile a block." root dot threads 256 grid n block 256 {
    comment "Two\nlines"
    shared tile: f32[32, $tile(128) + 1]
    local sums: f64[4]
    let v: f32x4
    let part = heddle::split::<4, (1 << 2)>(n, y)->record "heddle::Sections"
    counting threads_x for j in 0L .. part.head->i64 step i64(@block_size.x * @grid_size.z) {
      async_copy &tile[@thread.y, @block.x], &x[j]
      async_commit
      async_wait 0
      barrier
      v[0] = j > 3L ? sqrtf(x[j]) : -@inff
      eval heddle::store(&y[j], v)
    }
    let sum = 0.0f
    dot sum for k in 0 .. max(min(i.2, 4), ~i.2)
        rows a = x[i64(k)]
        columns b = y[i64(k)] { sum + a * b }
  }
  launch g(x) grid dim3(1, 2)->record "dim3" block 32
}

kernel g(x: *const f32) threads 32 "Does nothing." {}
)";

TEST(Text, EveryNodeSurvivesARoundTrip) {
  const Program program = parse_program(every_node);
  verify(program);
  EXPECT_EQ(to_text(program), every_node);
}

Expr parsed(const std::string& text) {
  const std::string head = "func f(a: i32, b: i32, c: i32, `true`: i32) { let v = ";
  return parse_program(head + text + " }").host.body[0].as<Declare>()->value;
}

TEST(Text, FollowsThePrecedenceOfC) {
  const Expr a = Var{"a", int_type};
  const Expr b = Var{"b", int_type};
  const Expr c = Var{"c", int_type};
  EXPECT_EQ(parsed("a - b - c * a"), (a - b) - (c * a));
  EXPECT_EQ(parsed("a -1"), a - 1);
  EXPECT_EQ(to_text(parsed("((a - b)) - (b - c)")), "a - b - (b - c)");
  EXPECT_EQ(to_text(parsed("(a | (b ^ (c & (a << (b + c)))))")), "a | b ^ c & a << b + c");
  EXPECT_EQ(to_text(parsed("(a < b ? true : false) ? a : (true ? b : c)")),
            "(a < b ? true : false) ? a : true ? b : c");
}

TEST(Text, KeepsAwkwardLeavesExact) {
  const Type f32{Scalar::F32};
  const Type f64{Scalar::F64};
  for (const Expr& leaf : {
           constant(index_type, std::numeric_limits<int64_t>::min()),
           constant({Scalar::U64}, -1),
           constant({Scalar::I8}, -128),
           unary(UnaryOp::Negate, constant(int_type, 1)),
           unary(UnaryOp::Negate, float_constant(f64, -0.0)),
           float_constant(f32, 0.1),
           float_constant(f32, std::numeric_limits<float>::denorm_min()),
           float_constant(f64, 1e300),
           float_constant(f32, -std::numeric_limits<double>::quiet_NaN()),
           float_constant(f64, std::bit_cast<double>(uint64_t{0x7ff8000000000123})),
           call(int_type, "min", {}),
           Expr(Var{"true", int_type}),
       }) {
    EXPECT_EQ(parsed(to_text(leaf)), leaf) << to_text(leaf);
  }
}

TEST(Text, KeywordsCanBeNames) {
  const std::string text = R"(func f(in: i32, step: i32, next: i32, dot: *i32) {
  for let in in .. step step step {
    dot[0L] = let
  }
  while false {}
  next = 1
}
)";
  EXPECT_EQ(to_text(parse_program(text)), text);
}

TEST(Text, LocatesFaults) {
  const auto fails = [](std::string_view text, const char* message) {
    EXPECT_THAT([&] { parse_program(text); }, ThrowsMessage<InternalError>(HasSubstr(message)));
  };
  fails("func f() {\n  # A remark.\n  let a = b\n}", "3:11: 'b' is not declared");
  fails("func f() { if true { let a = 1 } a = 2 }", "1:34: 'a' is not declared");
  fails("func f() { let a = 300_u8 }", "1:20: 300_u8 does not fit");
  fails("func f() { comment \"open }", "1:20: the quote is not closed");
  fails("func f() {", "1:11: expected a statement");
}

}  // namespace
}  // namespace heddle::ir

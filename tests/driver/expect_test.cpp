#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/driver/command_line.h"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::Not;

class Expect : public CommandLine {
 protected:
  static Finished generate(const std::string& clause, std::vector<std::string> options = {}) {
    write_file("fir.c", "#pragma heddle " + clause + R"(
void fir(int n, unsigned taps, float gain, const float* x, float* y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (long t = 0; t < taps; t++) sum += x[i + t];
    y[i] = gain * sum;
  }
})");
    options.insert(options.begin(), {"gen", "fir.c"});
    return heddle(options);
  }
};

TEST_F(Expect, IsTheSameAsAnOptionWhichBeatsThePragma) {
  const std::string text = generate("expect(taps == 3, n > 99)").out;
  EXPECT_THAT(text, HasSubstr("if (taps == 3u && n >= 100)"));
  EXPECT_THAT(text, HasSubstr("fir_general<<<"));
  EXPECT_THAT(text, Not(HasSubstr("fir_part")));
  EXPECT_EQ(generate("", {"--expect", "taps==3,n>99"}).out, text);
  EXPECT_EQ(generate("expect(taps < 9)", {"--expect=taps == 3", "--expect=n >= 0x64"}).out, text);
  EXPECT_THAT(generate("expect(taps == 3)", {"--target=cpu"}).out, HasSubstr("if (taps == 3u)"));
}

TEST_F(Expect, SaysWhatIsWrongAndWhere) {
  const auto error = [](const std::string& conditions) {
    const Finished result = generate("expect(" + conditions + ")", {"--partial"});
    EXPECT_EQ(result.status, 1) << conditions;
    EXPECT_THAT(result.err, HasSubstr("fir.c:1:16: error: ")) << conditions;
    return result.err;
  };
  EXPECT_THAT(error("tap == 3"),
              HasSubstr("no parameter of the translated code; choose from n, taps"));
  EXPECT_THAT(error("gain < 3"), HasSubstr("'gain' in 'expect' is no integer [bad-expectation]"));
  EXPECT_THAT(error("taps < 0"), HasSubstr("has a type with no such value"));
  EXPECT_THAT(error("n > 4, n <= 4"), HasSubstr("leaves no value for 'n' [bad-pragma]"));
  for (const char* bad : {"", "n", "n = 3", "n < taps", "n < 1 2", "n < 2.5", "n < 3,", "3 < n"})
    EXPECT_THAT(error(bad), HasSubstr("'expect' needs a name"));
  EXPECT_THAT(generate("", {"--expect=m < 3"}).err, HasSubstr("'m' in '--expect' is no parameter"));
  EXPECT_EQ(generate("", {"--expect=n"}).status, 2);
}

}  // namespace
}  // namespace heddle

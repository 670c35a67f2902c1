#include "core/options.hpp"

#include <gmock/gmock.h>

namespace flotilla {
namespace {

using testing::HasSubstr;

Result<Options> check(const OptionValues& given) {
  const std::vector<OptionSpec> specs = {
      {.name = "step", .type = OptionSpec::Type::kNumber, .default_value = "0.5", .min = 0.1},
      {.name = "starts", .type = OptionSpec::Type::kInteger, .default_value = "6"},
      {.name = "router", .default_value = "graph", .choices = {"graph", "rrt-star"}}};
  return Options::check("planner", specs, given);
}

TEST(Options, GivenValuesOverrideDefaults) {
  const Options options = check({{"starts", "3"}}).value();
  EXPECT_EQ(options.number("step"), 0.5);
  EXPECT_EQ(options.integer("starts"), 3);
}

TEST(Options, RejectionsNameTheKeyAndTheCause) {
  EXPECT_THAT(check({{"stpe", "1"}}).error().message, HasSubstr("did you mean 'planner.step'"));
  EXPECT_THAT(check({{"step", "0"}}).error().message, HasSubstr("planner.step: 0 is too small"));
  EXPECT_THAT(check({{"step", "nan"}}).error().message, HasSubstr("not a number"));
  EXPECT_THAT(check({{"starts", "1.5"}}).error().message, HasSubstr("not a whole number"));
  EXPECT_THAT(check({{"router", "rrt"}}).error().message, HasSubstr("rrt-star"));
}

TEST(UnknownName, GuessesInAnyCaseAndOnlyWhatIsAlike) {
  const std::vector<std::string> known = {"bo", "lawnmower"};
  EXPECT_THAT(unknown_name("planner", "LAWNMOWER", known).value().message,
              HasSubstr("did you mean 'lawnmower'"));
  EXPECT_EQ(unknown_name("planner", "mine.py", known).value().message,
            "unknown planner 'mine.py' (known: bo, lawnmower)");
}

}  // namespace
}  // namespace flotilla

// What a comparison says of trials whose scores are made up.
#include <gmock/gmock.h>

#include "app/compare/results/reports.hpp"
#include "tests/support/files.hpp"

namespace flotilla::compare {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Verdicts : public testing::Test {
 protected:
  /// One error, 1 - R², a seed.
  void add(const std::string& planner, const std::vector<double>& errors, double stops = 40) {
    design.planners.push_back(planner);
    design.seeds = errors.size();
    for (std::uint64_t i = 0; i < errors.size(); ++i)
      trials[{"", planner, i + 1}].measures = {{"r2", 1 - errors[i]}, {"stops", stops}};
  }

  [[nodiscard]] std::string text() const {
    return write_reports(dir.path(), design, trials, summarise(design, trials), {}).value();
  }

  test::TempDir dir;
  Design design;
  Trials trials;
};

TEST_F(Verdicts, AWorsePlannerHasTimesMoreError) {
  add("good", {0.001, 0.0012, 0.0008});
  add("poor", {0.104, 0.1, 0.108});
  EXPECT_THAT(text(), AllOf(StartsWith("good wins on r2, with 0.999"),
                            HasSubstr(" against 0.896 for poor: 104 times less error.\n"),
                            HasSubstr("worse: 104 times more error"), Not(HasSubstr("unequal"))));
}

TEST_F(Verdicts, OneBadFieldMakesNoWinnerHoweverLargeTheRatio) {
  add("steady", {0.001, 0.001, 0.001, 0.001});
  add("unlucky", {0.001, 0.002, 0.001, 0.9});
  EXPECT_THAT(text(), AllOf(StartsWith("There is no clear winner on r2: steady leads"),
                            HasSubstr("  may be chance\n"), Not(HasSubstr("worse"))));
}

TEST_F(Verdicts, AWinnerMustBeatEveryOtherAndNotOnlyTheBaseline) {
  add("baseline", {0.5, 0.51, 0.52});
  add("first", {0.01, 0.03, 0.02});
  add("second", {0.03, 0.01, 0.025});
  EXPECT_THAT(text(),
              AllOf(StartsWith("There is no clear winner on r2: first leads"),
                    HasSubstr("for second, but"), HasSubstr("better: 25.5 times less error")));
}

TEST_F(Verdicts, OneSeedAndUnequalStopsAreWarnedOf) {
  add("busy", {0.01}, 90);
  add("idle", {0.2}, 30);
  EXPECT_THAT(text(), AllOf(StartsWith("There is no winner"), HasSubstr("One seed"),
                            HasSubstr("busy 90 stops and idle 30"), HasSubstr("--match-stops")));
}

TEST_F(Verdicts, AFewEqualDifferencesAreNoProof) {
  add("first", {0.25, 0.25});
  add("second", {0.5, 0.5});
  EXPECT_THAT(text(),
              AllOf(HasSubstr("2 seeds cannot rule out chance"), HasSubstr("too few seeds")));
}

}  // namespace
}  // namespace flotilla::compare

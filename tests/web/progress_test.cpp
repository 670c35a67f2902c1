#include "app/web/data/progress.hpp"

#include <gtest/gtest.h>

#include "app/config/prepare_scenario.hpp"

namespace flotilla::web {
namespace {

using Limit = Progress::Limit;

/// Two boats at home's door, of 2 m/s, each with 1,200 m sailed and 3,000 m left. A stop takes 12 s
/// with its turn, and there has been one every 120 m, so a metre takes 0.6 s.
class ProgressTest : public testing::Test {
 protected:
  ProgressTest() {
    mission_.mutable_fleet()->set_range_m(4000);
    mission_.mutable_fleet()->set_speed_mps(2);
    status_.set_time_s(600);
    for (const char* name : {"a", "b"}) {
      pb::Status::Boat& boat = *status_.add_boats();
      boat.set_name(name);
      boat.set_state(pb::BoatState::WORKING);
      boat.mutable_report()->set_speed_mps(2);
      boat.mutable_report()->set_travelled_m(1200);
      boat.mutable_report()->set_range_left_m(3000);
    }
    status_.set_stops(20);
  }

  Progress estimate() {
    const Scenario scenario = prepare_scenario(mission_, load_geography(mission_).value()).value();
    return estimate_progress(status_, scenario).value();
  }

  pb::Mission mission_;
  pb::Status status_;
};

TEST_F(ProgressTest, TheRangeEndsAMissionWithNoOtherLimit) {
  const Progress progress = estimate();
  EXPECT_EQ(progress.limit, Limit::kRange);
  EXPECT_NEAR(progress.left_s, 1800, 1e-6);
  EXPECT_NEAR(progress.share, 1200.0 / 4200, 1e-6);
}

TEST_F(ProgressTest, TheEarliestLimitCounts) {
  mission_.set_duration_s(1500);
  EXPECT_EQ(estimate().limit, Limit::kDuration);
  EXPECT_NEAR(estimate().left_s, 900, 1e-6);
  mission_.set_max_samples(40);
  const Progress progress = estimate();
  EXPECT_EQ(progress.limit, Limit::kSamples);
  EXPECT_NEAR(progress.left_s, 720, 1e-6);
  EXPECT_NEAR(progress.share, 0.5, 1e-6);
}

TEST_F(ProgressTest, FurtherSortiesAddTheirRechargeAndRange) {
  mission_.mutable_fleet()->set_sorties(3);
  EXPECT_NEAR(estimate().left_s, 1800 + 2 * (3600 + 3800 * 0.6), 1e-6);
  for (pb::Status::Boat& boat : *status_.mutable_boats())
    boat.mutable_report()->set_battery_swaps(2);
  EXPECT_NEAR(estimate().left_s, 1800, 1e-6);
}

TEST_F(ProgressTest, ALostBoatIsNotWaitedForAndARecalledOneIsNotDone) {
  status_.mutable_boats(0)->set_state(pb::BoatState::LOST);
  status_.mutable_boats(1)->set_recalled(true);
  EXPECT_EQ(estimate().limit, Limit::kReturn);
  EXPECT_EQ(estimate().left_s, 0);
  EXPECT_NEAR(estimate().share, 2400.0 / 5400, 1e-6);
  status_.set_stage(pb::FINISHING);
  EXPECT_EQ(estimate().share, 1);
}

}  // namespace
}  // namespace flotilla::web

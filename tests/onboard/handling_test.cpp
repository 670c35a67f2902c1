#include <gtest/gtest.h>

#include "sim/world/hull_turn.hpp"
#include "sim/world/simulated_hull.hpp"
#include "tests/onboard/bench.hpp"

namespace flotilla::test {
namespace {

constexpr double kCruiseMps = 1.5;
constexpr double kStepS = 0.1;
constexpr double kEastShoreM = 300;

class NearShore : public testing::Test {
 protected:
  /// The least clearance in turning about, from rest and with the bow towards the east shore.
  double least_clearance_m(Rng rng, bool may_go_astern) {
    const Handling handling{.cruise_mps = kCruiseMps, .turn_rate_rad_s = rng.uniform(0.26, 2)};
    const double off_shore_m = rng.uniform(0.4, 2.4);
    Motion motion{{kEastShoreM - off_shore_m, 0}, rng.uniform(-1, 1)};
    const Point mark{kEastShoreM - 8, 0};
    double least_m = off_shore_m;
    Manoeuvre manoeuvre = Manoeuvre::kSail;
    for (int step = 0; step < 600; ++step) {
      manoeuvre = choose_manoeuvre(pond.water(), handling, motion, mark, manoeuvre);
      if (manoeuvre == Manoeuvre::kSail || least_m < 0) return least_m;
      motion = turned(
          handling, motion, mark,
          may_go_astern || motion.position.x < kEastShoreM - 3 ? manoeuvre : Manoeuvre::kTurnAhead,
          kStepS);
      least_m = std::min(least_m, kEastShoreM - motion.position.x);
    }
    ADD_FAILURE() << "the turn never ended";
    return least_m;
  }

  ManualClock clock;
  SimulatedPond pond{clock};
};

TEST_F(NearShore, TurningAheadRunsAgroundWhereTheChosenTurnNeverDoes) {
  int groundings = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    EXPECT_GT(least_clearance_m(Rng(seed), true), 0) << seed;
    groundings += least_clearance_m(Rng(seed), false) < 0 ? 1 : 0;
  }
  EXPECT_GT(groundings, 10);
}

TEST_F(NearShore, TheSimulatedHullBacksOffTheShoreInAnArc) {
  const Point start{kEastShoreM - 0.5, 0};
  const Point goal{kEastShoreM - 10, 0};
  SimulatedHull hull({{}, start, kCruiseMps, 100, 100}, pond.injector(), Rng(1));
  hull.state();
  hull.go_to(goal);
  double widest_m = 0;
  for (int step = 0; step < 300; ++step) {
    clock.now_s += kStepS;
    widest_m = std::max(widest_m, std::abs(hull.state().position->y));
  }
  EXPECT_GT(widest_m, 0.5);
  EXPECT_FALSE(hull.has_hit_land());
  EXPECT_LT(distance_m(hull.true_position(), goal), 0.1);
}

}  // namespace
}  // namespace flotilla::test

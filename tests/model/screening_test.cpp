#include "core/model/screening.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/models/scenes.hpp"
#include "tests/support/files.hpp"

namespace flotilla::scenes {
namespace {

constexpr std::size_t kBoats = 3;
constexpr double kMissionS = 3600;

/// Changes the true reading `value`, given the same boat's reading before it.
using Fault = std::function<double(double value, double previous, double since_s, Rng& rng)>;

struct Trial {
  Scene scene;
  std::size_t readings = 45;  ///< Above 100 they are taken under way.
  Fault fault = {};           ///< On the first boat, from 30% of the way through.
  double resolution = 0;
  int seeds = 20;
};

struct Verdicts {
  /// The share of readings over one deviation wrong that got the flag, or lost 70% of their error.
  double caught = 0;
  double lost = 0;        ///< The share of sound readings that got any flag, or were moved.
  double misleading = 0;  ///< The share of all readings that are kept, over one deviation wrong.
};

std::vector<Point> positions_for(const Trial& trial, Rng& rng) {
  const WaterMap& water = *trial.scene.water;
  if (trial.readings <= 100) return boat_stops(water, trial.readings, rng);
  const double step_m = 10 * std::sqrt(water.area_m2()) / static_cast<double>(trial.readings);
  const std::vector<Point> track = dense_track(water, trial.readings, step_m, rng);
  std::vector<Point> by_turns;
  by_turns.reserve(track.size());
  for (std::size_t i = 0; i < track.size(); ++i)
    by_turns.push_back(track[i % kBoats * track.size() / kBoats + i / kBoats]);
  return by_turns;
}

Verdicts run(const Trial& trial, ReadingFlag expected = ReadingFlag::kSpike) {
  Verdicts counts;
  Verdicts totals{1e-9, 1e-9};
  for (int seed = 0; seed < trial.seeds; ++seed) {
    Rng rng(seed);
    const Truth truth = trial.scene.draw(rng);
    const Survey survey = measure(truth, positions_for(trial, rng), rng);
    std::vector<Sample> samples;
    std::vector<double> errors;
    for (std::size_t i = 0; i < trial.readings; ++i) {
      const double time_s =
          kMissionS * static_cast<double>(i) / static_cast<double>(trial.readings);
      const double since_s = time_s - 0.3 * kMissionS;
      double sound = survey.values[i];
      if (trial.resolution > 0) sound = std::round(sound / trial.resolution) * trial.resolution;
      const bool faulty = trial.fault && i % kBoats == 0 && since_s > 0;
      const double value =
          faulty ? trial.fault(sound, samples[i - kBoats].values[0], since_s, rng) : sound;
      samples.push_back({survey.positions[i], time_s, {value}, fmt::format("boat{}", i % kBoats)});
      errors.push_back(value - sound);
    }
    const Screening result = screen_readings(samples, 0);
    const std::vector<ReadingFlag>& flags = result.flags;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const double left = std::abs(result.values[i] - samples[i].values[0] + errors[i]);
      ++totals.misleading;
      counts.misleading += left > 1 ? 1 : 0;
      if (std::abs(errors[i]) > 1) {
        ++totals.caught;
        counts.caught += flags[i] == expected || left < 0.3 * std::abs(errors[i]) ? 1 : 0;
      } else if (errors[i] == 0) {
        ++totals.lost;
        counts.lost += left < (trial.fault ? 0.5 : 0.1) ? 0 : 1;
      }
    }
  }
  const Verdicts shares{counts.caught / totals.caught, counts.lost / totals.lost,
                        counts.misleading / totals.misleading};
  fmt::print("{}, {} readings: {:.1f}% caught, {:.2f}% lost\n", trial.scene.name, trial.readings,
             100 * shares.caught, 100 * shares.lost);
  return shares;
}

const Scene& smooth() {
  static const Scene scene = shekel(open_water());
  return scene;
}

void expect_caught(const Trial& trial, ReadingFlag flag, double share) {
  const Verdicts verdicts = run(trial, flag);
  EXPECT_GT(verdicts.caught, share);
  EXPECT_LT(verdicts.lost, 0.02);
}

double stuck(double /*value*/, double previous, double /*since_s*/, Rng& /*rng*/) {
  return previous;
}
double spiking(double value, double /*previous*/, double /*since_s*/, Rng& rng) {
  return rng.chance(0.3) ? value + 20 : value;
}
double drifting(double value, double /*previous*/, double since_s, Rng& /*rng*/) {
  return value + 20 * since_s / 3600;
}

class AnyScreening : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Readings, AnyScreening, testing::Values(45, 900),
                         testing::PrintToStringParamName());

TEST_P(AnyScreening, FlagsAStuckSensor) {
  expect_caught({smooth(), GetParam(), stuck}, ReadingFlag::kStuck, 0.99);
}

TEST_P(AnyScreening, FlagsASpikingSensor) {
  expect_caught({smooth(), GetParam(), spiking}, ReadingFlag::kSpike, 0.8);
}

TEST_P(AnyScreening, CorrectsADriftingSensor) {
  expect_caught({smooth(), GetParam(), drifting}, ReadingFlag::kDrift, 0.8);
}

TEST_P(AnyScreening, CorrectsADriftOfAnyRateAndAnOffset) {
  for (const double per_hour : {-2.0, 5.0, 1000.0}) {
    const Fault drift = [&](double value, double /*previous*/, double since_s, Rng& /*rng*/) {
      return value + per_hour * since_s / 3600;
    };
    expect_caught({.scene = smooth(), .readings = GetParam(), .fault = drift, .seeds = 10},
                  ReadingFlag::kDrift, 0.85);
  }
  const Fault offset = [](double value, double /*previous*/, double /*since_s*/, Rng& /*rng*/) {
    return value - 1.5;
  };
  expect_caught({smooth(), GetParam(), offset}, ReadingFlag::kDrift, 0.85);
}

TEST_P(AnyScreening, KeepsSmoothQuantisedAndConstantFields) {
  for (const double resolution : {0.0, 0.02, 0.3, 2.0, 1000.0}) {
    EXPECT_LT(run({.scene = smooth(), .readings = GetParam(), .resolution = resolution}).lost,
              0.003)
        << resolution;
  }
}

TEST_P(AnyScreening, KeepsAHotSpotOnAFlatBackground) {
  Scene scene{"hot spot", smooth().water, [](Rng& rng) -> Truth {
                return [centre = scattered(*smooth().water, 1, rng)[0]](Point at) {
                  return 20 * std::exp(-std::pow(distance_m(at, centre) / 250, 2));
                };
              }};
  EXPECT_LT(run({scene, GetParam()}).lost, 0.005);
}

TEST_P(AnyScreening, KeepsAPatchWithASharpEdge) {
  Scene scene{"patch", smooth().water, [](Rng& rng) -> Truth {
                return [centre = scattered(*smooth().water, 1, rng)[0]](Point at) {
                  return distance_m(at, centre) < 400 ? 20 : 0;
                };
              }};
  EXPECT_LT(run({scene, GetParam()}).lost, GetParam() < 100 ? 0.04 : 0.001);
}

TEST_P(AnyScreening, LosesNextToNothingOfRealFieldsAndStillFindsFaults) {
  SKIP_WITHOUT_DATA();
  for (const char* file : {"geneva_depth.tif", "harsha_ndci.tif", "belgian_coast_chl_tsm_kd.tif"}) {
    const Scene scene = measured(test::data_dir() / "fields" / file, 1);
    EXPECT_LT(run({scene, GetParam()}).lost, 0.005) << file;
    expect_caught({scene, GetParam(), spiking}, ReadingFlag::kSpike, 0.75);
    expect_caught({scene, GetParam(), drifting}, ReadingFlag::kDrift, 0.75);
  }
}

TEST(ScreeningCases, FlagsSmallSpikesAndBriefDriftBetweenSparseStops) {
  const Fault small = [](double value, double /*previous*/, double since_s, Rng& rng) {
    return since_s < 1200 && rng.chance(0.3) ? value + 5 : value;
  };
  const Fault brief = [](double value, double previous, double since_s, Rng& rng) {
    return since_s < 1000 ? drifting(value, previous, since_s, rng) : value;
  };
  expect_caught({smooth(), 60, small}, ReadingFlag::kSpike, 0.8);
  expect_caught({smooth(), 60, brief}, ReadingFlag::kDrift, 0.8);
}

TEST(ScreeningCases, DoubtsARampThatEndsATrackAndNoSoundSurvey) {
  constexpr std::size_t kReadings = 90;
  constexpr int kSeeds = 20;
  int passed_in_silence = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Rng rng(seed);
    const Truth truth = smooth().draw(rng);
    const Survey survey = measure(truth, boat_stops(*smooth().water, kReadings, rng), rng);
    std::vector<Sample> samples(kReadings);
    for (std::size_t i = 0; i < kReadings; ++i) {
      samples[i] = {survey.positions[i],
                    40.0 * static_cast<double>(i),
                    {survey.values[i]},
                    fmt::format("boat{}", i % kBoats)};
    }
    EXPECT_EQ(screen_readings(samples, 0).calibration.systematic_sd(), 0);
    samples[kReadings - 1 - kBoats].values[0] += 1.5;
    samples.back().values[0] += 4;
    const Screening result = screen_readings(samples, 0);
    const bool is_mapped = result.values.back() == samples.back().values[0];
    passed_in_silence += is_mapped && result.calibration.systematic_sd() < 0.3 ? 1 : 0;
  }
  EXPECT_LE(passed_in_silence, kSeeds / 10) << passed_in_silence;
}

TEST(ScreeningCases, FlagsACoarseSensorThatSticksWhereOthersPass) {
  expect_caught({smooth(), 900, stuck, 0.1}, ReadingFlag::kStuck, 0.6);
}

TEST(ScreeningCases, TakesBackASpikeOnceAnotherBoatBearsItOut) {
  Rng rng(1);
  std::vector<Sample> samples(20);
  for (int i = 0; i < 20; ++i) samples[i] = {{100.0 * i, 0}, 60.0 * i, {rng.normal()}, "a"};
  samples[9].values = {80};
  samples[4].values = {NAN};
  samples[5].values = {};
  std::vector<ReadingFlag> expected(samples.size(), ReadingFlag::kGood);
  expected[9] = ReadingFlag::kSpike;
  EXPECT_EQ(screen_readings(samples, 0).flags, expected);

  samples.push_back({{900, 40}, 1500, {55}, "b"});
  EXPECT_EQ(screen_readings(samples, 0).flags, std::vector(samples.size(), ReadingFlag::kGood));
}

TEST(ScreeningCases, HasASheerPlateauCheckedAndDropsItOnlyIfTheVisitRefutesIt) {
  for (const double visit : {34.0, 0.0}) {
    Rng rng(1);
    std::vector<Sample> samples;
    for (int i = 0; i < 900; ++i) {
      const int lane = i / 30;
      const Point at{100.0 * lane, 100.0 * (i % 30)};
      const double value = std::sin(at.x / 500) + std::cos(at.y / 400) + 0.01 * rng.normal();
      samples.push_back({at, 60.0 * (i % 30), {value}, std::to_string(lane)});
    }
    Sample again = samples[464];
    for (const int i : {464, 465}) samples[i].values[0] += 34;
    const Screening before = screen_readings(samples, 0);
    EXPECT_EQ(before.lone_surprises, std::vector<std::size_t>{464});
    EXPECT_EQ(std::ranges::count(before.flags, ReadingFlag::kSpike), 0);

    again = {again.position + Point{2, 1}, 2000, {again.values[0] + visit}, "14"};
    samples.push_back(again);
    EXPECT_EQ(std::ranges::count(screen_readings(samples, 0).flags, ReadingFlag::kSpike),
              visit == 0 ? 2 : 0);
  }
}

TEST(ScreeningCases, FlagsFiveSpikesInARowFromASensorAlreadyCaught) {
  Rng rng(3);
  const Survey survey = measure(smooth().draw(rng), boat_stops(*smooth().water, 60, rng), rng);
  std::vector<Sample> samples;
  std::vector<ReadingFlag> expected;
  for (std::size_t i = 0; i < survey.values.size(); ++i) {
    const std::size_t stop = i / kBoats;
    const bool spike = i % kBoats == 0 && (stop == 2 || stop == 7 || (stop >= 12 && stop < 17));
    samples.push_back({survey.positions[i],
                       60.0 * i,
                       {survey.values[i] + (spike ? 20 : 0)},
                       fmt::format("{}", i % kBoats)});
    expected.push_back(spike ? ReadingFlag::kSpike : ReadingFlag::kGood);
  }
  const Screening result = screen_readings(samples, 0);
  EXPECT_EQ(result.flags, expected);
  EXPECT_TRUE(result.lone_surprises.empty());
}

TEST(ScreeningCases, LeavesNoErrorBehindWhereSmallSpikesPassForAnOffset) {
  const Fault frequent = [](double value, double /*previous*/, double /*since_s*/, Rng& rng) {
    return rng.chance(0.6) ? value + 2.5 : value;
  };
  EXPECT_LT(run({smooth(), 90, frequent}).misleading, 0.015);  // Of 0.14 before screening.
}

/// The stops of four boats on a smooth field, a minute apart. The true values are the second
/// column.
std::vector<Sample> fleet_survey(Rng& rng) {
  constexpr std::size_t kStops = 26;
  const Truth truth = smooth().draw(rng);
  std::vector<Sample> samples;
  for (int boat = 0; boat < 4; ++boat) {
    const std::vector<Point> stops = dense_track(*smooth().water, kStops, 130, rng);
    for (std::size_t i = 0; i < kStops; ++i) {
      const double value = truth(stops[i]);
      samples.push_back({stops[i],
                         60.0 * i + boat,
                         {value + 0.01 * rng.normal(), value},
                         fmt::format("{}", boat)});
    }
  }
  return samples;
}

/// How many of 30 surveys are left with a reading that is a deviation out, or lose several sound
/// ones. `error_of` is given a boat and its stop.
int spoilt_surveys(const std::function<double(int boat, int stop, Rng& rng)>& error_of) {
  int spoilt = 0;
  for (int seed = 0; seed < 30; ++seed) {
    Rng rng(seed);
    std::vector<Sample> samples = fleet_survey(rng);
    for (Sample& sample : samples)
      sample.values[0] += error_of(std::stoi(sample.source), std::lround(sample.time_s / 60), rng);
    const Screening result = screen_readings(samples, 0);
    int misleading = 0;
    int lost = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double truth = samples[i].values[1];
      misleading += std::abs(result.values[i] - truth) > 1 ? 1 : 0;
      lost += std::isnan(result.values[i]) && std::abs(samples[i].values[0] - truth) < 0.1 ? 1 : 0;
    }
    spoilt += misleading > 0 || lost > 2 ? 1 : 0;
  }
  return spoilt;
}

TEST(ScreeningCases, FlagsLongRunsOfSmallSpikes) {
  const auto two_runs = [](int boat, int stop, Rng& /*rng*/) {
    return boat == 0 && ((stop >= 6 && stop < 12) || (stop >= 20 && stop < 24)) ? 3.0 : 0.0;
  };
  EXPECT_LE(spoilt_surveys(two_runs), 2);
}

TEST(ScreeningCases, TellsSpikesFromSoundReadingsWhenTheyAreAsMany) {
  const auto every_other = [](int boat, int /*stop*/, Rng& rng) {
    return boat == 0 && rng.chance(0.5) ? 2.5 : 0.0;
  };
  EXPECT_LE(spoilt_surveys(every_other), 1);
}

TEST(ScreeningCases, FlagsSpikesOfTwoHeightsFromOneSensor) {
  const auto two_heights = [](int boat, int stop, Rng& /*rng*/) {
    if (boat != 0) return 0.0;
    return stop == 4 ? 45 : stop == 6 || stop == 12 || stop == 13 || stop == 21 ? 9.5 : 0.0;
  };
  EXPECT_LE(spoilt_surveys(two_heights), 1);
}

TEST(ScreeningCases, CorrectsADriftThatEverySensorHasForAWhile) {
  const auto shared = [](int /*boat*/, int stop, Rng& /*rng*/) {
    return stop > 9 && stop < 21 ? 0.7 * (stop - 9) : 0.0;
  };
  EXPECT_LE(spoilt_surveys(shared), 3);
}

TEST(ScreeningCases, CorrectsAPassingOffsetThatAnotherBoatRefutesAtItsFirstReading) {
  for (int seed = 0; seed < 10; ++seed) {
    Rng rng(seed);
    std::vector<Sample> samples = fleet_survey(rng);
    Sample check = samples[10];
    check.source = "3";
    check.time_s = 2000;
    samples.push_back(check);
    for (std::size_t i = 10; i < 15; ++i) samples[i].values[0] += 3;
    const Screening result = screen_readings(samples, 0);
    EXPECT_FALSE(std::abs(result.values[12] - samples[12].values[1]) > 1) << seed;
  }
}

TEST(ScreeningCases, BelievesASensorThatChecksItselfOnlyIfEveryRepeatAgrees) {
  for (const double last_repeat : {50.0, 0.0}) {
    Rng rng(1);
    std::vector<Sample> samples = fleet_survey(rng);
    samples.insert(samples.begin() + 13, 3, samples[10]);
    for (const int i : {13, 14, 15}) samples[i].time_s = samples[12].time_s + i;
    for (const int i : {10, 13, 14}) samples[i].values[0] += 50 + 0.01 * rng.normal();
    samples[15].values[0] += last_repeat;
    const std::vector<ReadingFlag> flags = screen_readings(samples, 0).flags;
    EXPECT_EQ(std::ranges::count(flags, ReadingFlag::kSpike), last_repeat == 0 ? 3 : 0);
  }
}

TEST(ScreeningCases, KeepsARaisedPatchThatOneBoatCrossesInLanes) {
  for (int seed = 0; seed < 20; ++seed) {
    Rng rng(seed);
    const Point centre{rng.uniform(500, 1000), rng.uniform(500, 1000)};
    std::vector<Sample> samples;
    for (int i = 0; i < 256; ++i) {
      const int lane = i / 16;
      const Point at{100.0 * lane, 100.0 * (lane % 2 == 0 ? i % 16 : 15 - i % 16)};
      const double value = std::sin(at.x / 500) + std::cos(at.y / 400) + 0.01 * rng.normal();
      samples.push_back({at, 60.0 * i, {value + (distance_m(at, centre) < 250 ? 4 : 0)}, "a"});
    }
    const Screening result = screen_readings(samples, 0, {.flags_lone_surprises = false});
    EXPECT_EQ(std::ranges::count(result.flags, ReadingFlag::kSpike), 0) << seed;
  }
}

TEST(ScreeningCases, KeepsTheFirstReadingsOfABoatThatThenFollowsAContour) {
  Rng rng(1);
  std::vector<Sample> samples;
  for (int boat = 0; boat < 3; ++boat) {
    const auto read = [&](Point at) {
      const double value = std::sin(at.x / 400) * (1 + at.y / 1500) + 0.02 * rng.normal();
      samples.push_back({at, 10.0 * samples.size(), {value}, fmt::format("{}", boat)});
    };
    if (boat == 0) read({-600, 500});
    for (int i = 6; boat > 0 && i > 0; --i) read({170.0 * i, (boat == 1 ? 70.0 : -70.0) * i});
    for (int i = 0; i < 120; ++i) read({8.0 * (boat - 1), 5.0 * i});
  }
  EXPECT_EQ(screen_readings(samples, 0).flags, std::vector(samples.size(), ReadingFlag::kGood));
}

/// 1,200 readings 5 s apart on a track that crosses itself, with the true values in the second
/// column.
std::vector<Sample> logged(Rng& rng) {
  const Truth truth = smooth().draw(rng);
  std::vector<Sample> samples;
  for (const Point place : dense_track(*smooth().water, 1200, 15, rng))
    samples.push_back(
        {place, 5.0 * samples.size(), {truth(place) + 0.003 * rng.normal(), truth(place)}, "a"});
  return samples;
}

TEST(ScreeningCases, FindsTheLagOfASlowSensor) {
  Rng rng(4);
  std::vector<Sample> samples = logged(rng);
  double shown = samples[0].values[1];
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const double water = (samples[i - 1].values[1] + samples[i].values[1]) / 2;
    shown += (water - shown) * -std::expm1(-5.0 / 40);
    samples[i].values[0] += shown - samples[i].values[1];
  }
  const Screening result = screen_readings(samples, 0);
  ASSERT_EQ(result.calibration.errors.size(), 1);
  EXPECT_NEAR(result.calibration.errors[0].lag_s, 40, 6);
  for (std::size_t i = 20; i + 20 < samples.size(); ++i)
    ASSERT_NEAR(result.values[i], samples[i].values[1], 0.1) << i;
}

TEST(ScreeningCases, KeepsTheBriefHoldsOfADenseLog) {
  Rng rng(7);
  std::vector<Sample> samples = logged(rng);
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (i % 200 > 100 && i % 200 < 105) samples[i].values[0] = samples[i - 1].values[0];
  }
  EXPECT_EQ(screen_readings(samples, 0).flags, std::vector(samples.size(), ReadingFlag::kGood));
}

TEST(ScreeningCases, FindsALoneSensorsDriftOverAnEvenFieldAndOwnsThatItMayBeTheWater) {
  Rng rng(8);
  std::vector<Sample> samples = logged(rng);
  for (Sample& sample : samples) sample.values[0] = 8 + sample.time_s / 3600 + 0.001 * rng.normal();
  const SensorCalibration found = screen_readings(samples, 0).calibration;
  ASSERT_EQ(found.errors.size(), 1);
  EXPECT_NEAR(3600 * found.errors[0].rate_per_s, 1, 0.01);
  EXPECT_GT(found.systematic_sd(), 0.8);
}

TEST(ScreeningCases, SplitsTheDifferenceBetweenTwoSensorsAndSaysSo) {
  Rng rng(5);
  std::vector<Sample> samples = logged(rng);
  for (Sample& sample : std::span(samples).last(600)) {
    sample.source = "b";
    sample.values[0] += 0.8;
  }
  const Screening result = screen_readings(samples, 0);
  EXPECT_NEAR(result.calibration.systematic_sd(), 0.4, 0.02);
  for (std::size_t i = 0; i < samples.size(); ++i)
    ASSERT_NEAR(result.values[i], samples[i].values[1] + 0.4, 0.04);
}

TEST(ScreeningCases, DoesNotCompareSensorsAcrossLand) {
  const Water ponds = *WaterMap::build({.water = {{{{0, 0}, {490, 0}, {490, 900}, {0, 900}}},
                                                  {{{510, 0}, {999, 0}, {999, 900}, {510, 900}}}}});
  Rng rng(6);
  std::vector<Sample> samples;
  for (const Point at : scattered(*ponds, 80, rng))
    samples.push_back({at,
                       100.0 * samples.size(),
                       {std::sin(at.y / 400) + (at.x < 500 ? 0 : 2)},
                       at.x < 500 ? "west" : "east"});
  EXPECT_FALSE(screen_readings(samples, 0).calibration.errors.empty());
  EXPECT_TRUE(screen_readings(samples, 0, {.water = ponds.get()}).calibration.errors.empty());
}

TEST(ScreeningCases, KeepsAChangeThatEveryBoatSees) {
  Rng rng(2);
  std::vector<Sample> samples;
  for (const Point place : boat_stops(*smooth().water, 90, rng)) {
    const std::size_t i = samples.size();
    samples.push_back(
        {place, 40.0 * i, {0.1 * i + 0.01 * rng.normal()}, fmt::format("{}", i % kBoats)});
  }
  EXPECT_EQ(screen_readings(samples, 0).flags, std::vector(samples.size(), ReadingFlag::kGood));
}

TEST(ScreeningCases, FlagsAnAbsurdValueEvenAlone) {
  const std::vector<Sample> samples{{{0, 0}, 0, {3.4e38}}};
  EXPECT_EQ(screen_readings(samples, 0).flags, std::vector{ReadingFlag::kSpike});
  EXPECT_TRUE(screen_readings({}, 0).flags.empty());
}

}  // namespace
}  // namespace flotilla::scenes

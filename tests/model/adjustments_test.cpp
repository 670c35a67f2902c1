#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "benchmarks/models/scenes.hpp"
#include "core/model/predict_map.hpp"
#include "tests/model/lake.hpp"

namespace flotilla::scenes {
namespace {

using testing::Each;

std::shared_ptr<const Model> fit(const Survey& survey, const ParameterTraits& traits = {}) {
  static const auto kind = fitter({"default"}, lake());
  return kind->fit({{survey.positions}, survey.values, traits}, nullptr);
}

std::pair<float, float> range_of_map(const Model& model) {
  std::vector<float> cells = predict_map(model, *lake())[0].values;
  std::erase_if(cells, [](float value) { return std::isnan(value); });
  return {std::ranges::min(cells), std::ranges::max(cells)};
}

TEST(HotSpots, SurviveInASurveyOfAnySizeAndLeaveTheRestOfTheMapAlone) {
  for (const std::size_t count : {60, 130, 500, 3000}) {
    Rng rng(count);
    const Truth truth = shekel(lake()).draw(rng);
    Survey survey = measure(truth, scattered(*lake(), count, rng), rng);
    const Point release = survey.positions[7];
    for (std::size_t i = 0; i < count; ++i) {
      if (distance_m(survey.positions[i], release) < 50) survey.values[i] = NAN;
    }
    survey.values[7] = 150;
    survey.positions[count / 2] = release + Point{10, 5};
    survey.values[count / 2] = 110;
    const auto model = fit(survey);
    EXPECT_EQ(model->summary().readings, std::ranges::count_if(survey.values, [](double value) {
                return !std::isnan(value);
              }));
    EXPECT_NEAR(model->predict_mean({{&release, 1}})[0], 150, 1) << count;
    EXPECT_GT(range_of_map(*model).second, 100) << count;
    EXPECT_GT(range_of_map(*model).first, -4) << count;
    std::vector<Point> elsewhere = lake()->spread_points(200);
    std::erase_if(elsewhere, [&](Point at) { return distance_m(at, release) < 400; });
    EXPECT_LT(score(*model, truth, elsewhere).error, 0.02) << count;
  }
}

TEST(Bounds, HoldWhereTheyAreStatedAndReadingsOfOneSignKeepIt) {
  Rng rng(1);
  Survey survey{scattered(*lake(), 50, rng), {}};
  for (const Point at : survey.positions)
    survey.values.push_back(std::clamp(8 * std::sin(at.x / 300) * std::cos(at.y / 400), 0.0, 3.0));
  EXPECT_EQ(range_of_map(*fit(survey)).first, 0);
  EXPECT_LT(range_of_map(*fit(survey, {.lowest = -1})).first, 0);
  EXPECT_EQ(range_of_map(*fit(survey, {.highest = 3})).second, 3);
  for (double& value : survey.values) value = -value;
  EXPECT_EQ(range_of_map(*fit(survey)).second, 0);
}

TEST(Bounds, AMapThatPassesTheReadingsIsUnsureOfIt) {
  Rng rng(2);
  Survey survey{scattered(*lake(), 400, rng), {}};
  const Point centre = survey.positions[0];
  std::erase_if(survey.positions, [&](Point at) { return distance_m(at, centre) > 400; });
  for (const Point at : survey.positions) survey.values.push_back(at.x - centre.x);
  const auto [least, greatest] = std::ranges::minmax(survey.values);
  const Prediction far = fit(survey)->predict({lake()->spread_points(200)});
  for (std::size_t i = 0; i < far.mean.size(); ++i) {
    const double beyond = std::max(least - far.mean[i], far.mean[i] - greatest);
    EXPECT_LT(beyond, 0.75 * (greatest - least));
    EXPECT_LT(beyond - 2 * far.sd[i], 0.151 * (greatest - least));
  }
}

TEST(ShoreValue, HoldsAtTheWaterlineAndKeepsTheReadings) {
  Rng rng(3);
  Survey survey{scattered(*lake(), 120, rng), {}};
  std::erase_if(survey.positions, [](Point at) { return lake()->clearance_m(at) < 80; });
  for (const Point at : survey.positions) survey.values.push_back(7 + std::sin(at.x / 400));
  const auto model = fit(survey, {.shore_value = 1});
  EXPECT_THAT(model->predict_mean({lake()->spec().water[0].outer}),
              Each(testing::DoubleNear(1, 1e-6)));
  EXPECT_THAT(model->predict_mean({survey.positions}),
              testing::Pointwise(testing::DoubleNear(0.1), survey.values));
}

TEST(Directions, AreAveragedRoundTheCompass) {
  Rng rng(4);
  const auto truth = [](Point at) { return at.x / 8; };  // Most of a turn, across north.
  Survey survey{scattered(*lake(), 80, rng), {}};
  for (const Point at : survey.positions) survey.values.push_back(std::fmod(truth(at) + 3600, 360));
  const Raster map = predict_map(*fit(survey, {.period = 360}), *lake())[0];
  for (const std::uint32_t cell : lake()->water_cells()) {
    ASSERT_NEAR(std::remainder(map.values[cell] - truth(map.grid.centre(cell)), 360), 0, 10);
    ASSERT_NEAR(map.values[cell], 180, 180);
  }
  EXPECT_EQ(direction_period("WindDir (deg)"), 360);
  EXPECT_NEAR(direction_period("heading_rad"), 6.283, 1e-3);
  EXPECT_EQ(direction_period("Temp (deg C)"), 0);
  EXPECT_EQ(direction_period("direct irradiance"), 0);
}

TEST(HeldOutIntervals, HoldOnATrackWhoseErrorsWanderWithTime) {
  double coverage = 0;
  for (int seed = 0; seed < 4; ++seed) {
    Rng rng(seed);
    Survey log = measure(shekel(lake()).draw(rng), dense_track(*lake(), 1500, 6, rng), rng);
    double wander = 0;
    for (double& value : log.values) value += wander = 0.997 * wander + 0.03 * rng.normal();
    Survey kept = log;
    const auto is_held = [](std::size_t i) { return i / 75 % 5 == 2; };
    for (std::size_t i = 0; i < log.values.size(); ++i) kept.values[i] *= is_held(i) ? NAN : 1;
    const Prediction prediction = fit(kept)->predict({log.positions});
    for (std::size_t i = 0; i < log.values.size(); ++i) {
      if (is_held(i) && std::abs(prediction.mean[i] - log.values[i]) < 1.96 * prediction.sd[i])
        coverage += 1.0 / (4 * 300);
    }
  }
  EXPECT_GT(coverage, 0.9);
}

TEST(Covariates, AGoodImageHelpsAndAUselessOneCostsLittle) {
  const auto kind = fitter({"default"}, lake());
  const std::vector<Point> places = lake()->spread_points(300);
  std::array<double, 3> log_errors{};  // With no image, a good one and a useless one.
  for (int seed = 0; seed < 6; ++seed) {
    Rng rng(seed);
    const Truth broad = shekel(lake()).draw(rng);
    const Truth detail = [](Point at) { return std::sin(at.x / 70) * std::cos(at.y / 90); };
    const Truth truth = [&](Point at) { return broad(at) + detail(at); };
    const Truth useless = patches(lake()).draw(rng);
    const Survey survey = measure(truth, scattered(*lake(), 50, rng), rng);
    for (std::size_t image = 0; image < 3; ++image) {
      const auto pixels = [&](std::span<const Point> points) {
        std::vector<double> values;
        for (const Point at : points)
          values.push_back(image == 1 ? 40 - 3 * detail(at) : useless(at));
        return image == 0 ? std::vector<double>() : values;
      };
      const std::vector<double> mapped =
          kind->fit({survey.positions, {}, pixels(survey.positions)}, survey.values, nullptr)
              ->predict_mean({places, {}, pixels(places)});
      double squares = 0;
      for (std::size_t i = 0; i < places.size(); ++i)
        squares += std::pow(mapped[i] - truth(places[i]), 2);
      log_errors[image] += std::log(squares) / 6;
    }
  }
  EXPECT_LT(std::exp(log_errors[1] - log_errors[0]), 0.1);
  EXPECT_LT(std::exp(log_errors[2] - log_errors[0]), 1.05);
}

TEST(Covariates, AUselessImageMostlyLeavesNoTraceInTheMap) {
  const auto kind = fitter({"default"}, lake());
  const std::vector<Point> twice(2, lake()->spread_points(1)[0]);
  const std::vector<double> dark_and_bright{-2, 2};
  int untouched = 0;
  for (int seed = 0; seed < 12; ++seed) {
    Rng rng(seed);
    const Survey survey = measure(patches(lake()).draw(rng), scattered(*lake(), 50, rng), rng);
    const Survey image = measure(patches(lake()).draw(rng), survey.positions, rng);
    const std::vector<double> mapped =
        kind->fit({survey.positions, {}, image.values}, survey.values, nullptr)
            ->predict_mean({twice, {}, dark_and_bright});
    untouched += std::abs(mapped[0] - mapped[1]) < 1e-9 ? 1 : 0;
  }
  EXPECT_GE(untouched, 8);
}

}  // namespace
}  // namespace flotilla::scenes

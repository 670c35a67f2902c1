#include "core/model/model.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "benchmarks/models/scenes.hpp"
#include "core/model/predict_map.hpp"
#include "tests/model/lake.hpp"
#include "tests/support/files.hpp"

namespace flotilla::scenes {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;

/// Every promise of the interface holds for both models, exact and tiled.
class AnyModel : public testing::TestWithParam<std::tuple<const char*, std::size_t>> {
 protected:
  std::shared_ptr<const Model> fit(const Survey& readings, const Model* previous = nullptr) const {
    return kind->fit({readings.positions}, readings.values, previous);
  }

  std::shared_ptr<const ModelFitter> kind = fitter({std::get<0>(GetParam())}, lake());
  Rng rng{7};
  Truth truth = shekel(lake()).draw(rng);
  Survey survey = measure(truth, scattered(*lake(), std::get<1>(GetParam()), rng), rng);
  std::vector<Point> places = lake()->spread_points(60);
};

INSTANTIATE_TEST_SUITE_P(Models, AnyModel,
                         testing::Combine(testing::Values("thesis", "default"),
                                          testing::Values(40, 900)),
                         [](const auto& run) {
                           return std::get<0>(run.param) + std::to_string(std::get<1>(run.param));
                         });

TEST_P(AnyModel, LearnsTheFieldAlikeInAnyUnits) {
  const auto model = fit(survey);
  EXPECT_LT(score(*model, truth, places).error, 0.03);
  const Prediction plain = model->predict({places});
  EXPECT_EQ(fit(survey)->predict_mean({places}), plain.mean);
  for (const double unit : {1e-12, 1e200}) {
    Survey scaled = survey;
    for (double& value : scaled.values) value = (value + 1000) * unit;
    const Prediction other = fit(scaled)->predict({places});
    for (std::size_t i = 0; i < places.size(); ++i) {
      EXPECT_NEAR(other.mean[i] / unit - 1000, plain.mean[i], 1e-4);
      EXPECT_NEAR(other.sd[i] / unit, plain.sd[i], 1e-4);
    }
  }
}

TEST_P(AnyModel, LeavesOutMissingReadings) {
  const std::vector<double> expected = fit(survey)->predict_mean({places});
  const std::size_t count = survey.values.size();
  survey.positions.insert(survey.positions.begin(), {places[0], places[1], {NAN, 0}});
  survey.values.insert(survey.values.begin(), {NAN, INFINITY, 3});
  EXPECT_EQ(fit(survey)->summary().readings, count);
  EXPECT_EQ(fit(survey)->predict_mean({places}), expected);
}

TEST_P(AnyModel, CopesWithConstantValuesAndRepeatedPositions) {
  Survey constant = survey;
  std::ranges::fill(constant.values, 7.3);
  EXPECT_THAT(fit(constant)->predict_mean({places}), Each(7.3));

  std::ranges::fill(survey.positions, places[0]);
  const auto model = fit(survey);
  const Prediction prediction = model->predict({places});
  EXPECT_NEAR(prediction.mean[0], model->summary().offset, 1e-4);
  EXPECT_GT(prediction.sd.back(), prediction.sd[0]);
}

TEST_P(AnyModel, GrowsFromNoReadingsAsWellAsItFitsAllAtOnce) {
  std::shared_ptr<const Model> model;
  for (std::size_t count = 0; count <= survey.values.size(); count += count < 40 ? 1 : 43) {
    model = kind->fit({std::span(survey.positions).first(count)},
                      std::span(survey.values).first(count), model.get());
    ASSERT_EQ(model->summary().readings, count);
    const Prediction prediction = model->predict({places});
    ASSERT_THAT(prediction.mean, Each(DoubleNear(0, 10)));
    ASSERT_THAT(prediction.sd, Each(testing::Gt(0)));
    if (count == 1) {
      EXPECT_THAT(prediction.mean, Each(survey.values[0]));
    }
  }
  EXPECT_LT(score(*model, truth, places).error, 1.5 * score(*fit(survey), truth, places).error);
}

TEST_P(AnyModel, ForgetsAReadingThatIsWithdrawn) {
  survey.values[3] = 50;
  const auto misled = fit(survey);
  survey.values[3] = NAN;
  EXPECT_EQ(fit(survey, misled.get())->predict_mean({places}), fit(survey)->predict_mean({places}));
}

TEST_P(AnyModel, ForecastsWhatConditioningGives) {
  const auto model = fit(survey);
  const std::vector<Point> planned = scattered(*lake(), 7, rng);
  const auto after = model->conditioned_on({planned});
  EXPECT_THAT(after->predict_mean({places}),
              Pointwise(DoubleNear(1e-9), model->predict_mean({places})));
  EXPECT_THAT(after->predict({planned}).sd, Pointwise(testing::Lt(), model->predict({planned}).sd));

  const std::vector<double> covariance = after->covariance({places}, {places});
  const std::vector<double> sd = after->predict({places}).sd;
  double mean_variance = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double variance = covariance[i * places.size() + i];
    if (survey.values.size() < 100) {
      EXPECT_NEAR(std::sqrt(variance) / sd[i], 1, 1e-6);
    }
    mean_variance += variance / places.size();
  }
  EXPECT_NEAR(model->forecast({places}, {})->mean_variance({planned}, {}) / mean_variance, 1, 1e-6);
}

TEST_P(AnyModel, TakesEmptyBatches) {
  const auto model = fit(survey);
  EXPECT_TRUE(model->predict({}).mean.empty());
  EXPECT_TRUE(model->covariance({}, {places}).empty());
  const auto forecast = model->conditioned_on({})->forecast({places}, {});
  EXPECT_GT(forecast->mean_variance({}, {}), forecast->mean_variance({places}, {}));
}

TEST_P(AnyModel, ForecastGradientMatchesFiniteDifferences) {
  const auto forecast = fit(survey)->forecast({places}, {});
  const std::vector<Point> planned = scattered(*lake(), 9, rng);
  std::vector<Point> gradient(planned.size());
  const double variance = forecast->mean_variance({planned}, gradient);
  for (std::size_t i = 0; i < planned.size(); ++i) {
    const Point step = unit_vector(rng.uniform(0, 6)) * 0.05;
    const auto moved = [&](double sign) {
      std::vector<Point> other = planned;
      other[i] = other[i] + step * sign;
      return forecast->mean_variance({other}, {});
    };
    EXPECT_NEAR(dot(gradient[i], step), (moved(1) - moved(-1)) / 2,
                1e-3 * length_m(gradient[i]) * length_m(step) + 1e-9 * variance);
  }
}

TEST_P(AnyModel, MapsAllTheWaterAndNoLand) {
  const auto model = fit(survey);
  const auto [mean, sd] = predict_map(*model, *lake());
  const std::span<const std::uint32_t> cells = lake()->water_cells();
  EXPECT_EQ(std::ranges::count_if(sd.values, [](float value) { return !std::isnan(value); }),
            std::ssize(cells));
  std::vector<Point> centres;
  for (std::size_t i = 0; i < cells.size(); i += 7) centres.push_back(mean.grid.centre(cells[i]));
  const Prediction exact = model->predict({centres});
  const double tolerance = 2 * model->summary().negligible;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    ASSERT_NEAR(mean.values[cells[7 * i]], exact.mean[i], tolerance);
    ASSERT_NEAR(sd.values[cells[7 * i]], exact.sd[i], tolerance);
  }
}

TEST(ModelChoice, NamesWhatIsWrong) {
  EXPECT_THAT(make_model_fitter({"thesys"}, lake()).error().message, HasSubstr("'thesis'"));
  EXPECT_THAT(make_model_fitter({"thesis", {{"kernel", "matern33"}}}, lake()).error().message,
              HasSubstr("matern32"));
  EXPECT_FALSE(make_model_fitter({"default", {{"kernel", "matern32"}}}, lake()));
}

TEST(TiledModel, AgreesWithTheExactOneOnDenseTracks) {
  Rng rng(2);
  const Truth truth = patches(lake()).draw(rng);
  const Survey survey = measure(truth, dense_track(*lake(), 1500, 12, rng), rng);
  const std::vector<Point> places = lake()->spread_points(200);
  const auto predict = [&](const char* limit) {
    const Choice choice{"thesis", {{"length_scale_m", "300"}, {"exact_limit", limit}}};
    return fitter(choice, lake())
        ->fit({survey.positions}, survey.values, nullptr)
        ->predict({places});
  };
  const Prediction exact = predict("1500");
  const Prediction tiled = predict("640");
  for (std::size_t i = 0; i < places.size(); ++i) {
    EXPECT_NEAR(tiled.mean[i], exact.mean[i], 0.5 * exact.sd[i]);
    EXPECT_NEAR(tiled.sd[i], exact.sd[i], 0.3 * exact.sd[i]);
  }
}

TEST(TiledModel, IsNotShiftedByWhatItsOverviewMisses) {
  // Skewed, so that it is warped, and with more detail than the overview can hold.
  const Truth truth = [](Point at) {
    return std::exp(std::sin(at.x / 500) + 0.7 * std::sin(at.x / 50) * std::sin(at.y / 50));
  };
  const std::vector<Point> places = lake()->spread_points(3000);
  Rng rng(3);
  const Survey survey = measure(truth, places, rng);
  const auto model = fitter({"default"}, lake())->fit({places}, survey.values, nullptr);
  const std::vector<double> means = model->predict_mean({places});
  double bias = 0;
  for (std::size_t i = 0; i < places.size(); ++i)
    bias += (means[i] - survey.values[i]) / static_cast<double>(places.size());
  EXPECT_NEAR(bias, 0, 0.01);
}

void expect_honest_and_better_than_thesis(const Scene& scene, double gain) {
  const auto ours = fitter({"default"}, scene.water);
  const auto thesis = fitter({"thesis"}, scene.water);
  const Score score = mean_score(scene, *ours, 40, 24);
  EXPECT_NEAR(score.coverage, 0.94, 0.04) << scene.name;
  EXPECT_LT(gain * score.error, mean_score(scene, *thesis, 40, 24).error) << scene.name;
}

TEST(DefaultModel, IsHonestAndAccurateOnMadeUpFields) {
  expect_honest_and_better_than_thesis(shekel(lake()), 1.1);
}

TEST(DefaultModel, AveragesTheNoiseOfThousandsOfReadingsAndStaysHonest) {
  for (const Scene& scene : {shekel(lake()), patches(lake())}) {
    Rng rng(2);
    const Truth truth = scene.draw(rng);
    const Survey survey = measure(truth, scattered(*lake(), 3000, rng), rng);
    const auto model = fitter({"default"}, lake())->fit({survey.positions}, survey.values, nullptr);
    const Score result = score(*model, truth, lake()->spread_points(150));
    EXPECT_LT(result.error, 1e-5) << scene.name;  // A tenth of one reading's.
    EXPECT_GT(result.coverage, 0.9) << scene.name;
  }
}

TEST(DefaultModel, DoesNotTakeTheGapsBetweenSparseStopsForNoise) {
  const Truth ripples = [](Point at) { return std::sin(at.x / 110) * std::cos(at.y / 130); };
  Rng rng(3);
  const Survey survey = measure(ripples, lake()->spread_points(150), rng);
  const auto model = fitter({"default"}, lake())->fit({survey.positions}, survey.values, nullptr);
  const double between_stops = score(*model, ripples, scattered(*lake(), 300, rng)).error;
  EXPECT_LT(score(*model, ripples, survey.positions).error, between_stops / 50);
}

TEST(DefaultModel, IsHonestAndAccurateOnRealFields) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path fields = test::data_dir() / "fields";
  expect_honest_and_better_than_thesis(measured(fields / "geneva_depth.tif", 1), 2);
  expect_honest_and_better_than_thesis(measured(fields / "harsha_ndci.tif", 1), 1.1);
  expect_honest_and_better_than_thesis(measured(fields / "belgian_coast_chl_tsm_kd.tif", 3), 1.1);
}

TEST(DefaultModel, DoesNotSmearAcrossAPeninsula) {
  // Two arms of a lake, parted by a spit 20 m wide. The field runs down one and up the other.
  const Water arms = *WaterMap::build({.water = {{{{-500, 0},
                                                   {500, 0},
                                                   {500, 2000},
                                                   {10, 2000},
                                                   {10, 400},
                                                   {-10, 400},
                                                   {-10, 2000},
                                                   {-500, 2000}}}}});
  const Truth truth = [](Point at) {
    return std::atan2(at.x, 400.0) * std::max(0.0, 1 - at.y / 400) +
           std::copysign(at.y / 1000, at.x) * std::min(1.0, at.y / 400);
  };
  Rng rng(4);
  Survey survey = measure(truth, scattered(*arms, 30, rng), rng);
  const std::vector<Point> banks{{-20, 1600}, {20, 1600}};
  const auto miss = [&](const char* name) {
    const auto model = fitter({name}, arms)->fit({survey.positions}, survey.values, nullptr);
    return std::sqrt(score(*model, truth, banks).error);
  };
  EXPECT_LT(miss("default"), 0.2);
  EXPECT_GT(miss("thesis"), 0.8);

  // Even before any reading, one bank says far less of the other than of its own side.
  const auto prior = fitter({"default"}, arms)->fit({}, {}, nullptr);
  const std::vector<Point> others{{-20, 1560}, {20, 1600}};
  const std::vector<double> sd =
      prior->conditioned_on({std::span(banks).first(1)})->predict({others}).sd;
  EXPECT_GT(sd[1], 5 * sd[0]);
}

TEST(DefaultModel, MapsBetterFromCloseReadingsThanFromEverySixthOfThem) {
  const Water oval = [] {
    Path shore;
    for (int corner = 0; corner < 200; ++corner) {
      const Point rim = unit_vector(corner * std::numbers::pi / 100) * (1 + 0.02 * (corner % 3));
      shore.push_back({3000 * rim.x, 800 * rim.y});
    }
    return *WaterMap::build({.water = {{shore}}});
  }();
  const Truth depth = [](Point at) {
    return (1.05 - std::pow(at.x / 3000, 2) - std::pow(at.y / 800, 2)) * (2 + std::sin(at.x / 700));
  };
  const auto kind = fitter({"default"}, oval);
  double gain = 0;
  for (int seed = 0; seed < 6; ++seed) {
    Rng rng(seed);
    const Survey all = measure(depth, dense_track(*oval, 240, 50, rng), rng);
    Survey few = all;
    for (std::size_t i = 0; i < few.values.size(); ++i) few.values[i] *= i % 6 == 0 ? 1 : NAN;
    const auto error = [&](const Survey& survey) {
      const auto model = kind->fit({survey.positions}, survey.values, nullptr);
      return score(*model, depth, oval->spread_points(300)).error;
    };
    gain += std::log(error(few) / error(all));
  }
  EXPECT_GT(gain, 0);
}

TEST(DefaultModel, IsSurerOfASkewedFieldWhereItIsLowAndTheSameUpsideDown) {
  Rng rng(3);
  const Truth bloom = [](Point at) {
    return std::exp(1.5 * std::sin(at.x / 300) + std::cos(at.y / 250));
  };
  Survey survey = measure(bloom, scattered(*lake(), 60, rng), rng);
  const std::vector<Point> places = lake()->spread_points(300);
  const auto kind = fitter({"default"}, lake());
  const Prediction upright =
      kind->fit({survey.positions}, survey.values, nullptr)->predict({places});
  for (double& value : survey.values) value = -value;
  const auto flipped =
      kind->fit({survey.positions}, survey.values, nullptr)->predict_mean({places});
  std::array<std::vector<double>, 2> sds;  // Where the field is low, and where it is high.
  for (std::size_t i = 0; i < places.size(); ++i) {
    EXPECT_NEAR(-flipped[i], upright.mean[i], 0.2 * upright.sd[i]);
    if (bloom(places[i]) < 0.5 || bloom(places[i]) > 3)
      sds[bloom(places[i]) > 3].push_back(upright.sd[i]);
  }
  for (std::vector<double>& some : sds) std::ranges::sort(some);
  EXPECT_LT(2 * sds[0][sds[0].size() / 2], sds[1][sds[1].size() / 2]);
}

void expect_time_to_help(std::size_t readings) {
  const auto plume = [](Point at, double time_s) {
    return std::exp(-std::pow(distance_m(at, {-600 + 0.1 * time_s, -200}) / 400, 2));
  };
  Rng rng(5);
  const std::vector<Point> positions = scattered(*lake(), readings, rng);
  std::vector<double> times_s;
  std::vector<double> values;
  for (const Point at : positions) {
    times_s.push_back(12000.0 * times_s.size() / readings);
    values.push_back(plume(at, times_s.back()));
  }
  const auto error = [&](const char* time) {
    const auto model =
        fitter({"default", {{"time", time}}}, lake())->fit({positions, times_s}, values, nullptr);
    return score(
               *model, [&](Point at) { return plume(at, times_s.back()); },
               lake()->spread_points(200))
        .error;
  };
  EXPECT_LT(10 * error("true"), error("false"));
}

TEST(DefaultModel, FollowsAFieldThatMovesWhenToldOfTime) {
  expect_time_to_help(200);
  expect_time_to_help(3000);
}

TEST(DefaultModel, LearnsFromCovariatesWithOrWithoutPosition) {
  Rng rng(6);
  const std::vector<Point> positions = scattered(*lake(), 80, rng);
  std::vector<double> covariates;  // One that matters, one that does not and one that is constant.
  std::vector<double> values;
  while (values.size() < positions.size()) {
    const double depth = rng.uniform(0, 5000);
    covariates.insert(covariates.end(), {depth, rng.normal(), 4});
    values.push_back(std::sin(depth / 1000) + 0.02 * rng.normal());
  }
  covariates[0] = NAN;
  for (const char* position : {"true", "false"}) {
    const auto model = fitter({"default", {{"position", position}}}, lake())
                           ->fit({positions, {}, covariates}, values, nullptr);
    EXPECT_EQ(model->summary().readings, 79);
    const std::vector<double> asked{1500, 0, 4, 4500, 1, 4, NAN, 0, 4};
    EXPECT_THAT(model->predict_mean({std::span(positions).first(3), {}, asked}),
                testing::ElementsAre(DoubleNear(std::sin(1.5), 0.05),
                                     DoubleNear(std::sin(4.5), 0.05), testing::IsNan()));
  }
}

}  // namespace
}  // namespace flotilla::scenes

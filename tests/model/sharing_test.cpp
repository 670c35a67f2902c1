#include <gtest/gtest.h>

#include <cmath>

#include "benchmarks/models/scenes.hpp"
#include "core/model/survey_fitter.hpp"

namespace flotilla::scenes {
namespace {

constexpr std::size_t kParameters = 3;

const Water& default_lake() {
  static const Water water = open_water();
  return water;
}

/// Waves from the size of the lake down to a tenth of it, with a deviation of about 1.
Truth rough_field(Rng& rng) {
  constexpr int kWaves = 40;
  struct Wave {
    Point per_m;
    double phase = 0;
  };
  std::vector<Wave> waves(kWaves);
  for (Wave& wave : waves) {
    const double per_m = std::pow(10, std::pow(rng.uniform(), 3)) / 450;
    wave = {{per_m * rng.normal() * 0.7, per_m * rng.normal() * 0.7}, rng.uniform(0, 6.28)};
  }
  return [waves](Point at) {
    double sum = 0;
    for (const Wave& wave : waves) sum += std::cos(dot(wave.per_m, at) + wave.phase);
    return sum * std::sqrt(2.0 / kWaves);
  };
}

/// Each parameter is read on a track of its own, and in units of its own but for the first.
std::vector<Sample> one_sensor_a_boat(std::span<const Truth> truths, std::size_t stops, Rng& rng) {
  constexpr double kGains[] = {1, -30, 0.02};
  std::vector<Sample> samples;
  for (std::size_t boat = 0; boat < truths.size(); ++boat) {
    for (const Point place : dense_track(*default_lake(), stops, 140, rng)) {
      samples.push_back({place, 0, std::vector<double>(truths.size(), NAN)});
      samples.back().values[boat] = kGains[boat] * (truths[boat](place) + 0.01 * rng.normal());
    }
  }
  return samples;
}

std::shared_ptr<const Model> first_map(std::span<const Sample> samples, const char* sharing) {
  const std::size_t count = samples[0].values.size();
  const SurveyFitter survey{fitter({"default", {{"sharing", sharing}}}, default_lake()),
                            std::vector<ParameterTraits>(count)};
  return survey.fit(SampleColumns(count, samples), 0);
}

/// The error with sharing over that without, as a geometric mean.
double error_ratio(double correlation) {
  constexpr int kSeeds = 30;
  const Path places = default_lake()->spread_points(300);
  double log_ratios = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Rng rng(seed);
    const Truth common = rough_field(rng);
    std::vector<Truth> truths;
    while (truths.size() < kParameters) {
      truths.emplace_back([=, own = rough_field(rng)](Point at) {
        return std::sqrt(correlation) * common(at) + std::sqrt(1 - correlation) * own(at);
      });
    }
    const std::vector<Sample> samples = one_sensor_a_boat(truths, 25, rng);
    log_ratios += std::log(score(*first_map(samples, "true"), truths[0], places).error /
                           score(*first_map(samples, "false"), truths[0], places).error);
  }
  return std::exp(log_ratios / kSeeds);
}

TEST(Sharing, ShortTracksOfRelatedParametersGain) { EXPECT_LT(error_ratio(0.95), 0.7); }

TEST(Sharing, UnrelatedParametersCostLittle) { EXPECT_LT(error_ratio(0), 1.05); }

TEST(Sharing, WhatOnlyALenderHoldsMakesNoPeak) {
  const Truth field = [](Point at) { return std::sin(at.x / 500) + std::cos(at.y / 400); };
  const Point release{-600, -300};
  Rng rng(1);
  std::vector<Sample> samples;
  for (const Point place : scattered(*default_lake(), 60, rng))
    samples.push_back({place, 0, {field(place), NAN}});
  // Its second reading is not among those that a relation is sought in.
  Path places = scattered(*default_lake(), 128, rng);
  places[1] = release;
  for (const Point place : places)
    samples.push_back({place, 0, {NAN, field(place) + (place == release ? 50 : 0)}});
  const auto model = first_map(samples, "true");
  EXPECT_EQ(model->summary().readings, 60);
  EXPECT_EQ(model->summary().borrowed, 128);
  EXPECT_NEAR(model->predict_mean({{&release, 1}})[0], field(release), 0.1);
}

}  // namespace
}  // namespace flotilla::scenes

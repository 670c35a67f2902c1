#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/model/screening.hpp"
#include "core/rng.hpp"

namespace flotilla {
namespace {

/// One boat's lanes over a smooth field, with a narrow peak of each height at one of its stops.
/// Three stops after each of the first `checked`, it goes back and reads three times.
std::vector<Sample> survey_of_peaks(const std::vector<double>& heights, std::size_t checked) {
  Rng rng(1);
  std::vector<Sample> samples;
  const auto read = [&](int stop, double height) {
    const int lane = stop / 8;
    const Point at{100.0 * lane, 100.0 * (lane % 2 == 0 ? stop % 8 : 7 - stop % 8)};
    const double value = std::sin(at.x / 500) + std::cos(at.y / 400) + 0.01 * rng.normal();
    samples.push_back({at, 60.0 * static_cast<double>(samples.size()), {value + height}, "a"});
  };
  for (int stop = 0; stop < 64; ++stop) {
    const auto peak = static_cast<std::size_t>(stop / 18);
    read(stop, stop % 18 == 10 && peak < heights.size() ? heights[peak] : 0);
    if (stop % 18 != 13 || peak >= checked) continue;
    for (int repeat = 0; repeat < 3; ++repeat) read(stop - 3, heights[peak]);
  }
  return samples;
}

std::ptrdiff_t spikes_in(const std::vector<Sample>& samples) {
  return std::ranges::count(screen_readings(samples, 0).flags, ReadingFlag::kSpike);
}

TEST(ReturnVisits, BearOutEachOfSeveralPeaks) {
  for (const std::vector<double>& heights :
       {std::vector<double>{50, 50}, {50, 20}, {50, 50, 50}, {30, -60, 200}}) {
    EXPECT_EQ(spikes_in(survey_of_peaks(heights, heights.size())), 0) << heights[1];
  }
}

TEST(ReturnVisits, StillCountWhileTheNextSurpriseAwaitsItsCheck) {
  for (const double next : {50.0, 20.0}) {
    const std::vector<Sample> samples = survey_of_peaks({50, next}, 1);
    EXPECT_EQ(spikes_in(samples), 1) << next;
    EXPECT_EQ(screen_readings(samples, 0).lone_surprises, std::vector<std::size_t>{31}) << next;
  }
}

TEST(ReturnVisits, GiveWayToAnotherBoatThatFindsNothing) {
  std::vector<Sample> samples = survey_of_peaks({50}, 1);
  samples.push_back({samples[10].position, 9000, {samples[10].values[0] - 50}, "b"});
  EXPECT_EQ(spikes_in(samples), 4);
}

}  // namespace
}  // namespace flotilla

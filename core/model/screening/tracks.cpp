#include "core/model/screening/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/robust.hpp"
#include "core/quantile.hpp"

namespace flotilla::screening {
namespace {

/// The spread of the readings nearest to the middles of the squares of a grid (cell declustering).
double declustered_spread(std::span<const Track> tracks, Point middle, double side_m) {
  constexpr int kSquaresAcross = 32;
  constexpr std::size_t kMinSquares = 8;
  struct Nearest {
    double offset = HUGE_VAL;
    double value = 0;
  };
  std::vector<Nearest> squares(std::size_t{kSquaresAcross} * kSquaresAcross);
  const auto line = [](double at) {
    return static_cast<int>(std::clamp(at, 0.0, kSquaresAcross - 1.0));
  };
  for (const Track& track : tracks) {
    for (const Reading& reading : track) {
      const Point at = (reading.position - middle) * (1 / side_m) +
                       Point{kSquaresAcross / 2.0, kSquaresAcross / 2.0};
      const Point offset = at - Point{line(at.x) + 0.5, line(at.y) + 0.5};
      Nearest& nearest = squares[line(at.y) * kSquaresAcross + line(at.x)];
      if (dot(offset, offset) < nearest.offset) nearest = {dot(offset, offset), reading.value};
    }
  }
  std::vector<double> values;
  for (const Nearest& nearest : squares) {
    if (nearest.offset < HUGE_VAL) values.push_back(nearest.value);
  }
  return values.size() < kMinSquares ? 0 : robust_sd(values, median(values));
}

}  // namespace

RobustScales::RobustScales(std::span<const Track> tracks) {
  std::vector<double> values;
  std::vector<double> changes;
  std::vector<double> east_m;
  std::vector<double> north_m;
  for (const Track& track : tracks) {
    for (std::size_t i = 0; i < track.size(); ++i) {
      values.push_back(track[i].value);
      east_m.push_back(track[i].position.x);
      north_m.push_back(track[i].position.y);
      const double change = i > 0 ? std::abs(track[i].value - track[i - 1].value) : 0;
      if (change > 0) changes.push_back(change);
    }
  }
  count = values.size();
  median = quantile(values, 0.5);
  spread = robust_sd(std::move(values), median);
  resolution = changes.empty() ? 0 : std::ranges::min(changes);
  // A low quantile, since every spike spoils two changes, and the factor that suits it.
  constexpr double kStepQuantile = 0.35;
  constexpr double kSdPerStepQuantile = 2.2;
  step = kSdPerStepQuantile * quantile(std::move(changes), kStepQuantile);

  const Point middle{quantile(east_m, 0.5), quantile(north_m, 0.5)};
  std::vector<double> distances_m(count);
  for (std::size_t i = 0; i < count; ++i)
    distances_m[i] = distance_m({east_m[i], north_m[i]}, middle);
  radius_m = quantile(std::move(distances_m), 0.5);

  // Readings that crowd along a contour, or on one spot, understate how much the field varies. The
  // few that stand for the squares are a noisy measure, so they count only where they differ much.
  constexpr double kSquareRadii = 0.5;
  constexpr double kMinUnderstatement = 2;
  if (radius_m == 0) return;
  const double declustered = declustered_spread(tracks, middle, kSquareRadii * radius_m);
  if (declustered > kMinUnderstatement * spread) spread = declustered;
}

double RobustScales::leap() const {
  constexpr double kLeapSteps = 3;
  return std::max(spread, kLeapSteps * step);
}

double RobustScales::usual_gap(double apart_m) const {
  const double reach = apart_m > 0 ? apart_m / std::max(radius_m, 1e-9) : 0;
  const double few_readings = 1 + 4 / std::max(1.0, static_cast<double>(count));
  return few_readings * std::max(step, spread * std::max(std::min(1.0, 2 * reach), reach / 2));
}

}  // namespace flotilla::screening

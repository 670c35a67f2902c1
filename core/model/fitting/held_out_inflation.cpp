#include "core/model/fitting/held_out_inflation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/quantile.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr Index kMinTrackReadings = 32;
/// Of the median step along a track to the median distance between readings half a survey apart.
constexpr double kMaxTrackStep = 0.3;
constexpr Index kMaxReadings = 224;
constexpr Index kStretches = 16;
/// More than 95%, since the kernel was tuned on these readings and the stretches are few.
constexpr double kCoverage = 0.97;
constexpr double kZ95 = 1.96;

/// A reading's prediction from the other stretches, in the warped space.
struct HeldOut {
  double squared_miss = 0;
  double variance = 0;  ///< Of the field, without the noise.
};

/// Leave-one-block-out in closed form: the misses are inverse(P_bb) (P y)_b, for the precision P.
std::vector<HeldOut> hold_out_stretches(const gp::Kernel& kernel, const gp::Warp& warp,
                                        const gp::Readings& readings) {
  const Matrix whitening = gp::Process(kernel, readings).whitening();
  const Matrix precision = gp::lower_gram(whitening).selfadjointView<Eigen::Lower>();
  const Row coefficients = gp::product(gp::in(readings.values), gp::in(precision));
  std::vector<HeldOut> all;
  for (Index stretch = 0; stretch < kStretches; ++stretch) {
    const Index first = stretch * readings.size() / kStretches;
    const Index size = (stretch + 1) * readings.size() / kStretches - first;
    const Matrix root = gp::whitener(precision.block(first, first, size, size));
    const Matrix covariance = gp::product(gp::in(root.transpose()), gp::in(root));
    const Row misses = gp::product(gp::in(coefficients.segment(first, size)), gp::in(covariance));
    for (Index i = 0; i < size; ++i) {
      // Intervals are symmetric in the readings' own units, so the miss is measured there.
      const double value = readings.values[first + i];
      const double mean = value - misses[i];
      const double miss = (warp.inverse(value) - warp.inverse(mean)) / warp.inverse_slope(mean);
      all.push_back({miss * miss, std::max(covariance(i, i) - kernel.noise_variance, 1e-12)});
    }
  }
  return all;
}

}  // namespace

bool follows_a_track(const gp::Readings& readings) {
  if (readings.size() < kMinTrackReadings || readings.inputs.rows() < 2) return false;
  const auto median_gap = [&](Index apart) {
    std::vector<double> gaps;
    for (Index i = 0; i + apart < readings.size(); i += 1 + readings.size() / kMaxReadings)
      gaps.push_back((readings.inputs.col(i) - readings.inputs.col(i + apart)).head<2>().norm());
    return median(std::move(gaps));
  };
  return median_gap(1) < kMaxTrackStep * median_gap(readings.size() / 2);
}

HeldOutInflation held_out_inflation(const gp::Kernel& kernel, const gp::Warp& warp,
                                    const gp::Readings& readings, double inflation) {
  // Not a whole stride, which could pick every reading from one of the boats that take turns.
  std::vector<Index> some(std::min(readings.size(), kMaxReadings));
  for (Index i = 0; i < std::ssize(some); ++i) some[i] = i * readings.size() / std::ssize(some);
  const std::vector<HeldOut> held_out =
      hold_out_stretches(kernel, warp, {readings.inputs(Eigen::all, some), readings.values(some)});
  std::vector<double> needed(held_out.size());
  std::ranges::transform(held_out, needed.begin(), &HeldOut::variance);
  const double usual_variance = median(needed);

  // The addition is a multiple of the variance plus a floor. The narrowest intervals win.
  HeldOutInflation best;
  double narrowest = HUGE_VAL;
  for (const double share : {0.0, 0.1, 0.3, 1.0, 3.0}) {
    const double floor = share * usual_variance;
    const auto given = [&](const HeldOut& one) {
      return inflation * one.variance + kernel.noise_variance;
    };
    std::ranges::transform(held_out, needed.begin(), [&](const HeldOut& one) {
      return (one.squared_miss / (kZ95 * kZ95) - given(one)) / (one.variance + floor);
    });
    const double factor = std::max(quantile(needed, kCoverage), 0.0);
    double width = 0;
    for (const HeldOut& one : held_out)
      width += std::sqrt(given(one) + factor * (one.variance + floor));
    if (!(width < narrowest)) continue;
    narrowest = width;
    best = {factor, factor * floor};
  }
  return best;
}

}  // namespace flotilla

#include "core/model/screening/bias_check.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/water/water_map.hpp"

namespace flotilla::screening {
namespace {

using gp::Index;

/// In the field's deviations. Readings without noise can show a bias that is mere rounding.
constexpr double kMinExcess = 1e-3;
/// Readings with less than this share of a bias's greatest excess say little about it.
constexpr double kMinExcessShare = 0.3;
/// A sound reading lies inside a stretch if it is this much nearer to it than the stretch's ends
/// are.
constexpr double kInsideRatio = 0.25;
/// Of a stretch's mean leg. Readings this close are of one place.
constexpr double kSamePlaceLegs = 0.05;
/// In radii of the survey. A stretch that spans less may have crossed one patch of water.
constexpr double kMinExtent = 0.6;
/// The same for a bias that ends, which is less likely than one that lasts.
constexpr double kMinPassingExtent = 1;
/// A patch is real if this share of a stretch's readings have a neighbour that shows it too.
constexpr double kMinCorroboratedShare = 0.3;
/// Of the survey's duration. Biases that begin as close together have one cause, not in the water.
constexpr double kSameOnsetShare = 0.08;
constexpr int kMinCrossings = 3;
constexpr std::ptrdiff_t kMinPairs = 2;
/// In the field's deviations. The water seldom hides more than half of such a bias.
constexpr double kMinLargeExcess = 3;
constexpr double kMinShownShare = 0.5;

/// A reading under a bias, and the nearest one that is not.
struct Pair {
  Index own = 0;
  Index other = 0;
};

bool covers(const Bias& bias, Index reading) {
  return reading >= bias.first && reading < bias.first + bias.count;
}

class BiasCheck {
 public:
  BiasCheck(const BiasFit& fit, const PooledReadings& pooled, double radius_m,
            const WaterMap* water, bool field_changes)
      : fit_(fit),
        pooled_(pooled),
        radius_m_(radius_m),
        water_(water),
        field_changes_(field_changes) {}

  [[nodiscard]] bool is_credible(const Bias& bias) const {
    const Index last = bias.first + bias.count - 1;
    const double greatest =
        std::max(std::abs(excess(bias, bias.first)), std::abs(excess(bias, last)));
    if (greatest < kMinExcess) return false;
    if (bias.is_shared) return began_far_apart();
    const bool whole = bias.count == pooled_.starts[bias.track + 1] - pooled_.starts[bias.track];
    if (whole && bias.count == pooled_.readings.size()) return !widens_spread(bias);
    double extent_m = 0;
    int judged = 0;
    std::vector<Pair> compared;
    int corroborated = 0;
    int contradicted = 0;
    for (Index i = bias.first; i <= last; ++i) {
      extent_m = std::max({extent_m, gap_m(i, bias.first), gap_m(i, last)});
      if (std::abs(excess(bias, i)) < kMinExcessShare * greatest) continue;
      ++judged;
      const Index other = nearest_outside(bias, i);
      if (!is_water_between(i, other)) continue;
      compared.push_back({i, other});
      if (fit_.excesses[other] / excess(bias, i) > kMinExcessShare) {
        corroborated += shares_onset(bias, other) ? 0 : 1;
      } else if (is_inside(bias, i, other)) {
        contradicted += !field_changes_ || is_same_time(i, other) ? 1 : 0;
      }
    }
    if (std::ssize(compared) < kMinPairs || fades_near_others(bias, compared)) return false;
    if (!whole && corroborated >= kMinCorroboratedShare * judged && corroborated >= contradicted)
      return false;
    // A sensor that is alone must disagree with itself where its track crosses.
    if (pooled_.starts.size() == 2) return contradicted >= kMinCrossings;
    // Each boat may have watched a change of its own, so only a direct comparison counts.
    if (field_changes_) return contradicted >= kMinCrossings;
    const bool lasts = last + 1 == pooled_.starts[bias.track + 1];
    return contradicted > 0 || extent_m > (lasts ? kMinExtent : kMinPassingExtent) * radius_m_;
  }

 private:
  [[nodiscard]] double time_s(Index i) const { return pooled_.readings.inputs(2, i); }
  [[nodiscard]] double gap_m(Index a, Index b) const { return pooled_.gap_m(a, b); }
  [[nodiscard]] bool is_same_time(Index a, Index b) const {
    const auto times_s = pooled_.readings.inputs.row(2);
    return std::abs(time_s(a) - time_s(b)) <
           kSameOnsetShare * (times_s.maxCoeff() - times_s.minCoeff());
  }
  [[nodiscard]] double excess(const Bias& bias, Index i) const {
    return bias.offset + bias.rate_per_s * (time_s(i) - time_s(bias.first));
  }

  /// Whether `other` lies among the stretch's readings, or where its reading `i` was taken.
  [[nodiscard]] bool is_inside(const Bias& bias, Index i, Index other) const {
    const double to_first_m = gap_m(i, bias.first);
    const double to_last_m = gap_m(i, bias.first + bias.count - 1);
    const double leg_m = (to_first_m + to_last_m) / static_cast<double>(bias.count);
    return gap_m(i, other) <
           std::max(kInsideRatio * std::min(to_first_m, to_last_m), kSamePlaceLegs * leg_m);
  }

  /// Boats that sail together meet the same water at the same time.
  [[nodiscard]] bool began_far_apart() const {
    return std::ranges::any_of(fit_.biases, [&](const Bias& one) {
      return one.is_shared && std::ranges::any_of(fit_.biases, [&](const Bias& other) {
               return other.is_shared && is_same_time(one.first, other.first) &&
                      gap_m(one.first, other.first) > kMinExtent * radius_m_;
             });
    });
  }

  /// A sensor's own drift adds to the spread of its readings. One whose removal would add much is
  /// the field, crossed in an order that mimics it.
  [[nodiscard]] bool widens_spread(const Bias& bias) const {
    constexpr double kMaxVarianceRatio = 2;
    const auto variance = [](const gp::Row& row) {
      return (row.array() - row.mean()).square().mean();
    };
    gp::Row corrected = pooled_.readings.values;
    for (Index i = 0; i < corrected.size(); ++i) corrected[i] -= excess(bias, i);
    return variance(corrected) > kMaxVarianceRatio * variance(pooled_.readings.values);
  }

  /// Whether a large bias is missing from half of the readings that lie nearest to sound ones. They
  /// have then gone down a slope to the others' level, as at the edge of an inflow.
  [[nodiscard]] bool fades_near_others(const Bias& bias, std::vector<Pair> pairs) const {
    std::ranges::sort(pairs, {}, [&](Pair pair) { return gap_m(pair.own, pair.other); });
    const auto lacks_it = [&](Pair pair) {
      const gp::Row& values = pooled_.readings.values;
      const double shown = values[pair.own] - (values[pair.other] - fit_.excesses[pair.other]);
      const double expected = excess(bias, pair.own);
      return std::abs(expected) > kMinLargeExcess && shown / expected < kMinShownShare;
    };
    return std::ranges::count_if(pairs | std::views::take(2 * kMinPairs), lacks_it) >= kMinPairs;
  }

  [[nodiscard]] Index nearest_outside(const Bias& bias, Index to) const {
    Index nearest = -1;
    for (Index i = 0; i < pooled_.readings.size(); ++i) {
      if (covers(bias, i)) continue;
      if (nearest < 0 || gap_m(i, to) < gap_m(nearest, to)) nearest = i;
    }
    return nearest;
  }

  [[nodiscard]] bool is_water_between(Index a, Index b) const {
    constexpr double kMinStepShare = 0.002;
    const double length_m = gap_m(a, b);
    for (double share = 0; water_ != nullptr && length_m > 0 && share < 1;) {
      const Point at = between(pooled_.position(a), pooled_.position(b), share);
      if (!water_->is_water(at)) return false;
      share += std::max(std::abs(water_->clearance_m(at)) / length_m, kMinStepShare);
    }
    return true;
  }

  /// Whether that reading lies under another sensor's bias, which began when this one did.
  [[nodiscard]] bool shares_onset(const Bias& bias, Index reading) const {
    return std::ranges::any_of(fit_.biases, [&](const Bias& other) {
      return other.track != bias.track && covers(other, reading) &&
             is_same_time(other.first, bias.first);
    });
  }

  const BiasFit& fit_;
  const PooledReadings& pooled_;
  double radius_m_;
  const WaterMap* water_;
  bool field_changes_;
};

}  // namespace

std::vector<Bias> credible_biases(const BiasFit& fit, const PooledReadings& pooled, double radius_m,
                                  const WaterMap* water, bool field_changes) {
  const BiasCheck check(fit, pooled, radius_m, water, field_changes);
  std::vector<Bias> credible = fit.biases;
  std::erase_if(credible, [&](const Bias& bias) { return !check.is_credible(bias); });
  return credible;
}

}  // namespace flotilla::screening

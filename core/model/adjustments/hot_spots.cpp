#include "core/model/adjustments/hot_spots.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/model/adjustments/adjusted_model.hpp"
#include "core/model/inputs/input_table.hpp"
#include "core/model/robust.hpp"

namespace flotilla {
namespace {

using Rows = std::vector<std::size_t>;

/// Fewer readings do not show what is ordinary.
constexpr std::size_t kMinReadings = 20;
/// More extreme readings than this, or than a tenth of all, are part of the field's own variation.
constexpr std::size_t kMaxHotSpots = 32;
constexpr std::size_t kQuantileSample = 512;
/// An outlier lies this many times as far from the median as the ninth decile does, which is about
/// ten standard deviations of a normal field,
constexpr double kMinOutlierDeciles = 8;
/// and this many times as far as the next reading.
constexpr double kMinOutlierGap = 3;
/// A fit has lost a reading if it misses it by this many robust deviations of its other misses, and
/// by this many of the field's.
constexpr double kMinLostResiduals = 10;
constexpr double kMinLostDeviations = 2;
/// A peak has half its height at 0.28 of its radius. Hot spots are more often narrow than wide.
constexpr double kPeakWeight = 0.15;

/// An even sample of the rows that hold a reading.
Rows sampled_rows(std::span<const double> values) {
  Rows rows;
  for (std::size_t row = 0; row < values.size(); row += 1 + values.size() / kQuantileSample) {
    if (std::isfinite(values[row])) rows.push_back(row);
  }
  return rows;
}

std::vector<double> values_at(std::span<const double> values, const Rows& rows) {
  std::vector<double> chosen;
  chosen.reserve(rows.size());
  for (const std::size_t row : rows) chosen.push_back(values[row]);
  return chosen;
}

/// The `count` rows with the greatest positive `score`, greatest first.
template <class Score>
Rows top_rows(std::size_t rows, std::size_t count, const Score& score) {
  Rows top;
  double bar = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double value = score(row);
    if (!(value > bar) || std::isinf(value)) continue;
    top.insert(std::ranges::upper_bound(top, value, std::greater(), score), row);
    if (top.size() <= count) continue;
    top.pop_back();
    bar = score(top.back());
  }
  return top;
}

/// The readings that a wide gap in value parts from the rest.
Rows outliers(std::span<const double> values, const std::vector<double>& sample) {
  Rows found;
  const double middle = median(sample);
  const double decile = std::max(quantile(sample, 0.9) - middle, middle - quantile(sample, 0.1));
  const auto rise = [&](std::size_t row) { return std::abs(values[row] - middle); };
  const std::size_t most = std::min(kMaxHotSpots, sample.size() / 10);
  const Rows top = top_rows(values.size(), most + 1, rise);
  for (std::size_t i = 0; i < std::min(most, top.size()); ++i) {
    const double next = i + 1 < top.size() ? rise(top[i + 1]) : 0;
    if (rise(top[i]) > std::max(kMinOutlierDeciles * decile, kMinOutlierGap * next))
      found.assign(top.begin(), top.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  return found;
}

std::vector<double> residuals(const Model& model, const Observations& observations,
                              const Rows& rows) {
  std::vector<double> misses = model.predict_mean(InputTable(observations.inputs, rows).view());
  for (std::size_t i = 0; i < rows.size(); ++i)
    misses[i] = observations.values[rows[i]] - misses[i];
  return misses;
}

/// The readings that `model` has smoothed away. Only the likeliest are tried, to bound the cost.
Rows lost_readings(const Model& model, const Observations& observations) {
  const std::span<const double> values = observations.values;
  Rows tried = sampled_rows(values);
  const std::vector<double> sample = values_at(values, tried);
  const double middle = median(sample);
  std::vector<double> misses = residuals(model, observations, tried);
  std::erase_if(misses, [](double miss) { return std::isnan(miss); });
  const double bar = std::max(kMinLostResiduals * robust_sd(misses, 0),
                              kMinLostDeviations * robust_sd(sample, middle));

  const auto rise = [&](std::size_t row) { return std::abs(values[row] - middle); };
  const auto step = [&](std::size_t row) {
    return row == 0 ? 0 : std::abs(values[row] - values[row - 1]);
  };
  for (const std::size_t row : top_rows(values.size(), kMaxHotSpots, rise)) tried.push_back(row);
  for (const std::size_t row : top_rows(values.size(), kMaxHotSpots, step))
    tried.insert(tried.end(), {row - 1, row});
  std::ranges::sort(tried);
  tried.erase(std::unique(tried.begin(), tried.end()), tried.end());
  misses = residuals(model, observations, tried);
  Rows lost = top_rows(tried.size(), kMaxHotSpots + 1,
                       [&](std::size_t i) { return std::abs(misses[i]) - bar; });
  if (bar == 0 || lost.size() > std::min(kMaxHotSpots, tried.size() / 10)) return {};
  for (std::size_t& row : lost) row = tried[row];
  return lost;
}

/// The modified Shepard method (Franke and Nielson, 1980), with the background as one more point of
/// weight 1 everywhere. It never overshoots, and the weighted variance serves as its uncertainty.
class Peaks final : public Adjustment {
 public:
  Peaks(const Model& background, const Observations& all, std::span<const double> ordinary,
        const Rows& rows, std::size_t borrowed)
      : borrowed_(borrowed) {
    const std::vector<double> heights = residuals(background, all, rows);
    const std::span<const Point> positions = all.inputs.positions;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      double radius_m = HUGE_VAL;
      for (std::size_t row = 0; row < ordinary.size(); ++row) {
        if (std::isfinite(ordinary[row]))
          radius_m = std::min(radius_m, distance_m(positions[row], positions[rows[i]]));
      }
      if (std::isfinite(heights[i] + radius_m))
        peaks_.push_back({positions[rows[i]], radius_m, heights[i]});
    }
  }

  void apply(const ModelInputs& inputs, Prediction& prediction) const override {
    for (std::size_t i = 0; i < prediction.mean.size(); ++i) {
      double weights = 1;
      double heights = 0;
      double squares = 0;
      for (const Peak& peak : peaks_) {
        const Point gap = inputs.positions[i] - peak.centre;
        if (!(dot(gap, gap) < peak.radius_m * peak.radius_m)) continue;
        const double share = std::max(length_m(gap) / peak.radius_m, 1e-4);
        const double weight = kPeakWeight * std::pow(1 / share - 1, 2);
        weights += weight;
        heights += weight * peak.height;
        squares += weight * peak.height * peak.height;
      }
      if (weights == 1) continue;
      const double rise = heights / weights;
      prediction.mean[i] += rise;
      if (prediction.sd.empty()) continue;
      prediction.sd[i] =
          std::hypot(prediction.sd[i], std::sqrt(std::max(squares / weights - rise * rise, 0.0)));
    }
  }

  void describe(ModelSummary& summary) const override {
    summary.readings += peaks_.size() + borrowed_;
  }

  [[nodiscard]] std::vector<Box> fine_detail() const override {
    std::vector<Box> boxes;
    for (const Peak& peak : peaks_) {
      const Point reach{peak.radius_m, peak.radius_m};
      boxes.push_back({peak.centre - reach, peak.centre + reach});
    }
    return boxes;
  }

 private:
  struct Peak {
    Point centre;
    double radius_m = 0;
    double height = 0;  ///< Above the background.
  };

  std::vector<Peak> peaks_;
  std::size_t borrowed_;  ///< How many borrowed readings were set aside too.
};

}  // namespace

std::shared_ptr<const Model> fit_with_hot_spots(const Observations& observations,
                                                std::span<const std::uint8_t> lender_of,
                                                const FitFunction& fit_background, bool thorough) {
  const std::vector<double> sample =
      values_at(observations.values, sampled_rows(observations.values));
  if (sample.size() < kMinReadings) return fit_background(observations);

  Rows hot;
  std::vector<double> ordinary;
  Observations rest = observations;
  const auto set_aside = [&](const Rows& rows) {
    if (rows.empty()) return false;
    if (hot.empty()) ordinary.assign(observations.values.begin(), observations.values.end());
    for (const std::size_t row : rows) ordinary[hot.emplace_back(row)] = NAN;
    rest.values = ordinary;
    return true;
  };
  set_aside(outliers(observations.values, sample));
  std::shared_ptr<const Model> background = fit_background(rest);
  const auto is_borrowed = [&](std::size_t row) {
    return !lender_of.empty() && lender_of[row] != 0;
  };
  Rows lost = thorough ? lost_readings(*background, rest) : Rows{};
  std::erase_if(lost, is_borrowed);
  if (set_aside(lost)) background = fit_background(rest);
  if (hot.empty()) return background;
  const std::size_t borrowed = std::erase_if(hot, is_borrowed);
  return adjusted(background,
                  std::make_shared<Peaks>(*background, observations, ordinary, hot, borrowed));
}

}  // namespace flotilla

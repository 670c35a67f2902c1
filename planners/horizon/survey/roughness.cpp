#include "planners/horizon/survey/roughness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

namespace flotilla::horizon {
namespace {

constexpr std::size_t kNeighbours = 7;
constexpr std::size_t kMinNeighbours = 4;
constexpr std::size_t kMinResiduals = 20;
/// Bounds the cost. A finer map of roughness than this gives would gain little.
constexpr std::size_t kMaxResiduals = 5000;
/// In mean gaps between readings: how far to look for neighbours, and to average residuals.
constexpr double kSearchRadius = 2.5;
constexpr double kSmoothingRadius = 2.3;
/// An average of residuals starts from so many that are as expected, since one says little.
constexpr double kPriorResiduals = 1.0;
constexpr double kPriorResidualsInBand = 6;
/// In mean gaps: the outer edges of the bands of water along the shore.
constexpr std::array kShoreBands{0.4, 1.0, 2.5, HUGE_VAL};
/// In mean residuals. A larger one may be a fault of the sensor.
constexpr double kMaxResidual = 6.0;

struct Residual {
  Point position;
  std::size_t cell = 0;
  double size = 0;  ///< In deviations of the prediction.
};

class LeaveOneOut {
 public:
  /// `readings` are indices into the request's samples, about `gap_m` apart.
  LeaveOneOut(const PlanRequest& request, std::span<const std::size_t> readings, double gap_m,
              const Prior& prior, std::span<const std::size_t> parameters)
      : samples_(request.samples),
        readings_(readings),
        index_(positions_of(readings)),
        prior_(prior),
        radius_m_(kSearchRadius * gap_m) {
    for (const std::size_t parameter : parameters) columns_.push_back(column_of(parameter));
  }

  /// The root mean square over the parameters. Nothing if the reading has too few neighbours.
  std::optional<double> residual(std::size_t sample) {
    const std::vector<std::size_t> group = with_neighbours(sample);
    if (group.size() <= kMinNeighbours) return std::nullopt;
    const Path positions = positions_of(group);
    std::vector<double> times_s(group.size());
    for (std::size_t i = 0; i < group.size(); ++i) times_s[i] = samples_[group[i]].time_s;
    const Kriging kriging = prior_.krige_first({positions, times_s});
    double squares = 0;
    for (Column& column : columns_) {
      const auto value = [&](std::size_t i) {
        return (samples_[group[i]].values[column.parameter] - column.mean) / column.sd;
      };
      double miss = value(0);
      for (std::size_t i = 1; i < group.size(); ++i) miss -= kriging.weights[i - 1] * value(i);
      if (!std::isfinite(miss)) continue;
      squares += miss * miss;
      column.squared_misses += miss * miss;
    }
    return std::sqrt(squares / kriging.variance);
  }

  [[nodiscard]] std::size_t roughest_parameter() const {
    return std::ranges::max(columns_, {}, &Column::squared_misses).parameter;
  }

 private:
  struct Column {
    std::size_t parameter = 0;
    double mean = 0;
    double sd = 0;
    double squared_misses = 0;
  };

  [[nodiscard]] Column column_of(std::size_t parameter) const {
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (const Sample& sample : samples_) {
      const double change = sample.values[parameter] - mean;
      if (std::isnan(change)) continue;
      mean += change / ++count;
      squares += change * (sample.values[parameter] - mean);
    }
    return {parameter, mean, std::sqrt(squares / count)};
  }

  [[nodiscard]] Path positions_of(std::span<const std::size_t> samples) const {
    Path positions;
    for (const std::size_t sample : samples) positions.push_back(samples_[sample].position);
    return positions;
  }

  /// The sample, then the readings nearest to it.
  [[nodiscard]] std::vector<std::size_t> with_neighbours(std::size_t sample) const {
    std::vector<std::size_t> group{sample};
    for (const PointIndex::Found& near :
         index_.k_nearest(samples_[sample].position, kNeighbours + 1)) {
      if (readings_[near.index] != sample && near.distance_m() < radius_m_) {
        group.push_back(readings_[near.index]);
      }
    }
    return group;
  }

  std::span<const Sample> samples_;
  std::span<const std::size_t> readings_;
  PointIndex index_;
  const Prior& prior_;
  double radius_m_;
  std::vector<Column> columns_;
};

/// A mean that starts from `weight` values of 1.
struct ShrunkMean {
  explicit ShrunkMean(double weight) : sum(weight), total_weight(weight) {}

  void add(double value, double weight) {
    sum += weight * value;
    total_weight += weight;
  }
  [[nodiscard]] double value() const { return sum / total_weight; }

  double sum;
  double total_weight;
};

/// For each cell, the mean residual: a trend with the distance from shore, which holds for water
/// that no boat has reached yet, times the local mean of what that leaves.
std::vector<double> smoothed(std::span<const Residual> residuals, const Cells& cells,
                             double gap_m) {
  const auto band_of = [&](std::size_t cell) {
    return std::ranges::lower_bound(kShoreBands, cells.clearance_m(cell) / gap_m) -
           kShoreBands.begin();
  };
  std::vector bands(kShoreBands.size(), ShrunkMean(kPriorResidualsInBand));
  for (const Residual& residual : residuals) bands[band_of(residual.cell)].add(residual.size, 1);

  const double radius_m = std::max(kSmoothingRadius * gap_m, cells.spacing_m());
  std::vector local(cells.size(), ShrunkMean(kPriorResiduals));
  for (const Residual& residual : residuals) {
    const double left = residual.size / bands[band_of(residual.cell)].value();
    for (const auto& [cell, away_m2] : cells.within(residual.position, radius_m)) {
      local[cell].add(left, 1 - away_m2 / (radius_m * radius_m));
    }
  }
  std::vector<double> means(cells.size());
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    means[cell] = bands[band_of(cell)].value() * local[cell].value();
  }
  return means;
}

}  // namespace

Roughness estimate_roughness(const PlanRequest& request, const Cells& cells,
                             const ReadingsByCell& readings, const Prior& prior,
                             std::span<const std::size_t> parameters) {
  Roughness roughness{std::vector<double>(cells.size(), 1), readings.parameter()};
  std::vector<std::size_t> samples;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    samples.insert(samples.end(), readings.in(cell).begin(), readings.in(cell).end());
  }
  if (samples.size() < kMinResiduals) return roughness;
  const double gap_m = std::sqrt(cells.area_m2() / static_cast<double>(samples.size()));
  LeaveOneOut leave_one_out(request, samples, gap_m, prior, parameters);
  const std::size_t stride = 1 + samples.size() / kMaxResiduals;
  std::vector<Residual> residuals;
  double total = 0;
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const std::optional<double> size = leave_one_out.residual(samples[i]);
    if (!size) continue;
    const Point position = request.samples[samples[i]].position;
    residuals.push_back({position, cells.at(position), *size});
    total += *size;
  }
  if (residuals.size() < kMinResiduals || !(total > 0)) return roughness;
  const auto count = static_cast<double>(residuals.size());
  for (Residual& residual : residuals) {
    residual.size = std::min(residual.size * count / total, kMaxResidual);
  }
  roughness.by_cell = smoothed(residuals, cells, gap_m * std::sqrt(static_cast<double>(stride)));
  for (double& value : roughness.by_cell) value *= value;
  roughness.roughest_parameter = leave_one_out.roughest_parameter();
  return roughness;
}

}  // namespace flotilla::horizon

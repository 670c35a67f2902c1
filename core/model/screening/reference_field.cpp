#include "core/model/screening/reference_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace flotilla::screening {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr std::size_t kMinReferenceReadings = 12;
constexpr std::size_t kMaxReadings = 300;
constexpr Index kLongestRun = 10;
// What withdrawing readings costs in log probability.
constexpr double kRunPenaltyNats = 3;
constexpr double kReadingPenaltyNats = 2;
/// In ranking runs, each counts as this many readings longer, so that a fault is taken whole.
constexpr double kRunOverhead = 3;
constexpr double kMinMahalanobis = 1e-12;
/// The level is all but free, even where a fault explains nearly all of the readings' spread.
constexpr double kLevelVariance = 1e4;
constexpr double kMinPivot = 1e-8;

/// One run's steps each wait for the last, so runs from consecutive readings go side by side.
constexpr Index kLanes = 8;
using Lanes = Eigen::Array<double, kLanes, 1>;

/// For each reading of a run: its pivot, and what withdrawing it explains beyond those before it.
struct RunFactors {
  std::array<Lanes, kLongestRun> pivots;
  std::array<Lanes, kLongestRun> explained;
};

/// The LDL' factorisation of each run's block of the precision. Lane i starts at `base` + i.
RunFactors factor_runs(const Matrix& precision, const Row& coefficients, Index base) {
  const Index last = coefficients.size() - 1;
  const auto at = [&](Index offset) { return std::min(base + offset, last); };
  RunFactors runs;
  std::array<std::array<Lanes, kLongestRun>, kLongestRun> lower;
  std::array<Lanes, kLongestRun> scaled;  // A row of L, times D.
  std::array<Lanes, kLongestRun> inverse_pivots;
  std::array<Lanes, kLongestRun> residuals;
  for (Index k = 0; k < kLongestRun; ++k) {
    for (Index i = 0; i < kLanes; ++i) residuals[k][i] = coefficients[at(i + k)];
    for (Index j = 0; j <= k; ++j) {
      Lanes rest;
      for (Index i = 0; i < kLanes; ++i) rest[i] = precision(at(i + k), at(i + j));
      for (Index before = 0; before < j; ++before) rest -= scaled[before] * lower[j][before];
      scaled[j] = rest;
      if (j == k) break;
      lower[k][j] = rest * inverse_pivots[j];
      residuals[k] -= lower[k][j] * residuals[j];
    }
    runs.pivots[k] = scaled[k];
    inverse_pivots[k] = scaled[k].inverse();
    runs.explained[k] = residuals[k].square() * inverse_pivots[k];
  }
  return runs;
}

}  // namespace

bool suits_a_reference_field(const RobustScales& scales) {
  return scales.count >= kMinReferenceReadings && scales.count <= kMaxReadings &&
         scales.spread > 0 && scales.radius_m > 0;
}

PooledReadings::PooledReadings(std::span<const Track> tracks, const RobustScales& scales)
    : readings{Matrix(3, scales.count), Row(scales.count)}, starts{0} {
  Index next = 0;
  for (const Track& track : tracks) {
    for (const Reading& reading : track) {
      readings.inputs.col(next) << reading.position.x, reading.position.y, reading.time_s;
      readings.values[next++] = (reading.value - scales.median) / scales.spread;
    }
    starts.push_back(next);
  }
}

gp::Kernel reference_kernel(gp::Family family, double length_m, double noise_variance,
                            double duration_s) {
  const double weight = std::pow(length_m, -2);
  return {
      {{family, 1, 1, {weight, weight, std::pow(duration_s, -2)}}}, noise_variance, kLevelVariance};
}

std::vector<gp::Kernel> changing_kernels(double radius_m, double duration_s) {
  return {reference_kernel(gp::Family::kMatern32, 1.2 * radius_m, 1e-3, 2 * duration_s),
          reference_kernel(gp::Family::kRationalQuadratic, radius_m / 2, 1e-4, duration_s / 2),
          reference_kernel(gp::Family::kRationalQuadratic, radius_m, 1e-4, duration_s)};
}

std::vector<gp::Kernel> misfit_kernels(const PooledReadings& pooled, double radius_m,
                                       bool field_changes) {
  std::vector kernels{reference_kernel(gp::Family::kRationalQuadratic, radius_m, 1e-4),
                      reference_kernel(gp::Family::kMatern32, 1.2 * radius_m, 2e-3),
                      reference_kernel(gp::Family::kMatern12, radius_m, 0.1)};
  if (const double span_s = duration_s(pooled.readings); field_changes && span_s > 0) {
    for (gp::Kernel& kernel : changing_kernels(radius_m, span_s))
      kernels.push_back(std::move(kernel));
  }
  return kernels;
}

double duration_s(const gp::Readings& pooled) {
  return pooled.inputs.row(2).maxCoeff() - pooled.inputs.row(2).minCoeff();
}

ReferenceField::ReferenceField(const gp::Kernel& kernel, const gp::Readings& readings)
    : freedom_(static_cast<double>(readings.size())) {
  const Matrix whitening = gp::Process(kernel, readings).whitening();
  precision_ = gp::lower_gram(whitening).selfadjointView<Eigen::Lower>();
  for (Index i = 0; i < readings.size(); ++i) log_weight_ += std::log(whitening(i, i));
  set_values(readings.values);
}

void ReferenceField::set_values(const Row& values) {
  coefficients_ = gp::product(gp::in(values), gp::in(precision_));
  mahalanobis_ = coefficients_.dot(values);
}

double ReferenceField::amplitude() const {
  return std::max(mahalanobis_, kMinMahalanobis) / freedom_;
}

double ReferenceField::log_evidence() const {
  return log_weight_ - freedom_ / 2 * std::log(amplitude());
}

double ReferenceField::gain(double explained, double determinant, Index count) const {
  const double freedom = freedom_ - static_cast<double>(count);
  const double left = std::max(mahalanobis_ - explained, kMinMahalanobis);
  return (freedom_ * std::log(amplitude()) - freedom * std::log(left / freedom) -
          std::log(determinant)) /
         2;
}

double ReferenceField::gain(const Row& pattern) const {
  const double weight = Row(gp::product(gp::in(pattern), gp::in(precision_))).dot(pattern);
  return gain(std::pow(coefficients_.dot(pattern), 2) / weight, weight, 1);
}

void ReferenceField::project_out(const Row& response, double weight, double score) {
  mahalanobis_ -= score * score / weight;
  coefficients_ -= score / weight * response;
  gp::multiply_add(-1 / weight, gp::in(response.transpose()), gp::in(response),
                   gp::out(precision_));
  log_weight_ -= std::log(weight) / 2;
  --freedom_;
}

void ReferenceField::allow_for(const Row& pattern, double penalty_nats) {
  const Row response = gp::product(gp::in(pattern), gp::in(precision_));
  project_out(response, response.dot(pattern), coefficients_.dot(pattern));
  log_weight_ -= penalty_nats;
}

void ReferenceField::withdraw(Stretch run) {
  log_weight_ -= kRunPenaltyNats + kReadingPenaltyNats * static_cast<double>(run.count);
  for (Index i = run.first; i < run.first + run.count; ++i) {
    project_out(Row(precision_.row(i)), precision_(i, i), coefficients_[i]);
    precision_(i, i) = 0;  // Exactly, which marks it as withdrawn.
  }
}

ReferenceField::Run ReferenceField::worst_run(std::span<const Index> starts) const {
  Run worst;
  double most = 0;
  for (Index base = 0; base < coefficients_.size(); base += kLanes) {
    const RunFactors runs = factor_runs(precision_, coefficients_, base);
    for (Index lane = 0; lane < kLanes && base + lane < coefficients_.size(); ++lane) {
      const Index first = base + lane;
      const Index longest = std::min(kLongestRun, *std::ranges::upper_bound(starts, first) - first);
      double explained = 0;
      double determinant = 1;
      // A withdrawn reading ends a run, as does one that the patterns so far leave no freedom.
      for (Index k = 0; k < longest && runs.pivots[k][lane] > kMinPivot; ++k) {
        explained += runs.explained[k][lane];
        determinant *= runs.pivots[k][lane];
        const auto count = static_cast<double>(k + 1);
        if (!(explained > most * (count + kRunOverhead))) continue;
        most = explained / (count + kRunOverhead);
        worst = {
            {first, k + 1},
            gain(explained, determinant, k + 1) - kRunPenaltyNats - kReadingPenaltyNats * count};
      }
    }
  }
  return worst;
}

ReferenceField::Sizes ReferenceField::sizes_of(const Matrix& patterns) const {
  const Matrix transposed = patterns.transpose();
  const Matrix responses = gp::product(gp::in(patterns), gp::in(precision_));
  const Matrix whitening = gp::whitener(gp::product(gp::in(responses), gp::in(transposed)));
  const Matrix covariance = gp::product(gp::in(whitening.transpose()), gp::in(whitening));
  const Matrix scores = gp::product(gp::in(coefficients_), gp::in(transposed));
  return {gp::product(gp::in(scores), gp::in(covariance)), covariance};
}

}  // namespace flotilla::screening

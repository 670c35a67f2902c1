#include "core/model/screening/reference_field.hpp"

#include <algorithm>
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
  // The Cholesky factor of a run's block of the precision, grown a reading at a time.
  Eigen::Matrix<double, kLongestRun, kLongestRun, Eigen::RowMajor> factor;
  Eigen::Matrix<double, 1, kLongestRun> whitened;
  for (Index first = 0; first < coefficients_.size(); ++first) {
    const Index longest = std::min(kLongestRun, *std::ranges::upper_bound(starts, first) - first);
    double explained = 0;
    double determinant = 1;
    for (Index k = 0; k < longest && precision_(first + k, first + k) > 0; ++k) {
      for (Index j = 0; j <= k; ++j) {
        const double rest =
            precision_(first + k, first + j) - factor.row(k).head(j).dot(factor.row(j).head(j));
        factor(k, j) = j < k ? rest / factor(j, j) : std::sqrt(rest);
      }
      if (!(factor(k, k) > 1e-4)) break;  // The patterns so far leave this reading no freedom.
      whitened[k] =
          (coefficients_[first + k] - factor.row(k).head(k).dot(whitened.head(k))) / factor(k, k);
      explained += whitened[k] * whitened[k];
      determinant *= factor(k, k) * factor(k, k);
      const auto count = static_cast<double>(k + 1);
      if (!(explained / (count + kRunOverhead) > most)) continue;
      most = explained / (count + kRunOverhead);
      worst = {{first, k + 1},
               gain(explained, determinant, k + 1) - kRunPenaltyNats - kReadingPenaltyNats * count};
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

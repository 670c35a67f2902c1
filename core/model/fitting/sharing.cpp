#include "core/model/fitting/sharing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/model/adjustments/adjusted_model.hpp"
#include "core/model/gp/process.hpp"
#include "core/model/inputs/features.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

constexpr std::size_t kMinReadings = 6;
/// Fewer readings to borrow than this share of its own would add little.
constexpr double kMinBorrowedShare = 0.25;
constexpr std::size_t kMaxTestedReadings = 64;
constexpr std::size_t kMaxLenders = 3;
constexpr double kGrowthBetweenTests = 1.2;
/// Odds of about 7 to 1. A lower bar gains more from true relations, and loses more to chance
/// ones. benchmarks/models/borrowing.py measures both sides.
constexpr double kMinEvidenceNats = 2;
constexpr std::array kCorrelations{0.8, 0.93, 0.985};
/// Of each parameter's unknown mean, in standardised values.
constexpr double kLevelVariance = 10;

/// From rough fields to smooth ones.
std::array<gp::Kernel, 6> trial_kernels(double size_m) {
  const auto kernel = [&](gp::Family family, double length, double noise_variance) {
    const double weight = std::pow(length * size_m, -2);
    return gp::Kernel{{{family, 1, 1, {weight, weight}}}, noise_variance};
  };
  using gp::Family;
  return {
      kernel(Family::kMatern12, 0.3, 0.1),           kernel(Family::kMatern12, 0.8, 2e-3),
      kernel(Family::kMatern32, 0.15, 5e-3),         kernel(Family::kMatern32, 0.5, 1e-3),
      kernel(Family::kRationalQuadratic, 0.2, 1e-4), kernel(Family::kRationalQuadratic, 0.4, 1e-4)};
}

/// An even sample of one parameter's readings, standardised.
struct Thinned {
  Thinned(std::span<const Point> positions, std::span<const double> all) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (std::isfinite(all[row] + dot(positions[row], positions[row]))) rows.push_back(row);
    }
    const Index count = std::min(rows.size(), kMaxTestedReadings);
    places.resize(2, count);
    values.resize(count);
    for (Index i = 0; i < count; ++i) {
      const std::size_t row = rows[i * rows.size() / count];
      places.col(i) << positions[row].x, positions[row].y;
      values[i] = all[row];
    }
    standard = standardisation(values);
    values = (values.array() - standard.offset) / standard.scale;
  }

  [[nodiscard]] Matrix covariance(const gp::Kernel& kernel) const {
    Matrix result = kernel.between(gp::in(places), gp::in(places)).array() + kLevelVariance;
    result.diagonal().array() += kernel.noise_variance;
    return result;
  }

  Matrix places;
  Row values;
  Standardisation standard;
};

/// With the most likely amplitude.
double log_evidence(const Matrix& whitening, double mahalanobis) {
  const auto count = static_cast<double>(whitening.rows());
  return whitening.diagonal().array().log().sum() - count / 2 * std::log(mahalanobis / count);
}

Row whitened(const Matrix& whitening, const Row& values) {
  return gp::product(gp::in(whitening), gp::in(values.transpose())).transpose();
}

double log_evidence_alone(const Thinned& readings, std::span<const gp::Kernel> kernels) {
  double best = -HUGE_VAL;
  for (const gp::Kernel& kernel : kernels) {
    const Matrix whitening = gp::whitener(readings.covariance(kernel));
    best =
        std::max(best, log_evidence(whitening, whitened(whitening, readings.values).squaredNorm()));
  }
  return best;
}

/// The likeliest line between standardised values under a joint `covariance`. `evidence_nats` is
/// the plain log evidence.
Relation likeliest_line(const Thinned& own, const Thinned& other, Matrix covariance) {
  const Index own_count = own.values.size();
  const Index other_count = other.values.size();
  const Matrix whitening = gp::whitener(std::move(covariance));
  const auto whitened_parts = [&](const Row& first, const Row& second) {
    Row both(own_count + other_count);
    both << first, second;
    return whitened(whitening, both);
  };
  const Row of_own = whitened_parts(own.values, 0 * other.values);
  const Row of_other = whitened_parts(0 * own.values, other.values);
  // The evidence is greatest at a root of a quadratic in the slope.
  const double cross = of_own.dot(of_other);
  const double square = static_cast<double>(own_count) * of_other.squaredNorm();
  const double linear = static_cast<double>(other_count - own_count) * std::abs(cross);
  const double constant = static_cast<double>(other_count) * of_own.squaredNorm();
  const double size = (std::sqrt(linear * linear + 4 * square * constant) - linear) / (2 * square);
  const double slope = std::copysign(size, -cross);
  const Row of_both = of_own + slope * of_other;
  const Row of_levels = whitened_parts(Row::Ones(own_count), -Row::Ones(other_count));
  return {.intercept = kLevelVariance * of_levels.dot(of_both),
          .slope = slope,
          .evidence_nats = log_evidence(whitening, of_both.squaredNorm()) +
                           static_cast<double>(other_count) * std::log(size)};
}

/// Sets the intrinsic coregionalisation model (Goulard and Voltz, 1992) against two independent
/// fields. The two need never have been measured at one place.
Relation relation_between(const Thinned& own, const Thinned& other, double size_m) {
  const auto kernels = trial_kernels(size_m);
  const Index own_count = own.values.size();
  const Index other_count = other.values.size();
  Relation best{.evidence_nats = -HUGE_VAL};
  for (const gp::Kernel& kernel : kernels) {
    Matrix covariance = Matrix::Zero(own_count + other_count, own_count + other_count);
    covariance.topLeftCorner(own_count, own_count) = own.covariance(kernel);
    covariance.bottomRightCorner(other_count, other_count) = other.covariance(kernel);
    const Matrix between = kernel.between(gp::in(own.places), gp::in(other.places));
    for (const double correlation : kCorrelations) {
      covariance.topRightCorner(own_count, other_count) = correlation * between;
      const Relation line = likeliest_line(own, other, covariance);
      if (line.evidence_nats > best.evidence_nats) best = line;
    }
  }
  best.evidence_nats -= log_evidence_alone(own, kernels) + log_evidence_alone(other, kernels);
  best.slope *= own.standard.scale / other.standard.scale;
  best.intercept = own.standard.offset + own.standard.scale * best.intercept -
                   best.slope * other.standard.offset;
  return best;
}

class BorrowedCount final : public Adjustment {
 public:
  explicit BorrowedCount(std::size_t count) : count_(count) {}

  void apply(const ModelInputs& /*inputs*/, Prediction& /*prediction*/) const override {}
  void describe(ModelSummary& summary) const override {
    summary.borrowed = std::min(count_, summary.readings);
    summary.readings -= summary.borrowed;
  }

 private:
  std::size_t count_;
};

}  // namespace

Relations find_relations(const Observations& observations, double size_m,
                         const Relations& earlier) {
  const std::span<const double> values = observations.values;
  if (observations.others.empty()) return {};
  if (values.size() >= earlier.rows && values.size() < kGrowthBetweenTests * earlier.rows)
    return earlier;
  std::vector<std::size_t> gaps;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) gaps.push_back(row);
  }
  const std::size_t readings = values.size() - gaps.size();
  if (readings < kMinReadings) return {};

  Relations relations{.rows = values.size()};
  std::optional<Thinned> own;
  for (std::size_t index = 0; index < observations.others.size(); ++index) {
    const std::span<const double> column = observations.others[index];
    const std::size_t on_offer =
        std::ranges::count_if(gaps, [&](std::size_t row) { return std::isfinite(column[row]); });
    if (on_offer < kMinReadings || on_offer < kMinBorrowedShare * readings) continue;
    if (!own) own.emplace(observations.inputs.positions, values);
    const Thinned other(observations.inputs.positions, column);
    if (!own->standard.varies || !other.standard.varies) continue;
    Relation relation = relation_between(*own, other, size_m);
    relation.other = index;
    if (relation.evidence_nats > kMinEvidenceNats) relations.lenders.push_back(relation);
  }
  std::ranges::stable_sort(relations.lenders, std::greater(), &Relation::evidence_nats);
  relations.lenders.resize(std::min(relations.lenders.size(), kMaxLenders));
  return relations;
}

PooledValues::PooledValues(const Observations& observations, Relations found)
    : relations(std::move(found)) {
  if (relations.lenders.empty()) return;
  values.assign(observations.values.begin(), observations.values.end());
  lender_of.resize(values.size());
  // Borrowed readings keep a sign that all of its own share.
  const double lowest =
      std::ranges::any_of(values, [](double value) { return value < 0; }) ? -HUGE_VAL : 0;
  const double highest =
      std::ranges::any_of(values, [](double value) { return value > 0; }) ? HUGE_VAL : 0;
  for (std::size_t lender = 0; lender < relations.lenders.size(); ++lender) {
    const Relation& relation = relations.lenders[lender];
    const std::span<const double> column = observations.others[relation.other];
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row]) || !std::isfinite(column[row])) continue;
      values[row] = std::clamp(relation.intercept + relation.slope * column[row], lowest, highest);
      lender_of[row] = lender + 1;
    }
  }
}

std::shared_ptr<const Model> PooledValues::counted(std::shared_ptr<const Model> model) const {
  const std::size_t borrowed = lender_of.size() - std::ranges::count(lender_of, 0);
  return borrowed == 0 ? model
                       : adjusted(std::move(model), std::make_shared<BorrowedCount>(borrowed));
}

}  // namespace flotilla

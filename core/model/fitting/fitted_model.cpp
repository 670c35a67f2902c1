#include "core/model/fitting/fitted_model.hpp"

#include <cmath>
#include <utility>

#include "core/model/gp/forecast.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;
using gp::Row;

class PositionForecast final : public VarianceForecast {
 public:
  PositionForecast(Features features, gp::Forecast forecast, double step_m)
      : features_(std::move(features)), forecast_(std::move(forecast)), step_m_(step_m) {}

  [[nodiscard]] double mean_variance(const ModelInputs& planned,
                                     std::span<Point> gradient) const override {
    const Matrix inputs = features_.of(planned);
    if (gradient.empty()) return forecast_(inputs, nullptr);
    Matrix by_inputs;
    const double variance = forecast_(inputs, &by_inputs);
    const auto slopes = [&](Point step) {
      std::vector<Point> moved(planned.positions.begin(), planned.positions.end());
      for (Point& position : moved) position = position + step;
      const Matrix change = features_.of({moved, planned.times_s, planned.covariates}) - inputs;
      return gp::column_products(by_inputs, change / step_m_);
    };
    const Row east = slopes({step_m_, 0});
    const Row north = slopes({0, step_m_});
    for (Index i = 0; i < east.size(); ++i) gradient[i] = {east[i], north[i]};
    return variance;
  }

 private:
  Features features_;
  gp::Forecast forecast_;
  double step_m_;
};

Row variances_of(const gp::Process& process, const Matrix& inputs) {
  Row means(inputs.cols());
  Row variances(inputs.cols());
  process.predict(inputs, means.data(), variances.data());
  return variances;
}

}  // namespace

Row FittedModel::warped_means(const Matrix& inputs, double* variances) const {
  Row means(inputs.cols());
  if (fit_.tiles) {
    fit_.tiles->predict(inputs, means.data(), variances);
  } else {
    fit_.process->predict(inputs, means.data(), variances);
  }
  return gp::column_products(inputs, inputs).array().isFinite().select(means, NAN);
}

std::vector<double> FittedModel::in_own_units(const Row& warped) const {
  std::vector<double> values(warped.begin(), warped.end());
  for (double& value : values) {
    value = fit_.summary.offset + fit_.summary.scale * fit_.warp.inverse(value);
  }
  return values;
}

Row FittedModel::sd_factors(const Matrix& inputs, const Row& warped) const {
  Row factors = Row::Constant(inputs.cols(), fit_.inflation.everywhere);
  for (const std::size_t row : fit_.features.rows().offshore) {
    factors += fit_.inflation.at_shore * inputs.row(row).unaryExpr(&Shoreline::closeness);
  }
  const Row slopes = warped.unaryExpr([&](double mean) { return fit_.warp.inverse_slope(mean); });
  return fit_.summary.scale * factors.cwiseSqrt().cwiseProduct(slopes);
}

Row FittedModel::joint_sd_factors(const Matrix& inputs) const {
  Row means(inputs.cols());
  fit_.joint_process()->predict(inputs, means.data(), nullptr);
  return sd_factors(inputs, means);
}

Prediction FittedModel::predict(const ModelInputs& points) const {
  const Matrix inputs = fit_.features.of(points);
  Row variances(inputs.cols());
  const Row means = warped_means(inputs, variances.data());
  Prediction prediction{in_own_units(means), std::vector<double>(inputs.cols())};
  if (fit_.tiles && fit_.process) {
    const Row before = variances_of(*fit_.tiles->overview(), inputs).cwiseMax(1e-300);
    variances.array() *= (variances_of(*fit_.process, inputs).array() / before.array()).min(1);
  }
  const Row factors = sd_factors(inputs, means);
  for (Index i = 0; i < inputs.cols(); ++i) {
    prediction.sd[i] = std::isnan(prediction.mean[i])
                           ? NAN
                           : factors[i] * std::sqrt(variances[i] + fit_.inflation.floor);
  }
  return prediction;
}

std::vector<double> FittedModel::predict_mean(const ModelInputs& points) const {
  return in_own_units(warped_means(fit_.features.of(points), nullptr));
}

std::shared_ptr<const Model> FittedModel::conditioned_on(const ModelInputs& planned) const {
  Fit next = fit_;
  next.process = std::make_shared<gp::Process>(
      fit_.joint_process()->conditioned_on(fit_.features.of(planned)));
  return std::make_shared<FittedModel>(std::move(next));
}

std::vector<double> FittedModel::covariance(const ModelInputs& a, const ModelInputs& b) const {
  const Matrix first = fit_.features.of(a);
  const Matrix second = fit_.features.of(b);
  std::vector<double> entries(first.cols() * second.cols());
  Matrix::Map(entries.data(), first.cols(), second.cols()) =
      joint_sd_factors(first).asDiagonal() * fit_.joint_process()->covariance(first, second) *
      joint_sd_factors(second).asDiagonal();
  return entries;
}

std::unique_ptr<const VarianceForecast> FittedModel::forecast(
    const ModelInputs& targets, std::span<const double> weights) const {
  const Matrix inputs = fit_.features.of(targets);
  Row shares = Row::Ones(inputs.cols());
  if (!weights.empty()) shares = Row::Map(weights.data(), inputs.cols());
  if (shares.sum() > 0) shares /= shares.sum();
  shares.array() *= joint_sd_factors(inputs).array().square();
  return std::make_unique<PositionForecast>(
      fit_.features, gp::Forecast(fit_.joint_process(), inputs, std::move(shares)),
      1e-6 * fit_.summary.length_scale_m);
}

}  // namespace flotilla

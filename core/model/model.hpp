#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// The inputs of a batch of readings or predictions.
struct ModelInputs {
  std::span<const Point> positions;
  /// One for each position, or a single time for all. Empty means that of the latest reading.
  std::span<const double> times_s = {};
  /// Further inputs, such as depth or elevation: the same number for each position, row by row.
  std::span<const double> covariates = {};
};

/// In the parameter's own units.
struct Prediction {
  std::vector<double> mean;
  std::vector<double> sd;
};

struct ModelSummary {
  std::size_t readings = 0;
  double offset = 0;  ///< (value - offset) / scale is the standardised value.
  double scale = 1;
  double length_scale_m = 0;
  double noise_sd = 0;
  double shortest_length_m = 0;  ///< The field has no detail much finer than this.
  double negligible = 0;         ///< A change in a map that is lost in the model's own error.
  double lowest = -HUGE_VAL;     ///< No predicted mean lies outside these bounds.
  double highest = HUGE_VAL;
  std::size_t borrowed = 0;  ///< Readings of related parameters that it also rests on.
};

/// The variance that would be left at fixed targets after further readings, for trying many plans.
class VarianceForecast {
 public:
  virtual ~VarianceForecast() = default;

  /// The targets' mean variance once `planned` are measured too, in the parameter's units squared.
  /// `gradient`, unless it is empty, gets the derivative by each planned position.
  [[nodiscard]] virtual double mean_variance(const ModelInputs& planned,
                                             std::span<Point> gradient) const = 0;
};

/// A fitted map of one parameter. Immutable, so any thread may use it.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual Prediction predict(const ModelInputs& inputs) const = 0;
  /// Cheaper than `predict`, where the deviation is not needed.
  [[nodiscard]] virtual std::vector<double> predict_mean(const ModelInputs& inputs) const = 0;
  /// The model as it will be once `planned` are measured: the same mean, less deviation.
  [[nodiscard]] virtual std::shared_ptr<const Model> conditioned_on(
      const ModelInputs& planned) const = 0;
  /// The posterior covariance of the field: a row for each of `a`, holding a value for each of `b`.
  /// Past the `exact_limit`, this and `forecast` rest on a coarse summary of the readings.
  [[nodiscard]] virtual std::vector<double> covariance(const ModelInputs& a,
                                                       const ModelInputs& b) const = 0;
  /// `weights`, one a target, make the mean a weighted one. The result may outlive the model.
  [[nodiscard]] virtual std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& targets, std::span<const double> weights) const = 0;
  [[nodiscard]] virtual ModelSummary summary() const = 0;
  /// The few places where the mean has detail finer than `ModelSummary::shortest_length_m`.
  [[nodiscard]] virtual std::vector<Box> fine_detail() const { return {}; }
};

/// One a parameter.
using Models = std::vector<std::shared_ptr<const Model>>;

/// One model a parameter, fitted when first asked for, so a planner pays only for what it uses.
class ModelSource {
 public:
  virtual ~ModelSource() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual const Model& model(std::size_t parameter) const = 0;
};

}  // namespace flotilla

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

class WaterMap;

/// The inputs of a batch of readings or predictions.
struct Sites {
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
};

/// How much doubt would be left at fixed targets after further readings, for trying many plans.
class VarianceForecast {
 public:
  virtual ~VarianceForecast() = default;

  /// The targets' mean variance once `planned` are measured too, in the parameter's units squared.
  /// `gradient`, unless it is empty, gets the derivative by each planned position.
  [[nodiscard]] virtual double mean_variance(const Sites& planned,
                                             std::span<Point> gradient) const = 0;
};

/// A fitted map of one parameter. Immutable, so any thread may use it.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual Prediction predict(const Sites& sites) const = 0;
  /// Cheaper than `predict`, where the deviation is not needed.
  [[nodiscard]] virtual std::vector<double> predict_mean(const Sites& sites) const = 0;
  /// The model as it will be once `planned` are measured: the same mean, less deviation.
  [[nodiscard]] virtual std::shared_ptr<const Model> conditioned_on(const Sites& planned) const = 0;
  /// The posterior covariance of the field: a row for each of `a`, holding a value for each of `b`.
  /// Past the `exact_limit`, this and `forecast` rest on a coarse summary of the readings.
  [[nodiscard]] virtual std::vector<double> covariance(const Sites& a, const Sites& b) const = 0;
  /// `weights`, one a target, make the mean a weighted one. The result may outlive the model.
  [[nodiscard]] virtual std::unique_ptr<const VarianceForecast> forecast(
      const Sites& targets, std::span<const double> weights) const = 0;
  [[nodiscard]] virtual ModelSummary summary() const = 0;
};

/// A kind of model, with its options settled.
class ModelFitter {
 public:
  virtual ~ModelFitter() = default;

  /// Never fails: NaN values are left out, and no readings at all give the prior.
  /// `previous`, from this fitter on a prefix of the same readings, makes the fit cheaper. It is
  /// ignored if any of its values has since changed.
  [[nodiscard]] virtual std::shared_ptr<const Model> fit(const Sites& sites,
                                                         std::span<const double> values,
                                                         const Model* previous) const = 0;
};

/// The options of the model of that name.
std::vector<OptionSpec> model_options(const std::string& name);

/// Knows the names "default" and "thesis". `water` sets the scale, and what lies between places.
Result<std::shared_ptr<const ModelFitter>> make_model_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water);

/// One model a parameter, fitted when first asked for, so a planner pays only for what it uses.
class ModelSource {
 public:
  virtual ~ModelSource() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual const Model& model(std::size_t parameter) const = 0;
};

}  // namespace flotilla

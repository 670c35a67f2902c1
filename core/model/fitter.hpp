#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/model/model.hpp"
#include "core/model/parameter_traits.hpp"
#include "core/options.hpp"
#include "core/result.hpp"

namespace flotilla {

class WaterMap;

/// One parameter's readings, in the order that they were taken.
struct Observations {
  ModelInputs inputs;
  std::span<const double> values;  ///< One for each position; NaN where there is none.
  ParameterTraits traits = {};
  /// The other parameters' values at the same positions, which may prove to be related.
  std::vector<std::span<const double>> others = {};
};

using FitFunction = std::function<std::shared_ptr<const Model>(const Observations&)>;

/// A kind of model, with its options settled.
class ModelFitter {
 public:
  virtual ~ModelFitter() = default;

  /// Never fails: NaN values are left out, and no readings at all give the prior.
  /// `previous`, from this fitter on a prefix of the same readings, makes the fit cheaper. It is
  /// ignored if any of its values has since changed.
  [[nodiscard]] virtual std::shared_ptr<const Model> fit(const Observations& observations,
                                                         const Model* previous) const = 0;

  /// For a parameter of which nothing else is known.
  [[nodiscard]] std::shared_ptr<const Model> fit(const ModelInputs& inputs,
                                                 std::span<const double> values,
                                                 const Model* previous) const {
    return fit(Observations{inputs, values}, previous);
  }
};

/// The options of the model of that name.
std::vector<OptionSpec> model_options(const std::string& name);

/// The same model, for an outline that is no shore, unless its options say otherwise.
Choice without_shoreline(Choice model);

/// Knows the names "default" and "thesis". `water` sets the scale, and what lies between places.
Result<std::shared_ptr<const ModelFitter>> make_model_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water);

}  // namespace flotilla

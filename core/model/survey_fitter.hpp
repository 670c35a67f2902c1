#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/model/fitter.hpp"
#include "core/model/inputs/input_table.hpp"
#include "core/sample.hpp"

namespace flotilla {

/// Samples column by column, as models take them.
struct SampleColumns {
  InputTable inputs;
  std::vector<std::vector<double>> values;  ///< For each parameter, one a row or NaN.

  explicit SampleColumns(std::size_t parameters, std::span<const Sample> samples = {});

  /// It must have a value for each parameter.
  void add(const Sample& sample);
};

/// A kind of model, and what is known of each parameter of a survey.
struct SurveyFitter {
  std::shared_ptr<const ModelFitter> kind;
  std::vector<ParameterTraits> traits;

  /// As `ModelFitter::fit`. The parameter may draw on the others.
  [[nodiscard]] std::shared_ptr<const Model> fit(const SampleColumns& columns,
                                                 std::size_t parameter,
                                                 const Model* previous = nullptr) const;
  /// Fits every parameter. `previous` is empty, or has a model or null for each.
  [[nodiscard]] Models fit_all(std::span<const Sample> samples, const Models& previous = {}) const;
};

}  // namespace flotilla

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "app/map/survey.hpp"
#include "sim/score.hpp"

namespace flotilla::mapping {

/// Each sample's prediction by a model that was tuned and fitted without it.
struct Validation {
  int folds = 0;
  int repeats = 0;
  bool blocks = false;
  Score score;  ///< Over all samples together, averaged over the repeats.
  /// Of R² within each fold, as papers often give it; NaN if the folds are too small.
  double fold_r2_mean = 0;
  double fold_r2_sd = 0;
  std::vector<double>
      held_out;  ///< For each row, from the first repeat; NaN where it has no value.
};

/// Nothing if it was not asked for, or there are too few samples.
std::optional<Validation> cross_validate(const ModelFitter& fitter, const Survey& survey,
                                         std::size_t parameter, const ValidationOptions& options);

}  // namespace flotilla::mapping

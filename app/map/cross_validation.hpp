#pragma once

#include <optional>
#include <vector>

#include "app/map/survey.hpp"
#include "sim/score.hpp"

namespace flotilla::mapping {

/// Over all folds of all repeats.
struct Spread {
  double mean = 0;
  double sd = 0;
};

/// Taken within each fold, as papers often give them. R² is NaN if the folds are too small.
struct FoldScores {
  Spread r2;
  Spread mae;
};

/// Each sample's prediction by a model that was tuned and fitted without it.
struct Validation {
  int folds = 0;
  int repeats = 0;
  bool blocks = false;
  /// Over all samples together, averaged over the repeats. Intervals include the sensor's noise.
  Score score;
  FoldScores held = {};
  /// On the rows that were fitted, which shows how closely they are followed.
  FoldScores training = {};
  /// For each row, from the first repeat; NaN where it has no value.
  std::vector<double> held_out;
};

/// Nothing if it was not asked for, or there are too few samples.
std::optional<Validation> cross_validate(const SurveyFitter& fitter, const Survey& survey,
                                         std::size_t parameter, const ValidationOptions& options);

}  // namespace flotilla::mapping

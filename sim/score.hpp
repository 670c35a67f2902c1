#pragma once

#include <optional>
#include <span>

#include "core/model/model.hpp"
#include "sim/world/field.hpp"

namespace flotilla {

/// How well a map matches the truth.
struct Score {
  double r2 = 0;  ///< NaN if the truth is the same everywhere.
  double rmse = 0;
  double coverage = 0;  ///< The share of places where the 95% interval holds the truth.
};

Score score(std::span<const double> truth, const Prediction& prediction);

/// Averaged over the parameters, at `places` and at one mission time.
Score mean_score(const Models& models, const Field& field, std::span<const Point> places,
                 double time_s);

}  // namespace flotilla

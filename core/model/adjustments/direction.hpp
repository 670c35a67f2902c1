#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Fits a direction by its sine and cosine, so that 350° and 10° average to north. Means run from 0
/// to `traits.period`, which must be set.
std::shared_ptr<const Model> fit_direction(const Observations& observations,
                                           const FitFunction& fit_component);

}  // namespace flotilla

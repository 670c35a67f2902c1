#pragma once

#include <memory>

#include "core/model/fitter.hpp"
#include "core/model/inputs/shoreline.hpp"

namespace flotilla {

/// Fits a field whose value at the waterline is known: `traits.shore_value`, which must be set.
///
/// The field is that value plus a taper times a free field. The taper is 0 on the shore and rises
/// to 1, in the shape that suits the readings best, and `fit_free` fits the free field. Made-up
/// readings along the shore would instead mislead the tuning, and make the map ring beside them.
std::shared_ptr<const Model> fit_with_shore_value(const Observations& observations,
                                                  std::shared_ptr<const Shoreline> shoreline,
                                                  const FitFunction& fit_free);

}  // namespace flotilla

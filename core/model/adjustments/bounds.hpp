#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Keeps the mean within the stated bounds, and widens the deviation by the systematic error and,
/// below a limit of detection, by what such readings leave open.
std::shared_ptr<const Model> within_stated_bounds(std::shared_ptr<const Model> model,
                                                  const Observations& observations);

/// Keeps the mean near the range of the readings, and of their sign if they all share one and no
/// bound on that side is stated. Where it does pass them, the deviation grows to match.
std::shared_ptr<const Model> near_the_readings(std::shared_ptr<const Model> model,
                                               const Observations& observations);

}  // namespace flotilla

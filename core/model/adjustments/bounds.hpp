#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Keeps the mean within the stated bounds. Below a limit of detection, it widens the deviation to
/// what such readings leave open.
std::shared_ptr<const Model> within_stated_bounds(std::shared_ptr<const Model> model,
                                                  const Observations& observations);

/// Widens the deviation by an error that all readings may share, which no fit can see.
std::shared_ptr<const Model> with_systematic_error(std::shared_ptr<const Model> model, double sd);

/// Keeps the mean below the limit of detection wherever the nearest reading is. A fit is given a
/// stand-in for such readings, and would drift back up to the field's mean away from them.
std::shared_ptr<const Model> below_limit_by_non_detects(std::shared_ptr<const Model> model,
                                                        const Observations& observations);

/// Keeps the mean near the range of the readings, and of their sign if they all share one and no
/// bound on that side is stated. Where it does pass them, the deviation grows to match.
std::shared_ptr<const Model> near_the_readings(std::shared_ptr<const Model> model,
                                               const Observations& observations);

}  // namespace flotilla

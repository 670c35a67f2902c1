#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

/// Fits as `kind` does, but borrows readings only where a relation is all but certain. A plan that
/// counted on a false one would leave water unmeasured.
std::shared_ptr<const ModelFitter> for_planning(std::shared_ptr<const ModelFitter> kind,
                                                const WaterMap& water);

}  // namespace flotilla

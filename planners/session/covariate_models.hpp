#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

class Land;

/// As `make_model_fitter`, but its models look up the land's covariates at each position, so that
/// planners and maps need know nothing of them. `land` may be null.
Result<std::shared_ptr<const ModelFitter>> make_land_fitter(
    const Choice& choice, const std::shared_ptr<const WaterMap>& water,
    const std::shared_ptr<const Land>& land);

}  // namespace flotilla

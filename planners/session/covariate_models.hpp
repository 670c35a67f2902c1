#pragma once

#include <memory>

#include "core/model/fitter.hpp"

namespace flotilla {

class SurveyArea;

/// As `make_model_fitter`, but its models look up the land's covariates at each position, so that
/// planners and maps need know nothing of them.
Result<std::shared_ptr<const ModelFitter>> make_area_fitter(
    const Choice& choice, const std::shared_ptr<const SurveyArea>& area);

}  // namespace flotilla

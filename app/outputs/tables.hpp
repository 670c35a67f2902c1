#pragma once

#include <string>
#include <vector>

#include "app/analysis/final_models.hpp"
#include "app/outputs/tracks.hpp"

namespace flotilla {

std::string samples_csv(const ScreenedSamples& screened, const Scenario& scenario);
std::string events_csv(const pb::Record& record);

}  // namespace flotilla

#pragma once

#include <string>
#include <vector>

#include "app/outputs/tables.hpp"
#include "app/outputs/text/survey_words.hpp"
#include "core/water/launches.hpp"

namespace flotilla {

/// The water that no boat could get to from where its track began, on one battery.
UnreachedWater unreached_water(const std::vector<Track>& tracks, const Scenario& scenario);

/// Lines for the closing summary. Empty if the boats could reach nearly all of the water.
std::string describe(UnreachedWater unreached, const SurveyWords& words);

}  // namespace flotilla

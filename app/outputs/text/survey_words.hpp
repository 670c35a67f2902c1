#pragma once

#include <filesystem>
#include <string>

#include "messages/scenario.hpp"

namespace flotilla {

/// What the reader is told that a mission surveyed, and with what.
struct SurveyWords {
  std::string place;  ///< The map's name.
  std::string ground = "water";
  std::string vehicle = "boat";

  /// A lake may have covariates too, so only sites or terrain make it land.
  explicit SurveyWords(const Scenario& scenario) {
    const pb::Mission& mission = scenario.mission;
    const std::filesystem::path file =
        mission.map().file().empty() ? mission.truth().file() : mission.map().file();
    place = file.empty() ? "Built-in lake" : file.stem().string();
    const LandSpec& land = scenario.area().land();
    if (land.sites.empty() && !land.terrain) return;
    ground = "land";
    vehicle = "vehicle";
  }
};

}  // namespace flotilla

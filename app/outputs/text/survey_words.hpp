#pragma once

#include <filesystem>
#include <string>

#include "messages/mission/mission_settings.hpp"

namespace flotilla {

/// What the reader is told that a mission surveyed, and with what.
struct SurveyWords {
  std::string place;  ///< The map's name.
  std::string ground = "water";
  std::string vehicle = "boat";
  std::string margin = "Shore margin";

  explicit SurveyWords(const Scenario& scenario) {
    const pb::Mission& mission = scenario.mission;
    const std::filesystem::path file =
        mission.map().file().empty() ? mission.truth().file() : mission.map().file();
    place = file.empty() ? "Built-in lake" : file.stem().string();
    if (ground_of(mission) == Ground::kWater) return;
    ground = "land";
    vehicle = "vehicle";
    margin = "Edge margin";
  }
};

}  // namespace flotilla

#pragma once

#include <string>
#include <vector>

#include "app/analysis/final_models.hpp"

namespace flotilla {

/// The path that a boat travelled while it kept one journal.
struct Track {
  std::string boat;
  std::string journal;
  std::vector<const pb::Entry*> points;  ///< Into the record.
};

/// In order of boat.
std::vector<Track> tracks_of(const pb::Record& record);

std::string samples_csv(const ScreenedSamples& screened, const Scenario& scenario);
std::string events_csv(const pb::Record& record);
std::string tracks_geojson(const std::vector<Track>& tracks, const Scenario& scenario);

}  // namespace flotilla

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/mission/closest_approach.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The path that a boat travelled while it kept one journal.
struct Track {
  std::string boat;
  std::string journal;
  std::vector<const pb::Entry*> points;  ///< Into the record.
};

/// In order of boat.
std::vector<Track> tracks_of(const pb::Record& record);

/// How far the boat had sailed on this track by `time_s`.
double sailed_m(const Track& track, double time_s);

/// Between two boats that were afloat. Its indices are into `tracks`.
std::optional<Approach> closest_approach(const std::vector<Track>& tracks);

std::string tracks_csv(const std::vector<Track>& tracks, const Scenario& scenario);
std::string tracks_geojson(const std::vector<Track>& tracks, const Scenario& scenario);

}  // namespace flotilla

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/land/survey_area.hpp"
#include "core/mission/drift.hpp"
#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// What is read from a mission's files. Cheap to copy, and shared by all runs on the same lake.
struct Geography {
  std::shared_ptr<const SurveyArea> area;
  std::shared_ptr<const std::vector<Raster>> truth;  ///< Empty for a made-up field.
  /// For each parameter, its true value at each of the area's sites. Null unless they are replayed.
  std::shared_ptr<const std::vector<std::vector<double>>> site_truth = {};
  /// Of wind and current. Everyone knows it, as from a forecast.
  std::shared_ptr<const Drift> drift = std::make_shared<Drift>();
};

/// All that is fixed for a mission: a mission spec, in the form that programs work with.
struct Scenario {
  std::string id;
  double started_utc_s = 0;
  pb::Mission mission;  ///< With parameters, range and the other defaults filled in.
  Geography geography;
  std::shared_ptr<const std::string> networks = {};  ///< The file that `mission.networks` names.

  [[nodiscard]] const SurveyArea& area() const { return *geography.area; }
  /// All that is mapped. A vehicle steers by its own workspace, which may be less.
  [[nodiscard]] const WaterMap& water() const { return *area().map(); }
  [[nodiscard]] const Workspace& workspace_of(const std::string& vehicle) const {
    return area().workspace_of(vehicle);
  }
};

using PolygonMessages = google::protobuf::RepeatedPtrField<pb::MissionSpec::Polygon>;
void write_polygons(const std::vector<Polygon>& polygons, PolygonMessages& messages);

pb::MissionSpec to_mission_spec(const Scenario& scenario, bool with_truth = true);
Result<Scenario> from_mission_spec(const pb::MissionSpec& mission_spec);

/// Bit i is set if parameter i is among `names`. No names means all.
Result<std::uint64_t> parameter_mask(const pb::Mission& mission,
                                     const std::vector<std::string>& names);

/// The part of the drift that the mission gives as speeds and directions.
Point steady_drift(const pb::Mission& mission);

/// The parameter that `mission.focus` names, or else the first.
std::size_t focus_of(const pb::Mission& mission);

/// The place in the local frame. One that is just on land moves to the nearest navigable water.
/// Any other that is not on open water fails, with the likely cause or the nearest valid place.
Result<Point> locate(const pb::Place& place, const Workspace& water);

}  // namespace flotilla

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/water/water_map.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// What is read from a mission's files. Cheap to copy, and shared by all runs on the same lake.
struct Site {
  std::shared_ptr<const WaterMap> water;
  std::shared_ptr<const std::vector<Raster>> truth;  ///< Empty for a made-up field.
};

/// All that is fixed for a mission: a briefing, in the form that programs work with.
struct Scenario {
  std::string id;
  double started_utc_s = 0;
  pb::Mission mission;  ///< With parameters, range and the other defaults filled in.
  Site site;

  [[nodiscard]] const WaterMap& water() const { return *site.water; }
};

using PolygonMessages = google::protobuf::RepeatedPtrField<pb::Briefing::Polygon>;
void write_polygons(const std::vector<Polygon>& polygons, PolygonMessages& messages);

pb::Briefing to_briefing(const Scenario& scenario, bool with_truth = true);
Result<Scenario> from_briefing(const pb::Briefing& briefing);

/// Bit i is set if parameter i is among `names`. No names means all.
Result<std::uint64_t> parameter_mask(const pb::Mission& mission,
                                     const std::vector<std::string>& names);

/// Fails, with the likely cause, unless the place is on the water.
Result<Point> locate(const pb::Place& place, const WaterMap& water);

}  // namespace flotilla

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/planner.hpp"

namespace flotilla {

/// A mission as it stands when its outputs are written. The true field is nowhere in it.
struct MissionOutcome {
  const WaterMap& water;
  const MissionGoal& goal;
  std::span<const Sample> samples;                       ///< Flagged readings are NaN.
  std::span<const std::shared_ptr<const Model>> models;  ///< Those of the maps, one a parameter.
  const std::string& memory;                             ///< What the last plan saved.
  double time_s = 0;                                     ///< That the maps are for.
};

/// A result of a planner's own. Any part may be empty.
struct Finding {
  std::string summary = {};                                 ///< A line for the terminal.
  std::vector<std::pair<std::string, double>> values = {};  ///< For findings.json.
  // For overlays/planner-NAME.geojson, which the report draws.
  Path points = {};
  std::vector<Path> lines = {};
};

struct CustomOutput {
  std::string name;  ///< Its key in findings.json.
  std::function<Result<Finding>(const MissionOutcome&)> compute;
};

enum class Extreme { kMaximum, kMinimum };
enum class Side { kAbove, kBelow };

/// What a mission with this planner writes beside the maps. All are of the focus parameter.
struct PlannerOutputs {
  /// Where the map peaks, and how surely.
  std::optional<Extreme> best_place = {};
  /// The water on this side of a level, even with no threshold. Any mission with one gets it.
  std::optional<Side> level_set = {};
  /// Whether boats are meant to follow a contour, so that the summary says if none did.
  bool followed_contour = false;
  std::vector<CustomOutput> custom = {};
};

}  // namespace flotilla

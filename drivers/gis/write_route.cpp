#include "drivers/gis/write_route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace flotilla {
namespace {

// Numbers from MAVLink's common message set.
constexpr int kNavWaypoint = 16;
constexpr int kDoChangeSpeed = 178;
constexpr int kGroundSpeed = 1;
constexpr int kSameThrottle = -1;
constexpr int kFrameGlobal = 0;
constexpr int kFrameMission = 2;
constexpr int kFrameAboveHome = 3;
constexpr int kAutopilotArduPilot = 3;
constexpr int kTypeSurfaceBoat = 11;

constexpr int kQgcAltitudeRelative = 1;

/// Rover takes a speed only while it is making for a waypoint. It runs the first item before it
/// sets out, and the second just after. Other firmware may heed the first.
constexpr int kSpeedItems = 2;
constexpr std::size_t kLeadingItems = 1 + kSpeedItems;  // With home.

/// ArduPilot drops the fraction, which would cut a sample short.
int whole_seconds(double hold_s) {
  constexpr double kLongestHoldS = UINT16_MAX;
  return static_cast<int>(std::min(std::ceil(hold_s), kLongestHoldS));
}

std::string wpl_row(int index, int frame, const AutopilotWaypoint& waypoint) {
  return fmt::format("{}\t{}\t{}\t{}\t{}\t0\t0\t0\t{:.8f}\t{:.8f}\t0\t1\n", index,
                     index == 0 ? 1 : 0, frame, kNavWaypoint, whole_seconds(waypoint.hold_s),
                     waypoint.position.lat, waypoint.position.lon);
}

}  // namespace

std::vector<AutopilotRoute> split_route(const AutopilotRoute& route, std::size_t max_items) {
  std::vector<AutopilotRoute> parts;
  AutopilotRoute rest = route;
  do {
    const std::size_t count = std::min(rest.waypoints.size(), max_items - kLeadingItems);
    parts.push_back({rest.home, rest.waypoints.first(count), rest.speed_mps});
    if (count > 0) rest.home = rest.waypoints[count - 1].position;
    rest.waypoints = rest.waypoints.subspan(count);
  } while (!rest.waypoints.empty());
  return parts;
}

std::string qgc_plan_text(const AutopilotRoute& route) {
  using Json = nlohmann::json;
  // Mission Planner takes no null among the parameters.
  Json items = Json::array();
  for (int item = 1; item <= kSpeedItems; ++item) {
    items.push_back({{"type", "SimpleItem"},
                     {"command", kDoChangeSpeed},
                     {"frame", kFrameMission},
                     {"autoContinue", true},
                     {"doJumpId", item},
                     {"params", {kGroundSpeed, route.speed_mps, kSameThrottle, 0, 0, 0, 0}}});
  }
  for (const auto& [position, hold_s] : route.waypoints) {
    items.push_back({{"type", "SimpleItem"},
                     {"command", kNavWaypoint},
                     {"frame", kFrameAboveHome},
                     {"autoContinue", true},
                     {"doJumpId", items.size() + 1},
                     {"params", {whole_seconds(hold_s), 0, 0, 0, position.lat, position.lon, 0}},
                     {"Altitude", 0},
                     {"AltitudeMode", kQgcAltitudeRelative},
                     {"AMSLAltAboveTerrain", nullptr}});
  }
  // It serves only to estimate the time, and Mission Planner reads it as an integer.
  const long shown_speed_mps = std::max(1L, std::lround(route.speed_mps));
  const Json plan = {
      {"fileType", "Plan"},
      {"version", 1},
      {"groundStation", "Flotilla"},
      {"mission",
       {{"version", 2},
        {"firmwareType", kAutopilotArduPilot},
        {"vehicleType", kTypeSurfaceBoat},
        {"cruiseSpeed", shown_speed_mps},
        {"hoverSpeed", shown_speed_mps},
        {"globalPlanAltitudeMode", kQgcAltitudeRelative},
        {"plannedHomePosition", {route.home.lat, route.home.lon, 0}},
        {"items", items}}},
      {"geoFence", {{"version", 2}, {"polygons", Json::array()}, {"circles", Json::array()}}},
      {"rallyPoints", {{"version", 2}, {"points", Json::array()}}}};
  return plan.dump(2) + "\n";
}

std::string qgc_wpl_text(const AutopilotRoute& route) {
  // ArduPilot overwrites row 0 with its home.
  std::string text = "QGC WPL 110\n" + wpl_row(0, kFrameGlobal, {route.home});
  int index = 0;
  while (index < kSpeedItems) {
    text += fmt::format("{}\t0\t{}\t{}\t{}\t{:g}\t{}\t0\t0\t0\t0\t1\n", ++index, kFrameMission,
                        kDoChangeSpeed, kGroundSpeed, route.speed_mps, kSameThrottle);
  }
  for (const AutopilotWaypoint& waypoint : route.waypoints)
    text += wpl_row(++index, kFrameAboveHome, waypoint);
  return text;
}

}  // namespace flotilla

#include "drivers/gis/write_route.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace flotilla {
namespace {

// Numbers from MAVLink's common message set.
constexpr int kNavWaypoint = 16;
constexpr int kFrameGlobal = 0;
constexpr int kFrameAboveHome = 3;
constexpr int kAutopilotArduPilot = 3;
constexpr int kTypeSurfaceBoat = 11;

constexpr int kQgcAltitudeRelative = 1;

std::string wpl_row(int index, int frame, const AutopilotWaypoint& waypoint) {
  return fmt::format("{}\t{}\t{}\t{}\t{:g}\t0\t0\t0\t{:.8f}\t{:.8f}\t0\t1\n", index,
                     index == 0 ? 1 : 0, frame, kNavWaypoint, waypoint.hold_s,
                     waypoint.position.lat, waypoint.position.lon);
}

}  // namespace

std::string qgc_plan_text(const AutopilotRoute& route) {
  using Json = nlohmann::json;
  Json items = Json::array();
  for (const auto& [position, hold_s] : route.waypoints) {
    items.push_back({{"type", "SimpleItem"},
                     {"command", kNavWaypoint},
                     {"frame", kFrameAboveHome},
                     {"autoContinue", true},
                     {"doJumpId", items.size() + 1},
                     {"params", {hold_s, 0, 0, nullptr, position.lat, position.lon, 0}},
                     {"Altitude", 0},
                     {"AltitudeMode", kQgcAltitudeRelative},
                     {"AMSLAltAboveTerrain", nullptr}});
  }
  const Json plan = {
      {"fileType", "Plan"},
      {"version", 1},
      {"groundStation", "Flotilla"},
      {"mission",
       {{"version", 2},
        {"firmwareType", kAutopilotArduPilot},
        {"vehicleType", kTypeSurfaceBoat},
        {"cruiseSpeed", route.speed_mps},
        {"hoverSpeed", route.speed_mps},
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
  for (const AutopilotWaypoint& waypoint : route.waypoints)
    text += wpl_row(++index, kFrameAboveHome, waypoint);
  return text;
}

}  // namespace flotilla

#include "app/outputs/geo/routes.hpp"

#include <map>

#include "core/water/local_frame.hpp"
#include "drivers/gis/write_route.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla {
namespace {

Result<std::vector<AutopilotWaypoint>> waypoints_of(const Scenario& scenario, Point home,
                                                    const Path& stops) {
  const WaterMap& water = scenario.water();
  std::vector<AutopilotWaypoint> waypoints;
  Point position = home;
  const auto sail_to = [&](Point place, double hold_s) -> Result<> {
    const std::optional<Path> leg = water.route(std::exchange(position, place), place);
    if (!leg) return failed("there is no way by water to one of its stops");
    for (std::size_t i = 1; i + 1 < leg->size(); ++i)
      waypoints.push_back({to_lon_lat(*water.spec().origin, (*leg)[i])});
    waypoints.push_back({to_lon_lat(*water.spec().origin, place), hold_s});
    return {};
  };
  for (const Point stop : stops) FLOTILLA_TRY(sail_to(stop, scenario.mission.fleet().dwell_s()));
  if (scenario.mission.fleet().must_return()) FLOTILLA_TRY(sail_to(home, 0));
  return waypoints;
}

/// A crew must not find the files of another split beside the new ones.
void remove_parts(const std::string& stem) {
  for (const char* suffix : {".plan", ".waypoints"}) {
    std::filesystem::remove(stem + suffix);
    for (int part = 1; std::filesystem::remove(fmt::format("{}.part-{}{}", stem, part, suffix));)
      ++part;
  }
}

Result<> write_parts(const std::string& stem, const std::vector<AutopilotRoute>& parts) {
  remove_parts(stem);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string name = parts.size() == 1 ? stem : fmt::format("{}.part-{}", stem, i + 1);
    FLOTILLA_TRY(replace_file(name + ".plan", qgc_plan_text(parts[i])));
    FLOTILLA_TRY(replace_file(name + ".waypoints", qgc_wpl_text(parts[i])));
  }
  return {};
}

}  // namespace

Result<> write_routes(const std::filesystem::path& folder, const Scenario& scenario,
                      const pb::Record& record, std::size_t max_items) {
  const auto& origin = scenario.water().spec().origin;
  if (!origin)
    return invalid("the map has no georeference, so no autopilot could follow its routes");
  std::map<std::string, Path> stops;
  for (const pb::StoredEntry& stored : record.entries()) {
    const pb::Entry& entry = stored.entry();
    if (entry.has_sample() && !entry.sample().under_way())
      stops[stored.boat()].push_back(from_message(entry.position()));
  }
  std::filesystem::create_directories(folder);
  for (const pb::Member& boat : record.members()) {
    const Point home = from_message(boat.report().home());
    const auto waypoints =
        FLOTILLA_TRY(in_context(boat.name(), waypoints_of(scenario, home, stops[boat.name()])));
    const AutopilotRoute route{to_lon_lat(*origin, home), waypoints, boat.report().speed_mps()};
    FLOTILLA_TRY(write_parts(folder / safe_file_name(boat.name()), split_route(route, max_items)));
  }
  return {};
}

}  // namespace flotilla

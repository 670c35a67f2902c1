#include "app/web/data/page_json.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "actors/runtime/timing.hpp"
#include "app/outputs/tables.hpp"
#include "app/outputs/without_folders.hpp"
#include "app/shell/settings.hpp"
#include "app/web/data/progress.hpp"
#include "app/web/page.hpp"
#include "core/water/local_frame.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/record/names.hpp"
#include "messages/wire/validate.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla::web {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxShapeVertices = 40'000;
constexpr std::size_t kMaxTrackPoints = 200'000;
constexpr std::size_t kMaxRoutePoints = 20'000;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double tenths(double value) { return std::round(value * 10) / 10; }

void add_point(Point point, Json& flat) {
  flat.push_back(tenths(point.x));
  flat.push_back(tenths(point.y));
}

/// The paths as flat lists of x and y. Past `limit` vertices, close neighbours are left out.
Json paths_json(const std::vector<const Path*>& paths, std::size_t limit) {
  std::size_t vertices = 0;
  double total_m = 0;
  for (const Path* path : paths) {
    vertices += path->size();
    total_m += path_length_m(*path);
  }
  const double gap_m = vertices > limit ? total_m / static_cast<double>(limit) : 0;
  Json list = Json::array();
  for (const Path* path : paths) {
    Json& flat = list.emplace_back(Json::array());
    const Point* last = nullptr;
    for (const Point& point : *path) {
      if (last != nullptr && &point != &path->back() && distance_m(*last, point) < gap_m) continue;
      add_point(point, flat);
      last = &point;
    }
  }
  return list;
}

/// Longitude and latitude on a lattice over the bounds, between which the page interpolates.
Json graticule_json(LonLat origin, Box bounds) {
  constexpr int kSteps = 16;
  const Point step = (bounds.max - bounds.min) * (1.0 / kSteps);
  Json json = {{"steps", kSteps}};
  for (int row = 0; row <= kSteps; ++row) {
    for (int column = 0; column <= kSteps; ++column) {
      const LonLat place = to_lon_lat(origin, bounds.min + Point{column * step.x, row * step.y});
      json["lon"].push_back(origin.lon + std::remainder(place.lon - origin.lon, 360));
      json["lat"].push_back(place.lat);
    }
  }
  return json;
}

Json overlay_json(const Overlay& overlay) {
  std::vector<const Path*> lines;
  for (const Overlay::Feature& feature : overlay.features) {
    for (const Path& line : feature.lines) lines.push_back(&line);
  }
  Json json = {{"name", overlay.name},
               {"lines", paths_json(lines, kMaxShapeVertices)},
               {"points", Json::array()}};
  if (overlay.parameter) json["parameter"] = *overlay.parameter;
  if (overlay.from_s) json["from_s"] = *overlay.from_s;
  for (const Overlay::Feature& feature : overlay.features) {
    for (const Point point : feature.points) {
      json["points"].push_back(
          {{"x", tenths(point.x)}, {"y", tenths(point.y)}, {"label", feature.label}});
    }
  }
  return json;
}

Json mission_json(const pb::Mission& mission, std::optional<LonLat> origin) {
  Json json = {{"toml", to_toml(without_folders(mission))},
               {"reserve", mission.fleet().must_return() ? mission.fleet().reserve() : 0},
               {"faults", Json::array()}};
  if (const pb::RadioSettings& radio = mission.radio(); radio.has_range_m()) {
    const Point base = to_frame(origin, {radio.base().x(), radio.base().y()}).value_or(Point{});
    json["radio"] = {{"x", base.x}, {"y", base.y}, {"range_m", radio.range_m()}};
  }
  for (const pb::Fault& fault : scheduled_faults(mission)) {
    if (fault.kind() == pb::Fault::JOIN) continue;
    json["faults"].push_back(
        {{"time_s", fault.at_s()},
         {"end_s", fault_kind(fault.kind()).lasts ? end_of(fault) : fault.at_s()},
         {"target", fault.target()},
         {"text", describe(fault)}});
  }
  for (const FaultKind& kind : fault_kinds()) {
    if (!kind.is_live() || kind.kind == pb::Fault::JOIN) continue;
    json["fault_kinds"].push_back({{"name", fault_name(kind.kind)},
                                   {"lasts", kind.lasts},
                                   {"size", kind.default_size},
                                   {"min_size", kind.min_size},
                                   {"max_size", kind.max_size},
                                   {"size_meaning", kind.size_meaning},
                                   {"suits_coordinator", kind.suits_coordinator}});
  }
  return json;
}

/// Little-endian 16-bit steps from `low` to `high`, in base64. The top step stands for no value.
Json layer_json(std::span<const double> values) {
  constexpr int kNoValue = 0xffff;
  double low = INFINITY;
  double high = -INFINITY;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return nullptr;
  const double steps_per_unit = high > low ? (kNoValue - 1) / (high - low) : 0;
  std::string bytes;
  for (const double value : values) {
    const long step = std::isfinite(value) ? std::lround((value - low) * steps_per_unit) : kNoValue;
    bytes += {static_cast<char>(step & 0xff), static_cast<char>(step >> 8)};
  }
  return {{"low", low}, {"high", high}, {"steps", base64(bytes)}};
}

Json grid_json(const CoarseGrid& coarse) {
  std::vector<std::uint32_t> runs;
  for (const std::uint32_t cell : coarse.cells) {
    if (runs.empty() || runs.back() != cell) runs.insert(runs.end(), {cell, cell});
    ++runs.back();
  }
  const Grid& grid = coarse.grid;
  return {{"west", grid.north_west.x}, {"north", grid.north_west.y}, {"cell_m", grid.cell_m},
          {"columns", grid.columns},   {"rows", grid.rows},          {"runs", runs}};
}

Json layers_json(const Layers& layers) {
  Json json = {{"readings", layers.readings},
               {"mean_sd", layers.mean_sd},
               {"mean", layer_json(layers.map.mean)},
               {"sd", layer_json(layers.map.sd)},
               {"truth", layer_json(layers.truth)}};
  if (layers.score) json["score"] = {{"r2", layers.score->r2}, {"rmse", layers.score->rmse}};
  for (const auto& [name, unit, values] : layers.extra)
    json["extra"].push_back({{"name", name}, {"unit", unit}, {"layer", layer_json(values)}});
  return json;
}

Json track_json(const Track& track, std::size_t stride) {
  Json flat = Json::array();
  for (std::size_t i = 0; i < track.points.size(); ++i) {
    if (i % stride != 0 && i + 1 != track.points.size()) continue;
    const pb::Entry& entry = *track.points[i];
    flat.push_back(tenths(entry.time_s()));
    add_point(from_message(entry.position()), flat);
    flat.push_back(std::lround(entry.track().travelled_m()));
    flat.push_back(std::lround(entry.track().range_left_m()));
  }
  return {{"boat", track.boat}, {"points", std::move(flat)}};
}

Json sample_json(const pb::StoredEntry& stored) {
  const pb::Entry& entry = stored.entry();
  Json row = Json::array({stored.boat(), entry.time_s()});
  add_point(from_message(entry.position()), row);
  for (const double value : entry.sample().values())
    row.push_back(std::strtod(fmt::format("{:.7g}", value).c_str(), nullptr));
  return row;
}

Json event_json(const pb::Event& event) {
  return Json::array({event.time_s(), name_of(event.kind()), event.boat(),
                      without_folders(event.reason()),
                      event.has_boat_state() ? Json(name_of(event.boat_state())) : Json(),
                      event.has_trouble() ? Json(without_folders(event.trouble())) : Json()});
}

Json region_json(const pb::Region& region) {
  Json flat = Json::array();
  for (const float at_m : region.xy_m()) flat.push_back(tenths(at_m));
  return Json::array({region.time_s(), region.boat(), std::move(flat)});
}

Json boat_json(const pb::Status::Boat& boat, std::size_t route_points) {
  const pb::Report& report = boat.report();
  Path route;
  for (const auto& waypoint : boat.task().route().waypoints())
    route.push_back(from_message(waypoint.position()));
  if (report.task_done()) route.clear();
  Json json = {{"name", boat.name()},
               {"state", name_of(boat.state())},
               {"x", tenths(report.position().x())},
               {"y", tenths(report.position().y())},
               {"heading_rad", std::round(report.heading_rad() * 100) / 100},
               {"range_left_m", std::lround(report.range_left_m())},
               {"travelled_m", std::lround(report.travelled_m())},
               {"samples", boat.samples()},
               {"silent_s", tenths(boat.silent_s())},
               {"holds_water", boat.holds_water()},
               {"trouble", report.trouble()},
               {"route", paths_json({&route}, route_points)[0]}};
  for (const auto& [flag, is_set] : {std::pair{"real", report.real()},
                                     {"exhausted", report.exhausted()},
                                     {"recharging", report.recharging()},
                                     {"unheard", boat.unheard()},
                                     {"recalled", boat.recalled()},
                                     {"held", boat.held()},
                                     {"lacks_zones", boat.lacks_zones()}}) {
    if (is_set) json[flag] = true;
  }
  return json;
}

Json zones_json(const pb::Zones& zones) {
  Json list = Json::array();
  for (const pb::Zones::Zone& zone : zones.zones()) {
    Json& json = list.emplace_back(Json{{"name", zone.name()}, {"ring", Json::array()}});
    for (const pb::Point& corner : zone.ring()) add_point(from_message(corner), json["ring"]);
    if (zone.has_weight()) json["weight"] = zone.weight();
  }
  return list;
}

/// A fault on many boats is stored once for each, and listed once for all.
Json active_faults_json(const pb::Status& status) {
  std::map<std::tuple<double, int, double, double>, Json> groups;
  for (const pb::Fault& fault : status.faults()) {
    Json& group = groups[{fault.at_s(), fault.kind(), end_of(fault), size_of(fault)}];
    if (group.is_null()) {
      group = {{"kind", fault_name(fault.kind())},
               {"size", size_of(fault)},
               {"from_s", fault.at_s()},
               {"left_s", fault.has_for_s() ? Json(end_of(fault) - status.time_s()) : Json()}};
    }
    group["targets"].push_back(fault.target());
  }
  Json list = Json::array();
  for (auto& [key, group] : groups) list.push_back(std::move(group));
  return list;
}

Json progress_json(const pb::Status& status, const Scenario& scenario) {
  constexpr const char* kLimits[] = {"range", "samples", "duration", "return"};
  const std::optional<Progress> progress = estimate_progress(status, scenario);
  if (!progress) return nullptr;
  return {{"share", progress->share},
          {"left_s", progress->left_s},
          {"limit", kLimits[static_cast<int>(progress->limit)]},
          {"may_end_sooner",
           scenario.mission.has_target_sd() && progress->limit != Progress::Limit::kReturn}};
}

}  // namespace

std::string setting_json(const Setting& setting) {
  const Box& box = setting.bounds;
  Json json = {{"title", setting.title},
               {"headline", without_folders(setting.headline)},
               {"ground", setting.ground},
               {"bounds", {box.min.x, box.min.y, box.max.x, box.max.y}},
               {"water", paths_json(rings_of(setting.water), kMaxShapeVertices)},
               {"keep_out", paths_json(rings_of(setting.keep_out), kMaxShapeVertices)},
               {"parameters", Json::array()},
               {"facts", Json::array()},
               {"overlays", Json::array()}};
  if (!setting.findings_json.empty()) json["findings"] = Json::parse(setting.findings_json);
  if (setting.origin) json["graticule"] = graticule_json(*setting.origin, box);
  if (setting.mission != nullptr) json["mission"] = mission_json(*setting.mission, setting.origin);
  for (const auto& [name, unit, bands] : setting.parameters) {
    // "1" is how the CF conventions mark a quantity that has no unit.
    json["parameters"].push_back({{"name", name}, {"unit", unit == "1" ? "" : unit}});
  }
  for (const Fact& fact : setting.facts)
    json["facts"].push_back(Json::array({fact.label, without_folders(fact.value)}));
  for (const std::string& problem : setting.overlays.problems)
    json["facts"].push_back(Json::array({"Overlay", without_folders(problem)}));
  for (const Overlay& overlay : setting.overlays.drawn)
    json["overlays"].push_back(overlay_json(overlay));
  return text_of(json);
}

std::string history_json(const pb::Record& record) {
  Json json = {{"tracks", Json::array()},
               {"samples", Json::array()},
               {"events", Json::array()},
               {"regions", Json::array()}};
  const std::size_t stride = 1 + record.entries_size() / kMaxTrackPoints;
  for (const Track& track : tracks_of(record)) json["tracks"].push_back(track_json(track, stride));
  for (const pb::StoredEntry& stored : record.entries()) {
    if (stored.entry().has_sample()) json["samples"].push_back(sample_json(stored));
  }
  for (const pb::Event& event : record.events()) {
    json["events"].push_back(event_json(event));
  }
  for (const pb::Region& region : record.regions()) json["regions"].push_back(region_json(region));
  return text_of(json);
}

std::string maps_json(std::span<const Frame> frames, std::span<const std::string> flags) {
  Json json = {{"grids", Json::array()}, {"frames", Json::array()}, {"flags", Json::object()}};
  const CoarseGrid* last_grid = nullptr;
  for (const Frame& frame : frames) {
    Json item = {
        {"time_s", frame.time_s}, {"samples", frame.samples}, {"parameters", Json::array()}};
    if (frame.grid) {
      if (frame.grid.get() != last_grid) json["grids"].push_back(grid_json(*frame.grid));
      last_grid = frame.grid.get();
      item["grid"] = json["grids"].size() - 1;
    }
    for (const Layers& layers : frame.parameters) item["parameters"].push_back(layers_json(layers));
    json["frames"].push_back(std::move(item));
  }
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].empty()) json["flags"][std::to_string(i)] = flags[i];
  }
  return text_of(json);
}

std::string fleet_json(const pb::Status& status, const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  const Timing timing(mission.link(), status.time_scale(),
                      radio_period_s(mission, status.boats_size()));
  Json json = {{"stage", name_of(status.stage())},
               {"time_s", status.time_s()},
               {"time_scale", status.time_scale()},
               {"storage_failure", status.storage_failure()},
               {"heartbeat_s", timing.heartbeat_s},
               {"progress", progress_json(status, scenario)},
               {"zones", zones_json(status.zones())},
               {"faults", active_faults_json(status)},
               {"boats", Json::array()}};
  const std::size_t route_points = 10 + kMaxRoutePoints / (1 + status.boats_size());
  for (const auto& boat : status.boats()) json["boats"].push_back(boat_json(boat, route_points));
  return text_of(json);
}

std::string error_json(const std::string& message) { return text_of({{"error", message}}); }

}  // namespace flotilla::web

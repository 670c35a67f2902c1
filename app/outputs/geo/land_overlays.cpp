#include <map>
#include <nlohmann/json.hpp>

#include "app/outputs/geo/coordinates.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using Features = std::vector<std::string>;

std::string lon_lat_positions(std::span<const Point> points, const Scenario& scenario) {
  std::vector<std::string> each;
  for (const Point point : points) each.push_back(coordinates(point, scenario));
  return fmt::format("[[{}]]", fmt::join(each, "],["));
}

std::string feature(const nlohmann::json& properties, std::string_view type,
                    const std::string& geometry) {
  return fmt::format(
      R"({{"type": "Feature", "properties": {}, "geometry": {{"type": "{}", "coordinates": {}}}}})",
      properties.dump(), type, geometry);
}

/// Where the fixed and the calibration sensors stand.
Features sensors(const MissionResults& results) {
  Features features;
  std::map<std::string, int> readings;
  for (std::size_t i = 0; i < results.screened.samples.size(); ++i) {
    const Sample& sample = results.screened.samples[i];
    const bool earlier = results.screened.entries[i]->journal() == kEarlierJournal;
    if (!earlier &&
        !(is_station(results.scenario.mission, sample.source) && ++readings[sample.source] == 1))
      continue;
    if (earlier && !sample.calibration && ground_of(results.scenario.mission) == Ground::kWater)
      continue;
    features.push_back(feature(
        {{"sensor", sample.calibration ? "calibration" : "fixed"}, {"source", sample.source}},
        "Point", "[" + coordinates(sample.position, results.scenario) + "]"));
  }
  return features;
}

Features unmeasured_sites(const MissionResults& results) {
  const SurveySites& sites = results.scenario.area().sites();
  std::vector<bool> measured(sites.places().size());
  for (const Sample& sample : results.screened.samples) {
    if (const auto site = sites.site_at(sample.position)) measured[*site] = true;
  }
  Path left;
  for (std::size_t site = 0; site < measured.size(); ++site) {
    if (!measured[site]) left.push_back(sites.places()[site]);
  }
  if (left.empty()) return {};
  return {
      feature({{"site", "not measured"}}, "MultiPoint", lon_lat_positions(left, results.scenario))};
}

/// For each kind of vehicle, the parts of the map that it may not enter.
Result<Features> impassable(const Scenario& scenario) {
  const LandSpec& land = scenario.area().land();
  if (land.areas.empty()) return Features{};
  const std::vector<Polygon> whole = FLOTILLA_TRY(merged(scenario.water().spec().water));
  Features features;
  for (std::size_t area = 0; area < land.areas.size(); ++area) {
    std::vector<std::string> vehicles;
    for (const auto& [name, index] : land.area_of) {
      if (index == area) vehicles.push_back(name.empty() ? "any other" : name);
    }
    const VehicleArea& own = land.areas[area];
    const std::vector<Polygon> passable = FLOTILLA_TRY(
        difference(FLOTILLA_TRY(merged(own.outline)), FLOTILLA_TRY(merged(own.obstacles))));
    for (const Polygon& barred : FLOTILLA_TRY(difference(whole, passable))) {
      if (area_m2(barred) < 1) continue;  // A sliver where two outlines run together.
      std::vector<std::string> rings;
      for (const Path* ring : rings_of({&barred, 1})) {
        Path closed = *ring;
        closed.push_back(ring->front());
        rings.push_back(lon_lat_positions(closed, scenario));
      }
      features.push_back(feature({{"barred_to", fmt::format("{}", fmt::join(vehicles, ", "))}},
                                 "Polygon", fmt::format("[{}]", fmt::join(rings, ","))));
    }
  }
  return features;
}

/// With no features, it removes what an older mission left. They hold from `from_s` on, if given.
Result<> save(const fs::path& file, const Features& features, std::optional<double> from_s = {}) {
  if (features.empty()) {
    fs::remove(file);
    return {};
  }
  fs::create_directories(file.parent_path());
  return replace_file(file,
                      fmt::format("{{\"type\": \"FeatureCollection\", {}\"features\": [\n{}\n]}}\n",
                                  from_s ? fmt::format("\"from_s\": {}, ", *from_s) : "",
                                  fmt::join(features, ",\n")));
}

Result<> write_overlays(const MissionResults& results, const fs::path& folder,
                        Conclusions& /*conclusions*/) {
  FLOTILLA_TRY(save(folder / "overlays/fixed-sensors.geojson", sensors(results)));
  FLOTILLA_TRY(save(folder / "overlays/unmeasured-sites.geojson", unmeasured_sites(results),
                    results.last_sample_s));
  return save(folder / "overlays/impassable.geojson", FLOTILLA_TRY(impassable(results.scenario)));
}

const OutputRegistry::Add kAdded({.name = "land", .write = write_overlays});

}  // namespace
}  // namespace flotilla

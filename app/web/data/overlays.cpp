#include "app/web/data/overlays.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/water/local_frame.hpp"
#include "core/water/water_spec.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla::web {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::uintmax_t kMaxFileBytes = 20'000'000;
constexpr int kMaxNesting = 32;

/// Parsing is not recursive, but walking the result is.
bool nests_within(const Json& json, int depth) {
  if (!json.is_structured()) return true;
  return depth > 0 && std::all_of(json.begin(), json.end(), [depth](const Json& part) {
           return nests_within(part, depth - 1);
         });
}

Result<Path> read_positions(const Json& positions, std::optional<LonLat> origin) {
  Path path;
  for (const Json& position : positions) {
    const Point given{position.at(0).get<double>(), position.at(1).get<double>()};
    path.push_back(origin ? to_local(*origin, {given.x, given.y}) : given);
    if (origin && !(length_m(path.back()) < 2 * kMaxReachM)) {
      return invalid("[{}, {}] is not the longitude and latitude of a place near the water",
                     given.x, given.y);
    }
  }
  return path;
}

Result<> add_geometry(const Json& geometry, std::optional<LonLat> origin,
                      Overlay::Feature& feature) {
  if (geometry.is_null()) return {};
  const std::string type = geometry.at("type");
  if (type == "GeometryCollection") {
    for (const Json& part : geometry.at("geometries"))
      FLOTILLA_TRY(add_geometry(part, origin, feature));
    return {};
  }
  // Every geometry is a MultiPolygon with some levels of nesting left off.
  static const std::map<std::string, int> levels_left_off{
      {"Point", 3},   {"MultiPoint", 2},      {"LineString", 2},
      {"Polygon", 1}, {"MultiLineString", 1}, {"MultiPolygon", 0}};
  if (!levels_left_off.contains(type)) return invalid("'{:.40}' is not a GeoJSON geometry", type);
  Json polygons = geometry.at("coordinates");
  for (int level = 0; level < levels_left_off.at(type); ++level)
    polygons = Json::array({std::move(polygons)});
  for (const Json& rings : polygons) {
    for (const Json& ring : rings) {
      Path path = FLOTILLA_TRY(read_positions(ring, origin));
      if (type.ends_with("Point")) {
        feature.points.insert(feature.points.end(), path.begin(), path.end());
      } else {
        feature.lines.push_back(std::move(path));
      }
    }
  }
  return {};
}

std::string label_of(const Json& feature) {
  const Json properties = feature.value("properties", Json::object());
  std::string label;
  for (const auto& [key, value] : properties.items()) {
    if (value.is_string()) label += fmt::format("{}: {}\n", key, value.get<std::string>());
    if (value.is_number()) label += fmt::format("{}: {:.7g}\n", key, value.get<double>());
  }
  return label;
}

Result<> read_scope(const Json& json, std::span<const MappedParameter> parameters,
                    Overlay& overlay) {
  if (json.contains("from_s")) overlay.from_s = json["from_s"].get<double>();
  if (!json.contains("parameter")) return {};
  const std::string name = json["parameter"];
  const auto found = std::ranges::find(parameters, name, &MappedParameter::name);
  if (found == parameters.end()) return invalid("its parameter, '{:.40}', has no map here", name);
  overlay.parameter = found - parameters.begin();
  return {};
}

Result<Overlay> read_overlay(const fs::path& file, std::optional<LonLat> origin,
                             std::span<const MappedParameter> parameters) try {
  if (fs::file_size(file) > kMaxFileBytes)
    return invalid("it is larger than {} MB", kMaxFileBytes / 1'000'000);
  Json json = Json::parse(FLOTILLA_TRY(read_file(file)));
  if (!nests_within(json, kMaxNesting)) return invalid("it nests over {} deep", kMaxNesting);
  Overlay overlay{file.stem()};
  FLOTILLA_TRY(read_scope(json, parameters, overlay));
  const Json items = json.contains("features") ? std::move(json["features"]) : Json::array({json});
  for (const Json& item : items) {
    Overlay::Feature& feature = overlay.features.emplace_back(Overlay::Feature{label_of(item)});
    FLOTILLA_TRY(
        add_geometry(item.contains("geometry") ? item["geometry"] : item, origin, feature));
  }
  return overlay;
} catch (const Json::exception& error) {
  return invalid("it is not GeoJSON in UTF-8: {:.200}", error.what());
} catch (const fs::filesystem_error& error) {
  return invalid("{}", error.code().message());
}

}  // namespace

Overlays read_overlays(const fs::path& folder, std::optional<LonLat> origin,
                       std::span<const MappedParameter> parameters) {
  std::set<fs::path> files;
  std::error_code no_such_folder;
  for (const auto& entry : fs::directory_iterator(folder / "overlays", no_such_folder)) {
    if (entry.path().extension() == ".geojson") files.insert(entry.path());
  }
  Overlays overlays;
  for (const fs::path& file : files) {
    if (Result<Overlay> overlay = read_overlay(file, origin, parameters)) {
      overlays.drawn.push_back(std::move(*overlay));
    } else {
      overlays.problems.push_back(
          fmt::format("{} is not drawn: {}", file.string(), overlay.error().message));
    }
  }
  return overlays;
}

}  // namespace flotilla::web

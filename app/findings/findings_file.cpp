#include "app/findings/findings_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/water/local_frame.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla::findings {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFindingsFile = "findings.json";
constexpr const char* kOverlayFolder = "overlays";

fs::path overlay_file(const std::string& name) {
  return fs::path(kOverlayFolder) / (name + ".geojson");
}

}  // namespace

FindingsFile::FindingsFile(fs::path folder, std::optional<LonLat> origin, Json heading)
    : folder_(std::move(folder)), origin_(origin), entries_(std::move(heading)) {}

Json FindingsFile::coordinates(Point place) const {
  constexpr double kStepsInMetre = 1e2;
  constexpr double kStepsInDegree = 1e7;
  const auto pair = [](double x, double y, double steps) {
    return Json::array({std::round(x * steps) / steps, std::round(y * steps) / steps});
  };
  if (!origin_) return pair(place.x, place.y, kStepsInMetre);
  const LonLat degrees = to_lon_lat(*origin_, place);
  return pair(degrees.lon, degrees.lat, kStepsInDegree);
}

Json FindingsFile::coordinates(std::span<const Point> places) const {
  Json all = Json::array();
  for (const Point place : places) all.push_back(coordinates(place));
  return all;
}

Json FindingsFile::coordinates(std::span<const Path> lines) const {
  Json all = Json::array();
  for (const Path& line : lines) all.push_back(coordinates(line));
  return all;
}

Json FindingsFile::feature(const char* type, const Json& coordinates, const Json& properties) {
  return {{"type", "Feature"},
          {"properties", properties},
          {"geometry", {{"type", type}, {"coordinates", coordinates}}}};
}

Result<> FindingsFile::save_overlay(const std::string& name, const Json& scope,
                                    const Json& features) const {
  Json collection = {{"type", "FeatureCollection"}};
  collection.update(scope);
  collection["features"] = features;
  return save(overlay_file(name), collection, -1);
}

void FindingsFile::remove(const fs::path& file) const {
  std::error_code ignored;
  fs::remove(folder_ / file, ignored);
}

void FindingsFile::remove_overlay(const std::string& name) const { remove(overlay_file(name)); }

void FindingsFile::remove_overlays(const std::string& prefix,
                                   std::span<const std::string> kept) const {
  std::vector<std::string> names;
  std::error_code no_such_folder;
  for (const auto& entry : fs::directory_iterator(folder_ / kOverlayFolder, no_such_folder))
    names.push_back(entry.path().stem());
  for (const std::string& name : names) {
    if (name.starts_with(prefix) && std::ranges::count(kept, name) == 0) remove_overlay(name);
  }
}

Result<> FindingsFile::finish(bool has_findings) const {
  if (has_findings) return save(kFindingsFile, entries_, 2);
  remove(kFindingsFile);
  return {};
}

Result<> FindingsFile::save(const fs::path& file, const Json& json, int indent) const {
  fs::create_directories((folder_ / file).parent_path());
  return replace_file(folder_ / file,
                      json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace flotilla::findings

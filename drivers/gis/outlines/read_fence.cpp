#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/outlines.hpp"

namespace flotilla::gis {
namespace {

using Json = nlohmann::json;

constexpr int kCircleSides = 64;

/// A plan gives latitude first.
Point position_of(const Json& pair) { return {pair.at(1).get<double>(), pair.at(0).get<double>()}; }

/// Drawn inside an inclusion and outside an exclusion, so that the true circle is respected.
Result<Path> circle_of(const Json& plan, const Json& zone) {
  const Json& circle = zone.at("circle");
  const bool on_home = zone.value("homeCentered", false) || circle.value("homeCentered", false);
  const Point centre =
      position_of(on_home ? plan.at("mission").at("plannedHomePosition") : circle.at("center"));
  double radius_m = circle.at("radius").get<double>();
  if (!(radius_m > 0)) return invalid("has a fence circle of radius {}", radius_m);
  if (std::abs(centre.y) > 90) return Path{centre};  // To be refused as any such position is.
  if (!zone.at("inclusion").get<bool>()) radius_m /= std::cos(std::numbers::pi / kCircleSides);
  Path ring;
  for (int side = 0; side < kCircleSides; ++side) {
    const LonLat vertex = to_lon_lat(
        {centre.x, centre.y}, unit_vector(2 * std::numbers::pi * side / kCircleSides) * radius_m);
    ring.push_back({vertex.lon, vertex.lat});
  }
  return ring;
}

Result<Path> fence_ring(const Json& owner, std::string_view what) {
  Path ring;
  for (const Json& pair : owner.at("polygon")) ring.push_back(position_of(pair));
  if (ring.size() < 3) return invalid("has a {} polygon of {} vertices", what, ring.size());
  return ring;
}

/// The polygon of a structure scan is a structure, and no water.
Result<> add_surveys(const Json& plan, std::string& place, Fence& fence) {
  int number = 0;
  for (const Json& item : plan.value("mission", Json::object()).value("items", Json::array())) {
    place = fmt::format("mission item {}: ", ++number);
    if (item.value("complexItemType", "") == "survey")
      fence.inclusions.push_back({FLOTILLA_TRY(fence_ring(item, "survey"))});
  }
  fence.is_survey = true;
  return {};
}

/// Keeps `place` at the zone being read, for the message if that throws.
Result<Fence> fence_of(const Json& plan, std::string& place) {
  Fence fence;
  const auto add = [&](const Json& zone, Path ring) {
    (zone.at("inclusion").get<bool>() ? fence.inclusions : fence.exclusions)
        .push_back({std::move(ring)});
  };
  const Json& zones = plan.at("geoFence");
  const Json none = Json::array();
  int polygons = 0;
  int circles = 0;
  for (const Json& zone : zones.contains("polygons") ? zones["polygons"] : none) {
    place = fmt::format("fence polygon {}: ", ++polygons);
    add(zone, FLOTILLA_TRY(fence_ring(zone, "fence")));
  }
  for (const Json& zone : zones.contains("circles") ? zones["circles"] : none) {
    place = fmt::format("fence circle {}: ", ++circles);
    add(zone, FLOTILLA_TRY(circle_of(plan, zone)));
  }
  if (fence.inclusions.empty()) FLOTILLA_TRY(add_surveys(plan, place, fence));
  return fence;
}

}  // namespace

Result<Fence> read_fence(const std::filesystem::path& file) {
  std::error_code ignored;
  std::ifstream stream(file);
  if (!stream || std::filesystem::is_directory(file, ignored)) {
    return invalid("no such file, or it cannot be read");
  }
  std::string place;
  try {
    return fence_of(Json::parse(stream), place);
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();
    return invalid("is not a QGroundControl plan: {}{}", place, text.substr(text.find(' ') + 1));
  }
}

}  // namespace flotilla::gis

#include "drivers/gis/outlines/read_water.hpp"

#include <algorithm>
#include <numbers>

#include "core/water/geometry/region.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/netcdf/netcdf_grid.hpp"
#include "drivers/gis/outlines/outlines.hpp"
#include "drivers/gis/outlines/select_features.hpp"

namespace flotilla {
namespace {

using gis::Outlines;

/// The areas of one file: in degrees, or in plain metres if it has no georeference.
struct Areas {
  std::vector<Polygon> inside;
  std::vector<Polygon> excluded = {};
  bool is_local = false;
  bool is_fence = false;
  bool is_survey = false;  ///< A plan's surveys stand in for its inclusion fences.
  bool is_drawn = false;   ///< From a vector file.
};

template <class Visit>
void for_each_ring(std::vector<Polygon>& polygons, const Visit& visit) {
  for (Polygon& polygon : polygons) {
    visit(polygon.outer);
    for (Path& hole : polygon.holes) visit(hole);
  }
}

Path vertices_of(std::span<const Polygon> polygons) {
  Path vertices;
  for (const Path* ring : rings_of(polygons))
    vertices.insert(vertices.end(), ring->begin(), ring->end());
  return vertices;
}

Result<> check_degrees(std::span<const Polygon> polygons, const WaterFiles& files) {
  for (const auto [lon, lat] : vertices_of(polygons)) {
    if (std::abs(lon) <= 90 && std::abs(lat) > 90 && std::abs(lat) <= 180) {
      return invalid("has latitude {} at longitude {}: latitude and longitude are swapped", lat,
                     lon);
    }
    if (!(std::abs(lon) <= 360 && std::abs(lat) <= 90)) {
      return invalid(
          "has the position ({}, {}), which is not in degrees; name its coordinate "
          "system, as in {}EPSG:32633",
          lon, lat, files.crs_setting);
    }
    if (files.crs.empty() && looks_swapped({lon, lat})) {
      return invalid(
          "lies in polar seas or ice, at latitude {:.3f} and longitude {:.3f}: latitude "
          "and longitude look swapped. If it is really there, {}EPSG:4326",
          lat, lon, files.crs_setting);
    }
  }
  return {};
}

/// One mistyped or zeroed vertex is easier to find by its degrees than by its distance in metres.
Result<> check_strays(std::span<const Polygon> polygons) {
  Path vertices = vertices_of(polygons);
  if (vertices.empty()) return {};
  const auto middle = vertices.begin() + std::ssize(vertices) / 2;
  std::ranges::nth_element(vertices, middle, {}, &Point::y);
  for (const Point vertex : vertices) {
    const Point apart_deg{std::remainder(vertex.x - middle->x, 360), vertex.y - middle->y};
    constexpr double kFarDeg = 10;
    if (std::abs(apart_deg.y) < kFarDeg &&
        std::abs(apart_deg.x) * std::cos(middle->y * std::numbers::pi / 180) < kFarDeg) {
      continue;
    }
    return invalid(
        "has a vertex at ({:.9g}, {:.9g}), over 1000 km from another at ({:.9g}, {:.9g})", vertex.x,
        vertex.y, middle->x, middle->y);
  }
  return {};
}

/// An edge that is straight in degrees curves in metres: by 2 cm over this length.
void split_long_edges(Path& ring) {
  constexpr double kLongestDeg = 0.01;
  constexpr double kFarTooLongDeg = 10;
  Path finer;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    const double length_deg = distance_m(ring[i], next);
    const int pieces =
        length_deg > kFarTooLongDeg ? 1 : 1 + static_cast<int>(length_deg / kLongestDeg);
    for (int piece = 0; piece < pieces; ++piece) {
      finer.push_back(between(ring[i], next, static_cast<double>(piece) / pieces));
    }
  }
  ring = std::move(finer);
}

Result<> to_degrees(Outlines& outlines, const WaterFiles& files) {
  if (!outlines.crs) {
    const Box box = bounds_of(outlines.polygons);
    constexpr double kWidestLakeDeg = 5;
    if (distance_m(box.min, box.max) > kWidestLakeDeg) {
      return invalid("names no coordinate system; give it, as in {}EPSG:32633", files.crs_setting);
    }
    outlines.crs = gis::wgs84();
  }
  if (OSRIsGeographic(outlines.crs.get()) != 0) {
    FLOTILLA_TRY(check_degrees(outlines.polygons, files));
    FLOTILLA_TRY(check_strays(outlines.polygons));
    for_each_ring(outlines.polygons, split_long_edges);
  }
  Path vertices = vertices_of(outlines.polygons);
  FLOTILLA_TRY(gis::transform(outlines.crs, gis::wgs84(), vertices));
  if (!std::ranges::all_of(vertices, [](Point p) { return std::isfinite(p.x + p.y); })) {
    return invalid("has positions that lie outside '{}'", OSRGetName(outlines.crs.get()));
  }
  auto next = vertices.begin();
  for_each_ring(outlines.polygons, [&](Path& ring) {
    for (Point& point : ring) point = *next++;
  });
  return {};
}

/// `lake` is empty for all of the file's areas.
Result<Areas> read_areas(const std::filesystem::path& file, const WaterFiles& files,
                         const std::string& lake = {}) {
  if (gis::has_extension(file, {".plan"})) {
    if (!lake.empty()) return invalid("its fences have no names; pick one with map.lake_at");
    gis::Fence fence = FLOTILLA_TRY(gis::read_fence(file));
    FLOTILLA_TRY(check_degrees(fence.inclusions, files));
    FLOTILLA_TRY(check_degrees(fence.exclusions, files));
    return Areas{.inside = std::move(fence.inclusions),
                 .excluded = std::move(fence.exclusions),
                 .is_fence = true,
                 .is_survey = fence.is_survey};
  }
  gis::Session session;
  const gis::Dataset dataset =
      FLOTILLA_TRY(gis::open_grid(session, file, GDAL_OF_VECTOR | GDAL_OF_RASTER));
  if (!lake.empty()) FLOTILLA_TRY(gis::select_features(dataset.get(), lake));
  std::vector<Outlines> layers = FLOTILLA_TRY(gis::vector_outlines(dataset.get(), files.crs));
  FLOTILLA_TRY(session.check());
  Areas areas{.inside = {}, .is_drawn = !layers.empty()};
  if (layers.empty() && GDALGetRasterCount(dataset.get()) > 0) {
    layers.push_back(FLOTILLA_TRY(
        gis::raster_outlines(dataset.get(), files.crs, files.cell_m, files.cell_setting)));
  }
  for (Outlines& layer : layers) {
    areas.is_local = layer.is_local;
    if (!layer.is_local) FLOTILLA_TRY(to_degrees(layer, files));
    areas.inside.insert(areas.inside.end(), layer.polygons.begin(), layer.polygons.end());
  }
  return areas;
}

/// The middle of the water, even across the antimeridian, rounded so that it is easy to quote.
LonLat origin_of(std::vector<Polygon> polygons) {
  const Path vertices = vertices_of(polygons);
  const double reference = vertices.empty() ? 0 : vertices[0].x;
  for_each_ring(polygons, [&](Path& ring) {
    for (Point& point : ring) point.x = reference + std::remainder(point.x - reference, 360);
  });
  const Box box = bounds_of(polygons);
  const Point middle = between(box.min, box.max, 0.5);
  return {std::round(std::remainder(middle.x, 360) * 1e4) / 1e4, std::round(middle.y * 1e4) / 1e4};
}

std::vector<Polygon> in_frame(std::vector<Polygon> polygons, std::optional<LonLat> origin) {
  if (!origin) return polygons;
  for_each_ring(polygons, [&](Path& ring) {
    for (Point& point : ring) point = to_local(*origin, {point.x, point.y});
  });
  return polygons;
}

/// An autopilot stays inside all of its inclusion fences, so overlapping ones leave what they
/// share.
Result<std::vector<Polygon>> common_water(std::span<const Polygon> inclusions) {
  std::vector<Polygon> water;
  for (const Polygon& inclusion : inclusions) {
    const std::vector<Polygon> next = FLOTILLA_TRY(merged({&inclusion, 1}));
    std::vector<Polygon> kept;
    bool overlaps = false;
    for (const Polygon& earlier : water) {
      std::vector<Polygon> shared = FLOTILLA_TRY(intersection({&earlier, 1}, next));
      overlaps = overlaps || !shared.empty();
      if (shared.empty()) shared = {earlier};
      kept.insert(kept.end(), shared.begin(), shared.end());
    }
    if (!overlaps) kept.insert(kept.end(), next.begin(), next.end());
    water = std::move(kept);
  }
  return water;
}

/// Google Earth cannot draw a hole, so people draw an island as a polygon of its own, and some
/// exports fill each hole with one. Taken as more water, it would send boats aground.
Result<> check_islands_nest(const WaterSpec& spec) {
  if (spec.water.size() < 2) return {};
  const Polygon& lake = *std::ranges::max_element(
      spec.water, {}, [](const Polygon& polygon) { return area_m2(Polygon{polygon.outer}); });
  const Polygon filled{lake.outer};
  const std::vector<Polygon> lake_water = FLOTILLA_TRY(merged({&lake, 1}));
  if (lake_water.empty()) return {};
  const water::Region shore(FLOTILLA_TRY(merged({&filled, 1})));
  const water::Region open_water(lake_water);
  constexpr double kRoundingM = 0.1;
  const auto is_within = [&](Point vertex) {
    return shore.depth_m(vertex) > kRoundingM && open_water.depth_m(vertex) > -kRoundingM;
  };
  for (const Polygon& polygon : spec.water) {
    if (polygon.outer.empty() || !std::ranges::all_of(polygon.outer, is_within)) continue;
    const Point first = polygon.outer[0];
    const LonLat at = spec.origin ? to_lon_lat(*spec.origin, first) : LonLat{first.x, first.y};
    return invalid(
        "the polygon that starts at ({:.6f}, {:.6f}) lies inside another, so it may be land or "
        "water; make an island a hole or move it to a keep-out file, or else delete it",
        at.lon, at.lat);
  }
  return {};
}

/// The one body of water at `place`, in a frame that is centred on it.
Result<WaterSpec> lake_at(Point place, WaterSpec spec) {
  const std::optional<Point> point = to_frame(spec.origin, place);
  const water::Region all(spec.water);
  if (!point || !all.contains(*point)) {
    const std::string nearest =
        point ? "; the nearest shore is at " +
                    place_text(spec.origin, all.edges().nearest(*point)->position)
              : "";
    return invalid("map.lake_at, [{}, {}], is on none of its water{}", place.x, place.y, nearest);
  }
  spec.water = {spec.water[all.edges().nearest(*point)->id]};
  if (!spec.origin) return spec;
  for (auto* polygons : {&spec.water, &spec.keep_out}) {
    for_each_ring(*polygons, [&](Path& ring) {
      for (Point& vertex : ring) {
        const LonLat degrees = to_lon_lat(*spec.origin, vertex);
        vertex = {degrees.lon, degrees.lat};
      }
    });
  }
  spec.origin = origin_of(spec.water);
  spec.water = FLOTILLA_TRY(merged(in_frame(spec.water, spec.origin)));
  spec.keep_out = in_frame(spec.keep_out, spec.origin);
  return spec;
}

Result<WaterSpec> read_map(const WaterFiles& files) {
  WaterSpec spec{.cell_m = files.cell_m, .shore_margin_m = files.shore_margin_m};
  FLOTILLA_TRY(validate(spec));
  const Areas areas = FLOTILLA_TRY(read_areas(files.map, files, files.lake));
  if (areas.inside.empty()) {
    return invalid("has no water: it holds no {}",
                   areas.is_fence ? "inclusion fence and no survey" : "polygon and no closed line");
  }
  if (!areas.is_local) spec.origin = origin_of(areas.inside);
  spec.water = in_frame(areas.inside, spec.origin);
  spec.keep_out = in_frame(areas.excluded, spec.origin);
  FLOTILLA_TRY(validate(spec));
  if (areas.is_drawn) FLOTILLA_TRY(check_islands_nest(spec));
  if (areas.is_fence && !areas.is_survey) spec.water = FLOTILLA_TRY(common_water(spec.water));
  spec.water = FLOTILLA_TRY(merged(spec.water));
  if (spec.water.empty()) return invalid("has no water: its polygons enclose nothing");
  if (files.lake_at) spec = FLOTILLA_TRY(lake_at(*files.lake_at, std::move(spec)));
  if (spec.cell_m > 0) FLOTILLA_TRY(check_cell_size(bounds_of(spec.water), spec.cell_m));
  return spec;
}

Result<> add_keep_out(const std::filesystem::path& file, const WaterFiles& files, WaterSpec& spec) {
  const Areas areas = FLOTILLA_TRY(read_areas(file, files));
  const std::vector<Polygon>& drawn = areas.is_fence ? areas.excluded : areas.inside;
  if (drawn.empty()) return invalid("holds no {}", areas.is_fence ? "exclusion fence" : "polygon");
  if (areas.is_local == spec.origin.has_value()) {
    return invalid("cannot be placed on the map, since only one of the two has a georeference");
  }
  // Zones that all miss the water are a mistake, and would leave the real ones unprotected.
  const WaterSpec zones{.keep_out = in_frame(drawn, spec.origin)};
  const char* const missed = "lies nowhere on the water; are latitude and longitude swapped?";
  if (const auto valid = validate(zones); !valid)
    return invalid("{} ({})", missed, valid.error().message);
  const auto repaired = FLOTILLA_TRY(merged(zones.keep_out));
  if (FLOTILLA_TRY(intersection(repaired, spec.water)).empty()) return invalid("{}", missed);
  spec.keep_out.insert(spec.keep_out.end(), repaired.begin(), repaired.end());
  return {};
}

}  // namespace

bool looks_swapped(LonLat place) {
  return std::abs(place.lon) <= 90 && (place.lat < -56 || place.lat > 80);
}

Result<WaterSpec> read_water(const WaterFiles& files) {
  WaterSpec spec = FLOTILLA_TRY(in_context(files.map.string(), read_map(files)));
  for (const std::filesystem::path& file : files.keep_out) {
    FLOTILLA_TRY(in_context(file.string(), add_keep_out(file, files, spec)));
  }
  return spec;
}

}  // namespace flotilla

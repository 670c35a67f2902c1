#include "app/config/load_land.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "app/config/placed_table.hpp"
#include "core/land/interpolate.hpp"
#include "core/water/geometry/region.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"

namespace flotilla {
namespace {

Result<> check_settings(const pb::Mission& mission) {
  const pb::SiteSettings& sites = mission.sites();
  if (mission.has_sites() && !sites.has_file()) return invalid("[sites] needs a file");
  if (sites.fixed_share() + sites.calibration_share() + sites.held_out_share() >= 1)
    return invalid("the shares of [sites] add up to 1 or more, which leaves no site to visit");
  if (sites.has_file() && mission.fleet().has_sample_every_m())
    return invalid("fleet.sample_every_m would measure between the sites; leave one of them out");
  if (mission.truth().from_sites()) {
    if (!sites.has_file() || mission.parameters().empty())
      return invalid("truth.from_sites needs sites.file, and [[parameters]] named for its columns");
    if (mission.truth().has_file()) return invalid("give truth.file or truth.from_sites, not both");
  } else if (sites.held_out_share() > 0) {
    return invalid("sites.held_out_share needs truth.from_sites");
  }
  if (mission.inputs() == pb::Mission::COVARIATES && mission.covariates().empty())
    return invalid("inputs = \"covariates\" needs [[covariates]]");
  return {};
}

Result<Raster> read_band(const std::string& file, std::size_t band, const std::string& crs,
                         const WaterMap& water) {
  std::vector<Raster> bands = FLOTILLA_TRY(read_bands(file, water.spec(), crs));
  if (band == 0 && bands.size() > 1)
    return invalid("{} has {} bands; say which, or take it out with gdal_translate -b", file,
                   bands.size());
  if (band > bands.size()) return invalid("{} has no band {}", file, band);
  return std::move(bands[std::max<std::size_t>(band, 1) - 1]);
}

/// A polygon file in the frame of the map.
Result<std::vector<Polygon>> read_polygons(const std::string& file, const pb::Mission& mission,
                                           const WaterMap& water) {
  WaterSpec own = FLOTILLA_TRY(read_water({file, {}, mission.map().crs(), mission.map().cell_m()}));
  const std::optional<LonLat> origin = water.spec().origin;
  if (own.origin.has_value() != origin.has_value())
    return invalid("{}: only one of it and the map has a georeference", file);
  std::vector<Polygon> polygons =
      FLOTILLA_TRY(difference(own.water, FLOTILLA_TRY(merged(own.keep_out))));
  const auto move = [&](Path& ring) {
    for (Point& point : ring)
      point = origin ? to_local(*origin, to_lon_lat(*own.origin, point)) : point;
  };
  for (Polygon& polygon : polygons) {
    move(polygon.outer);
    std::ranges::for_each(polygon.holes, move);
  }
  FLOTILLA_TRY(in_context(file, validate(WaterSpec{polygons})));
  polygons = FLOTILLA_TRY(
      intersection(FLOTILLA_TRY(merged(polygons)), FLOTILLA_TRY(merged(water.spec().water))));
  if (polygons.empty())
    return invalid("{}: lies nowhere on the map; are latitude and longitude swapped?", file);
  return polygons;
}

class LandReader {
 public:
  LandReader(const pb::Mission& mission, const WaterMap& water, const NoteSink& note)
      : mission_(mission), water_(water), note_(note) {}

  Result<> read(Geography& geography) {
    FLOTILLA_TRY(read_sites(geography));
    std::set<std::string> names;
    for (const pb::Covariate& covariate : mission_.covariates()) {
      const std::string place = fmt::format("covariates[{}]", names.size() + 1);
      if (!names.insert(covariate.name()).second)
        return invalid("two covariates are named '{}'", covariate.name());
      if (mission_.inputs() != pb::Mission::POSITION)
        spec_.covariates.push_back(FLOTILLA_TRY(in_context(place, read_covariate(covariate))));
    }
    if (sites_ && !sites_->is_whole()) note_(sites_->account(spec_.sites.size(), "sites"));
    FLOTILLA_TRY(in_context("terrain", read_terrain()));
    if (mission_.has_terrain()) FLOTILLA_TRY(add_area({}));
    for (const pb::BoatSettings& boat : mission_.boats())
      FLOTILLA_TRY(in_context("boat '" + boat.name() + "'", add_area(boat)));
    geography.area = FLOTILLA_TRY(SurveyArea::build(geography.area->map(), std::move(spec_)));
    return {};
  }

 private:
  Result<> read_sites(Geography& geography) {
    const pb::SiteSettings& settings = mission_.sites();
    if (!settings.has_file()) return {};
    const SampleFile file = FLOTILLA_TRY(table_file(settings.file(), settings, "sites"));
    sites_ = FLOTILLA_TRY(PlacedTable::read(file, water_));
    sites_->skip_repeats();
    spec_.sites = sites_->positions();
    constexpr double kDefaultRadiusInMargins = 3;
    spec_.site_radius_m =
        settings.has_radius_m() ? settings.radius_m() : kDefaultRadiusInMargins * water_.margin_m();
    if (!mission_.truth().from_sites()) return {};
    std::vector<std::vector<double>> truth;
    for (const pb::Parameter& parameter : mission_.parameters())
      truth.push_back(FLOTILLA_TRY(sites_->numbers(parameter.name())));
    geography.site_truth =
        std::make_shared<const std::vector<std::vector<double>>>(std::move(truth));
    return {};
  }

  Result<LandSpec::Covariate> read_covariate(const pb::Covariate& settings) {
    const std::string& name = settings.name();
    if (name.empty()) return invalid("it needs a name");
    if (std::ranges::count(mission_.parameters(), name, &pb::Parameter::name) > 0)
      return invalid("'{}' is a parameter, so it is not known beforehand", name);
    if (settings.has_raster() && settings.has_grid())
      return invalid("give a raster or a grid, not both");
    const bool has_own_file = settings.has_raster() || settings.has_grid();
    if (!has_own_file && !sites_)
      return invalid("'{}' needs a raster, a grid, or a column in sites.file", name);

    LandSpec::Covariate covariate{std::vector<double>(spec_.sites.size(), NAN), {}};
    if (sites_ && (!has_own_file || sites_->has(name)))
      covariate.at_sites = FLOTILLA_TRY(sites_->numbers(name));
    if (settings.has_raster()) {
      covariate.elsewhere =
          FLOTILLA_TRY(read_band(settings.raster(), settings.band(), settings.crs(), water_));
    } else if (settings.has_grid()) {
      SampleFile file = FLOTILLA_TRY(table_file(settings.grid(), settings, "covariates"));
      if (!settings.has_crs()) file.format.crs = mission_.sites().crs();
      PlacedTable grid = FLOTILLA_TRY(PlacedTable::read(file, water_));
      covariate.elsewhere = rasterise(grid.positions(), FLOTILLA_TRY(grid.numbers(name)));
      if (!grid.is_whole()) note_(grid.account(grid.positions().size(), "points"));
    } else {
      covariate.elsewhere = rasterise(spec_.sites, covariate.at_sites);
    }
    covariate.elsewhere.name = name;
    return covariate;
  }

  /// On cells several times closer than the points.
  [[nodiscard]] Raster rasterise(const Path& points, const std::vector<double>& values) const {
    constexpr double kCellsPerPoint = 16;
    constexpr double kFewestCells = 2e4;
    constexpr double kMostCells = 1e6;
    const double cells =
        std::clamp(kCellsPerPoint * static_cast<double>(points.size()), kFewestCells, kMostCells);
    const Box box = water_.bounds();
    const double cell_m = std::sqrt((box.max.x - box.min.x) * (box.max.y - box.min.y) / cells);
    return interpolate(points, values, water::grid_over(box, cell_m));
  }

  Result<> read_terrain() {
    const pb::TerrainSettings& terrain = mission_.terrain();
    for (const std::string& file : terrain.obstacles()) {
      const std::vector<Polygon> read = FLOTILLA_TRY(read_polygons(file, mission_, water_));
      obstacles_.insert(obstacles_.end(), read.begin(), read.end());
    }
    if (!terrain.has_file()) return {};
    spec_.terrain = {FLOTILLA_TRY(read_band(terrain.file(), 0, terrain.crs(), water_)),
                     terrain.climb_cost(), terrain.roadmap_points()};
    return {};
  }

  /// Vehicles that are alike share one area.
  Result<> add_area(const pb::BoatSettings& boat) {
    constexpr std::size_t kMaxAreas = 64;
    const bool drives = boat.kind() == pb::BoatSettings::GROUND;
    if (boat.has_max_slope_deg() && !(drives && spec_.terrain))
      return invalid("max_slope_deg is for a ground vehicle, and needs terrain.file");
    if (!mission_.has_terrain() && !boat.has_area()) return {};
    const double slope_deg =
        boat.has_max_slope_deg() ? boat.max_slope_deg() : mission_.terrain().max_slope_deg();
    const auto [known, is_new] =
        area_like_.try_emplace({drives, slope_deg, boat.area()}, spec_.areas.size());
    spec_.area_of[boat.name()] = known->second;
    if (!is_new) return {};
    if (spec_.areas.size() == kMaxAreas)
      return invalid("a fleet may have {} different areas", kMaxAreas);

    VehicleArea area{water_.spec().water, water_.spec().keep_out, drives};
    if (boat.has_area()) area.outline = FLOTILLA_TRY(read_polygons(boat.area(), mission_, water_));
    std::vector<Polygon>& barred = area.obstacles;
    if (drives) barred.insert(barred.end(), obstacles_.begin(), obstacles_.end());
    if (drives && spec_.terrain) {
      const std::vector<Polygon> steep = FLOTILLA_TRY(
          in_context(mission_.terrain().file(), spec_.terrain->steeper_than(slope_deg)));
      barred.insert(barred.end(), steep.begin(), steep.end());
    }
    spec_.areas.push_back(std::move(area));
    return {};
  }

  const pb::Mission& mission_;
  const WaterMap& water_;
  const NoteSink& note_;
  LandSpec spec_;
  std::optional<PlacedTable> sites_;
  std::vector<Polygon> obstacles_;
  std::map<std::tuple<bool, double, std::string>, std::size_t> area_like_;
};

}  // namespace

Result<> load_land(const pb::Mission& mission, Geography& geography, const NoteSink& note) {
  FLOTILLA_TRY(check_settings(mission));
  const bool has_areas = std::ranges::any_of(mission.boats(), [](const pb::BoatSettings& boat) {
    return boat.has_area() || boat.has_max_slope_deg();
  });
  if (!has_areas && !mission.has_sites() && mission.covariates().empty() && !mission.has_terrain())
    return {};
  return LandReader(mission, *geography.area->map(), note).read(geography);
}

}  // namespace flotilla

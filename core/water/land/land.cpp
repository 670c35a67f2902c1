#include "core/water/land/land.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/water/land/roadmap.hpp"

namespace flotilla {

std::vector<double> Ground::costs_m(Point from, std::span<const Point> places) const {
  if (roadmap != nullptr) return roadmap->costs_m(from, places);
  std::vector<double> costs;
  for (const Point to : places) costs.push_back(area->route_length_m(from, to));
  return costs;
}

std::optional<Path> Ground::way(Point from, Point to) const {
  return roadmap != nullptr ? roadmap->way(from, to) : area->route(from, to);
}

Land::Land(LandSpec spec, std::shared_ptr<const WaterMap> whole)
    : spec_(std::move(spec)),
      site_tree_(water::SegmentTree::of_points(spec_.sites)),
      whole_{std::move(whole)} {}

Land::~Land() = default;

Result<std::shared_ptr<const Land>> Land::build(LandSpec spec,
                                                std::shared_ptr<const WaterMap> whole) {
  if (spec.sites.size() > kMaxSites)
    return invalid("there are {} sites; the limit is {}", spec.sites.size(), kMaxSites);
  for (const LandSpec::Covariate& covariate : spec.covariates) {
    if (covariate.at_sites.size() != spec.sites.size())
      return invalid("the covariate '{}' does not match the sites", covariate.elsewhere.name);
  }
  std::shared_ptr<Land> land(new Land(std::move(spec), std::move(whole)));
  const LandSpec& own = land->spec_;
  land->areas_.resize(own.areas.size());
  for (const auto& [vehicle, index] : own.area_of) {
    const std::string owner = vehicle.empty() ? "ground vehicles" : "'" + vehicle + "'";
    if (index >= own.areas.size()) return invalid("the area of {} is missing", owner);
    BuiltArea& built = land->areas_[index];
    if (built.map) continue;
    built.map = FLOTILLA_TRY(
        in_context("the area of " + owner, WaterMap::build(own.areas[index].passable)));
    if (own.areas[index].on_terrain && own.terrain)
      built.roadmap = std::make_shared<Roadmap>(*built.map, *own.terrain);
  }
  return land;
}

const Land::BuiltArea& Land::built_for(const std::string& vehicle) const {
  auto found = spec_.area_of.find(vehicle);
  if (found == spec_.area_of.end()) found = spec_.area_of.find("");
  return found == spec_.area_of.end() ? whole_ : areas_[found->second];
}

std::shared_ptr<const WaterMap> Land::area_of(const std::string& vehicle) const {
  return built_for(vehicle).map;
}

Ground Land::ground_of(const std::string& vehicle) const {
  const BuiltArea& built = built_for(vehicle);
  return {built.map.get(), built.roadmap.get()};
}

std::optional<std::size_t> Land::site_at(Point position) const {
  const auto nearest = site_tree_.nearest(position, spec_.site_radius_m);
  return nearest ? std::optional<std::size_t>(nearest->id) : std::nullopt;
}

std::optional<Point> Land::stop_for(Point site, const WaterMap& area) const {
  constexpr double kShareOfRadius = 0.6;  // The rest is for the error of the fix.
  if (area.is_navigable(site)) return site;
  const Point stop = area.nearest_navigable(site, area.part_of(site));
  const bool near = distance_m(stop, site) <= kShareOfRadius * spec_.site_radius_m;
  return near && site_at(stop) == site_at(site) ? std::optional(stop) : std::nullopt;
}

std::vector<double> Land::covariates_at(std::span<const Point> positions) const {
  std::vector<double> rows;
  rows.reserve(positions.size() * spec_.covariates.size());
  for (const Point position : positions) {
    const std::optional<std::size_t> site = site_at(position);
    for (const LandSpec::Covariate& covariate : spec_.covariates) {
      const double own = site ? covariate.at_sites[*site] : NAN;
      rows.push_back(std::isnan(own) ? cell_value(covariate.elsewhere, position) : own);
    }
  }
  return rows;
}

Raster interpolate(std::span<const Point> points, std::span<const double> values,
                   const Grid& grid) {
  constexpr double kReachInNearest = 2.5;
  std::vector<water::Segment> known;
  for (int i = 0; i < std::ssize(points); ++i) {
    if (!std::isnan(values[i])) known.push_back({points[i], points[i], i});
  }
  const water::SegmentTree tree(std::move(known));
  Raster raster{"", "", grid, std::vector<float>(grid.size())};
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const Point centre = grid.centre(cell);
    const double nearest_m = tree.nearest(centre)->distance_m;
    // Far from all points, a reach in proportion would take in every one of them.
    const double reach_m =
        std::min(kReachInNearest * nearest_m, nearest_m + 16 * grid.cell_m) + 1e-6;
    double sum = 0;
    double weights = 0;
    tree.for_each_within(centre, reach_m, [&](const water::Foot& point) {
      // Weights that fall to nothing at the reach leave no seams (Franke and Nielson, 1980).
      const double root = (reach_m - point.distance_m) / (point.distance_m + 1e-9);
      sum += root * root * values[point.id];
      weights += root * root;
    });
    raster.values[cell] = static_cast<float>(sum / weights);
  }
  return raster;
}

}  // namespace flotilla

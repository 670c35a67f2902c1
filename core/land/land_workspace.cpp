#include "core/land/land_workspace.hpp"

#include <utility>

#include "core/land/roadmap.hpp"
#include "core/water/water_spec.hpp"

namespace flotilla {

LandWorkspace::LandWorkspace(const Workspace& map, const SurveySites& sites)
    : Workspace(map), sites_(sites) {}

LandWorkspace::LandWorkspace(std::shared_ptr<Geometry> geometry, const SurveySites& sites)
    : Workspace(std::move(geometry)), sites_(sites) {}

LandWorkspace::~LandWorkspace() = default;

Result<std::unique_ptr<const LandWorkspace>> LandWorkspace::build(
    const Workspace& map, const SurveySites& sites, const VehicleArea& area,
    const std::optional<Terrain>& terrain) {
  FLOTILLA_TRY(validate(WaterSpec{area.outline, area.obstacles}));
  const std::vector<Polygon> outline = FLOTILLA_TRY(merged(area.outline));
  const std::vector<Polygon> obstacles = FLOTILLA_TRY(merged(area.obstacles));
  if (outline.empty()) return invalid("its outline encloses nothing");
  auto geometry = FLOTILLA_TRY(build_geometry(outline, obstacles, map.margin_m(), map.origin()));
  std::unique_ptr<LandWorkspace> workspace(new LandWorkspace(std::move(geometry), sites));
  if (area.on_terrain && terrain)
    workspace->roadmap_ = std::make_unique<Roadmap>(*workspace, *terrain);
  return workspace;
}

std::optional<Point> LandWorkspace::stop_for(Point place) const {
  // A site off the navigable ground is measured from its edge, if that is within this share of the
  // site's radius. The rest of the radius is for the error of the fix.
  constexpr double kMaxShareOfRadius = 0.6;
  if (is_navigable(place)) return place;
  if (sites_.empty()) return std::nullopt;
  const Point stop = nearest_navigable(place, part_of(place));
  const bool near = distance_m(stop, place) <= kMaxShareOfRadius * sites_.radius_m();
  return near && sites_.site_at(stop) == sites_.site_at(place) ? std::optional(stop) : std::nullopt;
}

Point LandWorkspace::place_measured_at(Point stop) const {
  const std::optional<std::size_t> site = sites_.site_at(stop);
  return site ? sites_.places()[*site] : stop;
}

std::optional<Path> LandWorkspace::cheapest_route(Point from, Point to) const {
  return roadmap_ ? roadmap_->route(from, to) : route(from, to);
}

std::vector<double> LandWorkspace::travel_costs_m(Point from, std::span<const Point> places) const {
  return roadmap_ ? roadmap_->costs_m(from, places) : Workspace::travel_costs_m(from, places);
}

}  // namespace flotilla

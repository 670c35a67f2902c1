#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/land/survey_sites.hpp"
#include "core/land/terrain.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

class Roadmap;

/// The part of a map that one kind of vehicle may use.
struct VehicleArea {
  std::vector<Polygon> outline;
  std::vector<Polygon> obstacles = {};  ///< Keep-out zones and steep slopes included.
  bool on_terrain = false;              ///< Otherwise it flies over the terrain.
};

/// The workspace of a vehicle in a land survey: climbing costs it range, and where there are sites
/// it stops only at those. It keeps references to the sites and the terrain.
class LandWorkspace final : public Workspace {
 public:
  /// All of `map`, on the level.
  LandWorkspace(const Workspace& map, const SurveySites& sites);
  /// `area` of `map`, with the map's margin.
  static Result<std::unique_ptr<const LandWorkspace>> build(const Workspace& map,
                                                            const SurveySites& sites,
                                                            const VehicleArea& area,
                                                            const std::optional<Terrain>& terrain);
  ~LandWorkspace() override;

  [[nodiscard]] bool may_stop_anywhere() const override { return sites_.empty(); }
  [[nodiscard]] std::optional<Point> stop_for(Point place) const override;
  [[nodiscard]] Point place_measured_at(Point stop) const override;

  [[nodiscard]] std::optional<Path> cheapest_route(Point from, Point to) const override;
  [[nodiscard]] std::vector<double> travel_costs_m(Point from,
                                                   std::span<const Point> places) const override;

 private:
  LandWorkspace(std::shared_ptr<Geometry> geometry, const SurveySites& sites);

  const SurveySites& sites_;
  std::unique_ptr<const Roadmap> roadmap_;  ///< None on the level.
};

}  // namespace flotilla

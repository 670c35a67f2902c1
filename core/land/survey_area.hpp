#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/land/land_workspace.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {

/// What a survey knows beforehand, beyond its outline. No measured value is in it.
struct LandSpec {
  struct Covariate {
    std::vector<double> at_sites;  ///< One a site, or NaN where `elsewhere` must serve.
    Raster elsewhere;
  };

  Path sites = {};
  double site_radius_m = 0;  ///< A place belongs to the nearest site within this.
  std::vector<Covariate> covariates = {};
  std::optional<Terrain> terrain = {};
  std::vector<VehicleArea> areas = {};
  /// Indices into `areas` by vehicle; "" is for all the rest. With neither, it has the whole map.
  std::map<std::string, std::size_t> area_of = {};

  [[nodiscard]] bool empty() const {
    return sites.empty() && covariates.empty() && !terrain && areas.empty();
  }
};

/// Where a mission takes place: the map, each vehicle's workspace on it, and any sites and
/// covariates. Immutable, so any thread may use it.
class SurveyArea final : public Workspaces {
 public:
  static Result<std::shared_ptr<const SurveyArea>> build(std::shared_ptr<const WaterMap> map,
                                                         LandSpec land);
  /// Open water, which every boat may use all of.
  static std::shared_ptr<const SurveyArea> of_water(std::shared_ptr<const WaterMap> map);

  /// All that is mapped, whichever vehicles may go there.
  [[nodiscard]] const std::shared_ptr<const WaterMap>& map() const { return map_; }
  [[nodiscard]] const LandSpec& land() const { return land_; }
  [[nodiscard]] const SurveySites& sites() const { return sites_; }

  [[nodiscard]] const Workspace& workspace_of(const std::string& vehicle) const override;

  /// Row by row, as a model takes them.
  [[nodiscard]] std::vector<double> covariates_at(std::span<const Point> positions) const;

 private:
  SurveyArea(std::shared_ptr<const WaterMap> map, LandSpec land);

  std::shared_ptr<const WaterMap> map_;
  LandSpec land_;
  SurveySites sites_;
  std::shared_ptr<const Workspace> whole_map_;
  std::vector<std::unique_ptr<const LandWorkspace>> areas_;  ///< As in `land_.areas`.
};

}  // namespace flotilla

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/water/geometry/segment_tree.hpp"
#include "core/water/land/terrain.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {

class Roadmap;

/// What a survey knows beforehand, beyond its outline. No measured value is in it.
struct LandSpec {
  struct Covariate {
    std::vector<double> at_sites;  ///< One a site, or NaN where `elsewhere` must serve.
    Raster elsewhere;
  };
  struct Area {
    WaterSpec passable;
    bool on_terrain = false;
  };

  Path sites = {};
  double site_radius_m = 0;  ///< A place belongs to the nearest site within this.
  std::vector<Covariate> covariates = {};
  std::optional<Terrain> terrain = {};
  std::vector<Area> areas = {};
  /// Indices into `areas` by vehicle; "" is for all the rest. With neither, it has the whole map.
  std::map<std::string, std::size_t> area_of = {};
};

inline constexpr std::size_t kMaxSites = 100'000;

/// Where one vehicle may go, and what its ways cost: their length, unless it has a roadmap.
struct Ground {
  const WaterMap* area = nullptr;
  const Roadmap* roadmap = nullptr;

  /// To each of `places`, or infinity. A cost is never less than the length.
  [[nodiscard]] std::vector<double> costs_m(Point from, std::span<const Point> places) const;
  [[nodiscard]] std::optional<Path> way(Point from, Point to) const;
};

/// Immutable, so any thread may use it.
class Land {
 public:
  static Result<std::shared_ptr<const Land>> build(LandSpec spec,
                                                   std::shared_ptr<const WaterMap> whole);
  ~Land();

  [[nodiscard]] const LandSpec& spec() const { return spec_; }

  [[nodiscard]] std::shared_ptr<const WaterMap> area_of(const std::string& vehicle) const;
  [[nodiscard]] Ground ground_of(const std::string& vehicle) const;

  [[nodiscard]] std::optional<std::size_t> site_at(Point position) const;
  /// Where a vehicle stands to measure a site, if its area comes near enough.
  [[nodiscard]] std::optional<Point> stop_for(Point site, const WaterMap& area) const;

  /// Row by row, as a model takes them.
  [[nodiscard]] std::vector<double> covariates_at(std::span<const Point> positions) const;

 private:
  struct BuiltArea {
    std::shared_ptr<const WaterMap> map;
    std::shared_ptr<const Roadmap> roadmap = {};
  };

  Land(LandSpec spec, std::shared_ptr<const WaterMap> whole);
  [[nodiscard]] const BuiltArea& built_for(const std::string& vehicle) const;

  LandSpec spec_;
  water::SegmentTree site_tree_;
  BuiltArea whole_;
  std::vector<BuiltArea> areas_;
};

/// Fills `grid` from values at scattered points, by inverse squared distance to the nearest few
/// (Shepard, 1968). NaN values are left out, and one at least must remain.
Raster interpolate(std::span<const Point> points, std::span<const double> values, const Grid& grid);

}  // namespace flotilla

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/lazy.hpp"
#include "core/water/grid.hpp"
#include "core/water/water_spec.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

/// The water that a mission maps, and the workspace that all boats on it share: its outline is the
/// shoreline, and its obstacles are the keep-out zones.
class WaterMap final : public Workspace, public Workspaces {
 public:
  /// Repairs polygons that overlap or cross themselves. Refuses a spec with no navigable water, or
  /// past the limits in water_spec.hpp.
  static Result<std::shared_ptr<const WaterMap>> build(WaterSpec spec);

  /// With the defaults filled in.
  [[nodiscard]] const WaterSpec& spec() const { return spec_; }

  /// The grid of output maps, and those of its cells that touch water, worked out on first use.
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] std::span<const std::uint32_t> water_cells() const;

  [[nodiscard]] bool is_water(Point position) const { return contains(position); }
  /// A navigable place by the outer shore of the largest part, at that angle from its centre.
  [[nodiscard]] Point shore_point(double angle_rad) const;

  [[nodiscard]] const Workspace& workspace_of(const std::string& /*vehicle*/) const override {
    return *this;
  }

 private:
  WaterMap(std::shared_ptr<Geometry> geometry, WaterSpec spec, Grid grid);

  WaterSpec spec_;
  Grid grid_;
  Lazy<std::vector<std::uint32_t>> cells_;
};

/// The made-up lake with islands that is surveyed when no map is given.
WaterSpec builtin_lake();

}  // namespace flotilla

#pragma once

#include <memory>
#include <vector>

#include "core/model/inputs/detours.hpp"

namespace flotilla {

/// What the shape of the water says about a place. Keep-out zones are no part of that.
class Shoreline {
 public:
  explicit Shoreline(std::shared_ptr<const WaterMap> water);

  /// 0 on land and about 1.5 in open water; higher in a wide basin than in a narrow arm.
  ///
  /// It follows the sag of a membrane that is pinned along the shore. Plain distance would not do:
  /// it has creases down the middle and behind every headland, which dense readings refute.
  [[nodiscard]] double offshore(Point position) const;
  /// 1 at the shore and falling quickly away from it, from a value of `offshore`.
  [[nodiscard]] static double closeness(double offshore);
  /// The same shape unflattened: exactly 0 at the waterline, and about 1 in the middle of the
  /// water.
  [[nodiscard]] double bowl(Point position) const;
  /// The spacing at which the shape is worked out.
  [[nodiscard]] double cell_m() const { return grid_.cell_m; }
  [[nodiscard]] const Detours& detours() const { return detours_; }

 private:
  [[nodiscard]] double root_at(Point position) const;

  std::shared_ptr<const WaterMap> water_;
  Detours detours_;
  Grid grid_;
  std::vector<double> roots_;  ///< For each cell, the square root of its sag.
};

}  // namespace flotilla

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
  [[nodiscard]] const Detours& detours() const { return detours_; }

 private:
  std::shared_ptr<const WaterMap> water_;
  Detours detours_;
  Grid grid_;
  std::vector<double> roots_;  ///< For each cell, the square root of its sag.
};

}  // namespace flotilla

#pragma once

#include "core/point.hpp"

namespace flotilla {

struct Disc {
  Point centre;
  double radius_m = 0;

  [[nodiscard]] bool contains(Point position) const {
    return distance_m(position, centre) <= radius_m;
  }
};

}  // namespace flotilla

#pragma once

#include "benchmarks/models/scenes.hpp"

namespace flotilla::scenes {

/// The built-in lake, in cells of 8 m.
inline const Water& lake() {
  static const Water water = open_water({}, 8);
  return water;
}

}  // namespace flotilla::scenes

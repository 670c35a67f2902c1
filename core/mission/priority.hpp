#pragma once

#include <span>

#include "core/point.hpp"

namespace flotilla {

/// Water whose map error counts `weight` times as much.
struct PriorityArea {
  Path ring;
  double weight = 1;
};

/// That of the last of the areas that holds the place, or 1.
double priority_at(std::span<const PriorityArea> areas, Point place);

}  // namespace flotilla
